"""A frame with its tracks drawn on it, for videos, stills and reports."""

import math
from functools import lru_cache
from itertools import pairwise

import cv2
import numpy as np

from tracker_core.analysis.scale import Scale
from tracker_core.analysis.summary import round_length
from tracker_core.annotations.rows import Mark
from tracker_core.annotations.track import Track
from tracker_core.geometry import Box, Floats, Frame, Image, Point, turned
from tracker_core.media.lazy import LazyFrame, halved
from tracker_core.tracking.results import State

Colour = tuple[int, ...]
WHITE, _PLATE = (243, 235, 228), (20, 14, 10)
_LAST_BUILT_IN = "\u052f"
_SUBPIXEL = 4
"""Bits."""
_DASH, _SMALLEST_BOX, _SLIGHT = 5, 9, 1.5


class Sheet:
    """A part of a frame at some size, which takes places in the frame's own pixels."""

    def __init__(self, frame: Frame, part: Box, size: tuple[int, int]) -> None:
        self.part, self.zoom = part, np.divide(size, part[2:])
        """Pixels of the sheet to one of the frame, across and down."""
        self.pixels = _resampled(frame, part, size)
        self.unit = max(size[1] / 720, 1.0)
        """What a line's width and the type's size go by."""

    def place(self, points: Floats | Point) -> Floats:
        return np.asarray((np.asarray(points) - self.part[:2]) * self.zoom)

    def line(self, points: Floats, colour: Colour, width: float = 1, *, dashed: bool = False) -> None:
        """Through points of the sheet."""
        pieces = [points]
        if dashed:
            lengths = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
            stops = np.arange(0, lengths[-1] + 1, _DASH * self.unit)
            dots = np.column_stack([np.interp(stops, lengths, axis) for axis in points.T])
            pieces = list(map(np.array, pairwise(dots)))[::2]
        fixed = [((piece - 0.5) * 2**_SUBPIXEL).clip(-(2**24), 2**24).astype(np.int32) for piece in pieces]
        cv2.polylines(
            self.pixels, fixed, False, colour, max(round(width * self.unit), 1), cv2.LINE_AA, _SUBPIXEL
        )

    def box(self, mark: Mark, colour: Colour) -> None:
        """Dashed if the target was not seen, and thick if the box was placed by hand."""
        if shape := mark.shape:
            half = np.maximum(np.multiply(shape.box[2:], self.zoom) + 3 * self.unit, _SMALLEST_BOX) / 2
            across, down = (half / self.zoom).tolist()
            corners = (-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)
            ring = np.array([turned((x * across, y * down), shape.angle) for x, y in corners]) * self.zoom
            width, dashed = 2 if mark.state is State.MANUAL else 1, mark.state > State.TRACKED
            self.line(self.place(shape.box.centre) + ring, colour, width, dashed=dashed)

    def tag(self, text: str, bottom_left: Point | Floats, colour: Colour = WHITE) -> None:
        plate = _plate(text, colour, round(14 * self.unit))
        x = min(max(round(bottom_left[0]), 0), self.pixels.shape[1] - plate.shape[1])
        self.paste(plate, x, round(bottom_left[1]) - len(plate), opacity=0.85)

    def paste(self, image: Image, x: int, y: int, opacity: float = 1) -> None:
        where = Box(x, y, image.shape[1], image.shape[0]).pixels_within(*self.pixels.shape[1::-1])
        if where.extent:
            part, under = image[where.moved(-x, -y).slices], self.pixels[where.slices]
            under[:] = cv2.addWeighted(part, opacity, under, 1 - opacity, 0)

    def scale_bar(self, scale: Scale) -> None:
        a_pixel = math.hypot(*scale.usual[:, 0]) / self.zoom[0]
        length, x, y = (
            round_length(a_pixel * self.pixels.shape[1] / 6),
            16 * self.unit,
            len(self.pixels) - 16 * self.unit,
        )
        bar = np.array([(x, y - 5), (x, y), (x + length / a_pixel, y), (x + length / a_pixel, y - 5)])
        self.line(bar, _PLATE, 3)
        self.line(bar, WHITE)
        self.tag(f"{length:,g} {scale.length_unit}", (x + 6, y - 6))


def square_round(centre: Point, side: float, pixel_aspect: float) -> Box:
    """The part of a frame that shows as a square, and is at least `side` pixels each way."""
    return Box.around(centre, side / min(pixel_aspect, 1), side * max(pixel_aspect, 1))


def colour_of(track: Track) -> Colour:
    return tuple(bytes.fromhex(track.shade[1:])[::-1])


def _resampled(frame: Frame, part: Box, size: tuple[int, int]) -> Image:
    while (
        isinstance(frame, LazyFrame)
        and part.w > 2 * size[0]
        and part.extent**2 > frame.shape[0] * frame.shape[1] / 2
    ):
        frame, part = halved(frame), Box(*(side / 2 for side in part))
    whole = part.pixels_within(frame.shape[1], frame.shape[0])
    if whole == part:
        # Averaging areas takes several times as long, and a slight reduction does not need it.
        reduces = cv2.INTER_AREA if part.w > _SLIGHT * size[0] else cv2.INTER_LINEAR
        return cv2.resize(
            frame[whole.slices], size, interpolation=reduces if part.w > size[0] else cv2.INTER_CUBIC
        )
    if not whole.extent:
        return np.zeros((*size[::-1], 3), np.uint8)
    zoom = np.divide(size, part[2:])
    shift = (np.subtract(whole[:2], part[:2]) + 0.5) * zoom - 0.5
    matrix = np.column_stack([np.diag(zoom), shift])
    return cv2.warpAffine(frame[whole.slices], matrix, size, flags=cv2.INTER_CUBIC)


@lru_cache(maxsize=2048)
def _plate(text: str, colour: Colour, size: int) -> Image:
    text = " ".join(text.replace("\0", "").split())[:60]
    font = _font_with(max(text, default=" "))
    width = cv2.getTextSize((0, 0), text, (0, size), font, size)[2]
    plate = np.full((round(1.45 * size), width + size * 2 // 3, 3), _PLATE, np.uint8)
    cv2.putText(plate, text, (size // 3, round(1.08 * size)), colour, font, size)
    return plate


@lru_cache(maxsize=64)
def _font_with(letter: str) -> cv2.FontFace:
    """OpenCV's own has Latin and Cyrillic. For any other script the system's fonts are searched."""
    if letter > _LAST_BUILT_IN:
        from matplotlib import font_manager

        for path in dict.fromkeys(entry.fname for entry in font_manager.fontManager.ttflist):
            if "LastResort" not in path and font_manager.get_font(path).get_char_index(ord(letter)):
                return cv2.FontFace(path)
    return cv2.FontFace("sans")
