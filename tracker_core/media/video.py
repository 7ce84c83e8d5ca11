"""A video file as a clip, with exact random access."""

import copy
import tempfile
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from av.container import InputContainer

from tracker_core.errors import WakelineError
from tracker_core.files import cache_folder, make_folder
from tracker_core.geometry import Frame, Image
from tracker_core.media.clip import Clip, DamagedFrameError
from tracker_core.media.georeference import world_file_of
from tracker_core.media.lazy import YuvFrame, yuv_to_bgr
from tracker_core.media.memory import return_freed_memory
from tracker_core.media.pyav import av
from tracker_core.media.stretch import Stretch
from tracker_core.media.turns import Turns
from tracker_core.media.video_index import VideoIndex, decode, open_container

_BACKWARD_BLOCK_BYTES = 256 * 2**20
_SPILLED_BLOCK_BYTES = 6 * 2**30
"""As colour pixels. The file takes half as much."""
_LUMA_WEIGHTS = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593)}
"""Of red and blue, by FFmpeg's number for BT.709 and BT.2020. Anything else is BT.601."""
_FULL_RANGE = 2


class VideoClip(Clip):
    """Frames are known by their stamps, so a seek need only land somewhere before the one wanted."""

    kind = "video"

    def __init__(self, path: Path) -> None:
        self.path = path
        self._container: InputContainer | None = None
        self._decoded: Iterator[tuple[int, av.VideoFrame]] = iter(())
        self._next: int | None = None
        self._turns, self._waits_its_turn, self._is_streaming = Turns(), False, False
        with self._naming_errors():
            self._index, first = VideoIndex.of(path)
        self.times = times = self._index.times
        if not times or first is None:
            raise WakelineError(f"{path}: holds no frame that can be decoded")
        self._first = {0: first}
        """Kept for whichever reader asks first, who is spared decoding it again."""
        self._stretch = Stretch.of(_deep_grey(first)) if _is_deep_grey(first) else None
        self._stored_size, self._quarter_turns = (first.width, first.height), round(first.rotation / 90) % 4
        width, height = self._stored_size[:: -1 if self._quarter_turns % 2 else 1]
        fps = (len(times) - 1) / times[-1] if times[-1] else self._index.nominal_fps
        super().__init__(path, len(times), width, height, fps)
        self.notes += self._index.notes
        self.georeference = world_file_of(path)

    def views(self, indices: range) -> Iterator[Frame | None]:
        self._is_streaming = True
        if indices.step > 0:
            yield from super().views(indices)
            return
        # Video decodes forwards only, so read a block and turn it round. Large frames wait in a file.
        spills = self.is_large and isinstance(self.view_if_whole(0), YuvFrame)
        block = max(
            1, (_SPILLED_BLOCK_BYTES if spills else _BACKWARD_BLOCK_BYTES) // (3 * self.width * self.height)
        )
        for start in range(0, len(indices), block):
            frames = super().views(indices[start : start + block][::-1])
            yield from reversed(_spilled(frames) if spills else list(frames))

    def reader(self, *, urgent: bool = False) -> Self:
        twin = copy.copy(self)
        twin._container, twin._waits_its_turn = None, self.is_large and not urgent
        twin.close()
        return twin

    def close(self) -> None:
        self._is_streaming = False
        self._turns.leave(self)
        self._close_decoder()

    def _picture_files(self) -> list[Path]:
        return [self.path]

    def _close_decoder(self) -> None:
        self._decoded, self._next = iter(()), None
        if self._container is not None:
            self._container.close()
            self._container = None
            if self.is_large:
                return_freed_memory()

    def _read(self, index: int) -> Frame:
        (width, height), frame = self._stored_size, self._first.pop(index, None) or self._decode(index)
        self._first.clear()
        if frame.is_corrupt:
            self.damaged[index] = DamagedFrameError(f"{self.path}: frame {index} is damaged in part")
        is_plain = (frame.width, frame.height) == (width, height) and not self._quarter_turns
        if self.is_large and is_plain and frame.format.name in ("yuv420p", "yuvj420p"):
            return _as_it_lies(frame)
        if self._stretch:
            image = cv2.cvtColor(self._stretch(_deep_grey(frame.reformat(width, height))), cv2.COLOR_GRAY2BGR)
        else:
            image = frame.to_ndarray(width=width, height=height, format="bgr24")
        return np.ascontiguousarray(np.rot90(image, self._quarter_turns))

    def _decode(self, index: int) -> av.VideoFrame:
        with self._in_turn(), self._naming_errors():
            keyframes = self._index.keyframes[
                : bisect_right(self._index.keyframes, index, key=lambda k: k[0])
            ]
            nearest = keyframes[-1][0] if keyframes else 0
            if self._next is None or not nearest <= self._next <= index:
                self._seek(index, keyframes)
            self._next = None
            for position, frame in self._decoded:
                if position == index:
                    self._next = index + 1
                    return frame
                if position > index:
                    self._decoded, self._next = chain([(position, frame)], self._decoded), index + 1
                    break
        raise DamagedFrameError(f"{self.path}: frame {index} is damaged and cannot be decoded")

    def _seek(self, index: int, keyframes: list[tuple[int, int]]) -> None:
        """Some containers overshoot: try the keyframes before, and in the end the start of the file."""
        for frame, timestamp in reversed(keyframes[-3:]):
            if frame == 0:
                break
            self._container = self._container or open_container(self.path)
            self._container.seek(timestamp, stream=self._container.streams.video[0])
            decoded = self._numbered(self._container)
            # What comes out before a keyframe was decoded without its references.
            first = next((found for found in decoded if found[1].key_frame), None)
            if first is not None and first[0] <= index:
                self._decoded = chain([first], decoded)
                return
        self._close_decoder()
        self._container = open_container(self.path)
        self._decoded = self._numbered(self._container)

    def _numbered(self, container: InputContainer) -> Iterator[tuple[int, av.VideoFrame]]:
        frame_of = self._index.frame_of_stamp
        if frame_of is None:
            return enumerate(decode(container))
        return ((frame_of[frame.pts], frame) for frame in decode(container) if frame.pts in frame_of)

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        """A reader that goes through the clip keeps its turn until it is closed."""
        if self._waits_its_turn:
            self._turns.take(self, self._close_decoder)
        try:
            yield
        finally:
            if not self._is_streaming:
                self._turns.rest(self)

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            raise WakelineError(f"{self.path}: cannot be read as a video: {error.strerror}") from error


def _as_it_lies(frame: av.VideoFrame) -> YuvFrame:
    planes = [
        np.frombuffer(memoryview(plane), np.uint8, plane.height * plane.line_size).reshape(plane.height, -1)[
            :, : plane.width
        ]
        for plane in frame.planes
    ]
    is_full = frame.color_range == _FULL_RANGE or frame.format.name == "yuvj420p"
    return YuvFrame(
        planes, yuv_to_bgr(*_LUMA_WEIGHTS.get(frame.colorspace, (0.299, 0.114)), full_range=is_full)
    )


def _spilled(frames: Iterator[Frame | None]) -> list[Frame | None]:
    make_folder(folder := cache_folder("backward"))
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            return [frame.spilled(file) if isinstance(frame, YuvFrame) else frame for frame in frames]
    except OSError as error:
        raise WakelineError(
            f"{folder}: going backward through a large video needs 3 GiB here: {error.strerror}"
        ) from error


def _is_deep_grey(frame: av.VideoFrame) -> bool:
    return frame.format.name.startswith("gray") and frame.format.components[0].bits > 8


def _deep_grey(frame: av.VideoFrame) -> Image:
    return frame.to_ndarray(format="gray16le")
