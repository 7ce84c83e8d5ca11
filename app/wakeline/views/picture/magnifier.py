"""An enlarged inset in a corner of the canvas."""

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter, QPen

from tracker_core.geometry import Box, Point
from wakeline.views.parts import theme
from wakeline.views.parts.colours import INK
from wakeline.views.picture.overlays import Overlays
from wakeline.views.picture.scenery import Scenery
from wakeline.views.picture.viewport import Viewport
from wakeline.workspace.viewer import Viewer

_LARGEST, _SHARE, _MARGIN = 190, 0.3, 12
_POINTER_ZOOM = 5


def paint_magnifier(
    painter: QPainter, canvas: Viewport, viewer: Viewer, scenery: Scenery, pointer: Point | None
) -> None:
    """It shows what is under `pointer`, or else the selected target. It keeps clear of what it shows."""
    box = viewer.track.box_at(viewer.shown_frame) if viewer.track else None
    width = min(_LARGEST, round(_SHARE * min(canvas.size.width(), canvas.size.height())))
    size = QSizeF(width, width)
    if pointer:
        view = Viewport(max(_POINTER_ZOOM, 2 * canvas.zoom), pointer, size, canvas.pixel_aspect)
    elif box:
        side = 1.8 * max(box.w, box.h) + 16
        view = Viewport.fitting(Box.around(box.centre, side, side), size, canvas.pixel_aspect)
    else:
        return
    if not viewer.picture or view.zoom < 1.2 * canvas.zoom:
        return
    inset = QRectF(QPointF(canvas.size.width() - width - _MARGIN, _MARGIN), size)
    if inset.adjusted(-40, -40, 40, 40).contains(canvas.to_canvas(view.centre)):
        inset.moveLeft(_MARGIN)
    painter.save()
    painter.setClipRect(inset)
    painter.fillRect(inset, QColor(INK.well))
    painter.translate(inset.topLeft())
    view.draw(painter, viewer.picture, viewer.tones)
    overlays = Overlays(painter, view)
    for track, mark in scenery.boxes_in(view.area()):
        if mark.shape:
            overlays.box(mark.shape, theme.colour_of(track), mark.state)
    if pointer:
        overlays.cross_hairs(pointer)
    overlays.tag(QPointF(4, width - 4), f"{view.zoom:.0%}", QColor(INK.muted))
    painter.restore()
    painter.setPen(QPen(QColor(INK.text), 1.5))
    painter.setBrush(theme.faded(INK.well, 0))
    painter.drawRect(inset)
