"""One track along the timeline: its states, confidence, doubts and keyframes."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap

from tracker_core.annotations.rows import Flag, has
from tracker_core.annotations.track import Track
from tracker_core.tracking.results import State
from wakeline.views.parts import theme

LANE_HEIGHT = 18
_TOP, _BOTTOM = 2, 14
"""Of a bar. Doubt is drawn beneath."""
_BANDS = {State.PREDICTED: (8, _BOTTOM), State.INTERPOLATED: (7, 9), State.LOST: (12, _BOTTOM)}
"""States differ by shape as well as by colour. A tracked bar is as tall as its confidence."""
_SEVERITY = np.array([0, 1, 3, 2, 4])
"""By state: which shows, where several frames share a column."""


def lane_picture(track: Track, frames: int, width: int, ratio: float) -> QPixmap:
    """The first frame is at the left edge and the last at the right."""
    rows, step = track.rows, width / max(frames - 1, 1)
    pixels = np.zeros((LANE_HEIGHT, width, 4), np.uint8)
    edges = np.ceil(np.arange(width + 1) / step - 0.5 - 0.5 / step)
    firsts = np.minimum(edges[:-1], np.round(np.arange(width) / step))
    starts, stops = (
        rows["frame"].searchsorted(firsts),
        rows["frame"].searchsorted(np.maximum(edges[1:], firsts + 1)),
    )
    if len(columns := np.flatnonzero(stops > starts)):
        spans = np.column_stack([starts, stops])[columns].ravel()

        def worst(values: np.ndarray) -> np.ndarray:
            return np.maximum.reduceat(np.append(values, values[-1]), spans)[::2]

        def paint(where: np.ndarray, top: np.ndarray | int, bottom: int, colour: str) -> None:
            heights = np.arange(LANE_HEIGHT)[:, None]
            down, across = np.nonzero((heights >= top) & (heights < bottom) & where)
            pixels[down, columns[across]] = list(bytes.fromhex(f"{colour[1:]}ff"))

        severity = worst(_SEVERITY[rows["state"]])
        tops = np.round(_TOP + worst(1 - rows["score"]).clip(0, 1) * (_BOTTOM - _TOP - 2))
        paint(severity <= _SEVERITY[State.TRACKED], tops, _BOTTOM, theme.now.lane)
        said_outside = worst(has(rows, Flag.OUTSIDE))
        for state, band in _BANDS.items():
            paint((severity == _SEVERITY[state]) & ~said_outside, *band, theme.now.of_state(state))
        paint(said_outside & (columns % 6 < 3), 13, _BOTTOM, theme.now.muted)
        paint(worst(has(rows, Flag.HIDDEN)) & (columns % 4 == 0), _TOP + 2, _BOTTOM - 2, theme.now.violet)
        paint(worst(track.doubtful) & (not track.reviewed), _BOTTOM + 1, _BOTTOM + 3, theme.now.amber)
    picture = QPixmap(round((width + 12) * ratio), round(LANE_HEIGHT * ratio))
    picture.setDevicePixelRatio(ratio)
    picture.fill(theme.faded(theme.now.well, 0))
    with QPainter(picture) as painter:
        image = QImage(pixels.data, width, LANE_HEIGHT, QImage.Format.Format_RGBA8888)
        painter.drawImage(QRectF(6, 0, width, LANE_HEIGHT), image)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(theme.now.well))
        painter.setBrush(QColor(theme.now.of_state(State.MANUAL)))
        places = np.array(track.keyframes) * step + 6
        for x in places[np.unique(places // 4, return_index=True)[1]].tolist():
            painter.drawPolygon([QPointF(x + dx, 8 + dy) for dx, dy in ((0, -6), (5, 0), (0, 6), (-5, 0))])
    return picture
