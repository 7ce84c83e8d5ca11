"""Frames too large to convert whole. Only the parts that are asked for become pixels."""

from abc import ABC, abstractmethod
from typing import IO, NamedTuple

import cv2
import numpy as np

from tracker_core.geometry import Frame, Image


class LazyFrame(ABC):
    """A part is the same pixels however it was cut."""

    def __init__(self, width: int, height: int) -> None:
        self.shape = height, width, 3

    def __getitem__(self, part: tuple[slice, slice]) -> Image:
        (top, bottom, _), (left, right, _) = (
            span.indices(side) for span, side in zip(part, self.shape, strict=False)
        )
        if bottom <= top or right <= left:
            return np.empty((max(bottom - top, 0), max(right - left, 0), 3), np.uint8)
        return self._part(top, bottom, left, right)

    @abstractmethod
    def _part(self, top: int, bottom: int, left: int, right: int) -> Image: ...


class BlankFrame(LazyFrame):
    """In place of a frame that cannot be had."""

    def _part(self, top: int, bottom: int, left: int, right: int) -> Image:
        return np.full((bottom - top, right - left, 3), 40, np.uint8)


class YuvFrame(LazyFrame):
    """A video frame as the decoder leaves it, with its colour at half the resolution."""

    _STRIP = 256
    """Rows converted at a time, which bounds the memory in between."""

    def __init__(self, planes: list[Image], to_bgr: np.ndarray) -> None:
        super().__init__(planes[0].shape[1], planes[0].shape[0])
        self._planes, self._to_bgr = planes, to_bgr

    def halved(self) -> "YuvFrame":
        height, width = self.shape[0] // 2, self.shape[1] // 2
        even = [
            np.pad(plane, [(0, side % 2) for side in plane.shape], "edge")
            if any(s % 2 for s in plane.shape)
            else plane
            for plane in self._planes[1:]
        ]
        return YuvFrame([_half(self._planes[0][: 2 * height, : 2 * width]), *map(_half, even)], self._to_bgr)

    def spill(self, file: IO[bytes]) -> "SpilledFrame":
        """Append its planes to a file, so that the memory can be freed."""
        start = file.tell()
        for plane in self._planes:
            file.write(np.ascontiguousarray(plane).data)
        return SpilledFrame(start, [plane.shape for plane in self._planes], self._to_bgr)

    def _part(self, top: int, bottom: int, left: int, right: int) -> Image:
        result = np.empty((bottom - top, right - left, 3), np.uint8)
        for start in range(top, bottom, self._STRIP):
            stop = min(start + self._STRIP, bottom)
            colours = (
                cv2.resize(
                    plane[start // 2 : (stop + 1) // 2, left // 2 : (right + 1) // 2],
                    None,
                    None,
                    2,
                    2,
                    cv2.INTER_NEAREST,
                )
                for plane in self._planes[1:]
            )
            cut = (plane[start % 2 :, left % 2 :][: stop - start, : right - left] for plane in colours)
            merged = cv2.merge([self._planes[0][start:stop, left:right], *cut])
            cv2.transform(merged, self._to_bgr, result[start - top : stop - top])
        return result


class SpilledFrame(NamedTuple):
    """Where a YuvFrame lies in a file."""

    start: int
    shapes: list[tuple[int, ...]]
    to_bgr: np.ndarray

    def within(self, contents: np.ndarray) -> YuvFrame:
        """The frame, as a view of the file's bytes."""
        planes, start = [], self.start
        for rows, columns in self.shapes:
            planes.append(contents[start : start + rows * columns].reshape(rows, columns))
            start += rows * columns
        return YuvFrame(planes, self.to_bgr)


def yuv_to_bgr(red: float, blue: float, *, full_range: bool) -> np.ndarray:
    """From the weights of red and blue in luma: ITU-R BT.601 and BT.709 give them."""
    green, (luma, chroma, black) = 1 - red - blue, (1, 1, 0) if full_range else (255 / 219, 255 / 224, 16)
    to_blue, to_red = 2 * (1 - blue), 2 * (1 - red)
    matrix = np.array([[1, to_blue, 0], [1, -to_blue * blue / green, -to_red * red / green], [1, 0, to_red]])
    matrix *= luma, chroma, chroma
    return np.column_stack([matrix, -matrix @ (black, 128, 128)])


def halved(frame: Frame) -> Frame:
    """Each pixel the mean of four. An odd last row or column is left out."""
    height, width = frame.shape[0] // 2, frame.shape[1] // 2
    if isinstance(frame, BlankFrame):
        return BlankFrame(width, height)
    return frame.halved() if isinstance(frame, YuvFrame) else _half(frame[: 2 * height, : 2 * width])


def _half(image: Image) -> Image:
    return cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2), interpolation=cv2.INTER_AREA)
