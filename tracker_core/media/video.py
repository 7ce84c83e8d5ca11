"""A video file as a clip, with exact random access."""

import copy
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Self

import av
import numpy as np
from av.container import InputContainer

from tracker_core.errors import WakelineError
from tracker_core.geometry import Image
from tracker_core.media.clip import Clip
from tracker_core.media.video_index import VideoIndex, decode, open_container

_BACKWARD_BLOCK_BYTES = 256 * 2**20


class VideoClip(Clip):
    """Frames are known by their stamps, so a seek need only land somewhere before the one wanted."""

    kind = "video"

    def __init__(self, path: Path) -> None:
        self.path = path
        self._container: InputContainer | None = None
        self._decoded: Iterator[tuple[int, av.VideoFrame]] = iter(())
        self._next: int | None = None
        with self._naming_errors():
            self._index = VideoIndex.of(path)
        self.times = times = self._index.times
        if not times:
            raise WakelineError(f"{path}: holds no frame that can be decoded")
        with self:
            first = self._decode(0)
        self._stored_size, self._quarter_turns = (first.width, first.height), round(first.rotation / 90) % 4
        width, height = self._stored_size[:: -1 if self._quarter_turns % 2 else 1]
        fps = (len(times) - 1) / times[-1] if times[-1] else self._index.nominal_fps
        super().__init__(path, len(times), width, height, fps)

    def frames(self, indices: range) -> Iterator[Image]:
        if indices.step > 0:
            yield from super().frames(indices)
            return
        # Video decodes forwards only, so read a block and turn it round.
        block = max(1, _BACKWARD_BLOCK_BYTES // (3 * self.width * self.height))
        for start in range(0, len(indices), block):
            yield from reversed(list(super().frames(indices[start : start + block][::-1])))

    def reader(self) -> Self:
        twin = copy.copy(self)
        twin._container = None
        twin.close()
        return twin

    def close(self) -> None:
        self._decoded, self._next = iter(()), None
        if self._container is not None:
            self._container.close()
            self._container = None

    def _read(self, index: int) -> Image:
        width, height = self._stored_size
        image = self._decode(index).to_ndarray(width=width, height=height, format="bgr24")
        return np.ascontiguousarray(np.rot90(image, self._quarter_turns))

    def _decode(self, index: int) -> av.VideoFrame:
        with self._naming_errors():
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
                    break
        raise WakelineError(f"{self.path}: frame {index} is damaged and cannot be decoded")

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
        self.close()
        self._container = open_container(self.path)
        self._decoded = self._numbered(self._container)

    def _numbered(self, container: InputContainer) -> Iterator[tuple[int, av.VideoFrame]]:
        frame_of = self._index.frame_of_stamp
        if frame_of is None:
            return enumerate(decode(container))
        return ((frame_of[frame.pts], frame) for frame in decode(container) if frame.pts in frame_of)

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            raise WakelineError(f"{self.path}: cannot be read as a video: {error.strerror}") from error
