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

from tracker_core.errors import WakelineError
from tracker_core.files import cache_folder, make_folder
from tracker_core.geometry import Frame, Image
from tracker_core.media.clip import Clip, DamagedFrameError
from tracker_core.media.lazy import SpilledFrame, YuvFrame, yuv_to_bgr
from tracker_core.media.memory import return_freed_memory
from tracker_core.media.orientation import Orientation
from tracker_core.media.places import Places
from tracker_core.media.pyav import av
from tracker_core.media.stretch import Stretch, valid_values
from tracker_core.media.timing import intervals_of_times, spacing_notes
from tracker_core.media.turns import Turns
from tracker_core.media.video_index import Keyframe, VideoIndex
from tracker_core.media.video_stream import VideoSource

_BACKWARD_BLOCK_BYTES = 256 * 2**20
_SPILLED_BLOCK_BYTES = 6 * 2**30
"""As colour pixels. The file takes half as much."""
_LUMA_WEIGHTS = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593)}
"""Of red and blue, by FFmpeg's number for BT.709 and BT.2020. Anything else is BT.601."""
_FULL_RANGE = 2
_TRIED_KEYFRAMES = 3


class VideoClip(Clip):
    """Frames are known by their stamps, so a seek need only land somewhere before the one wanted."""

    kind = "video"

    def __init__(self, path: Path, *, legacy: bool = False) -> None:
        self.path = path
        self._source: VideoSource | None = None
        self._decoded: Iterator[tuple[int, av.VideoFrame]] = iter(())
        self._next: int | None = None
        self._turns, self._waits_its_turn, self._is_streaming = Turns(), False, False
        with self._naming_errors():
            self._index, first = VideoIndex.of(path, legacy=legacy)
        self.times = times = self._index.times
        if not times or first is None:
            raise WakelineError(f"{path}: holds no frame that can be decoded")
        self._first = {0: first}
        """Kept for whichever reader asks first, who is spared decoding it again."""
        self._stored_size = width, height = first.width, first.height
        self._orientation = Orientation.of_rotation(first) if legacy else Orientation.of(first)
        self._is_mirrored = self._orientation != Orientation.of_rotation(first)
        self.pixel_aspect = self._index.pixel_aspect
        if self._orientation.transposes:
            width, height = height, width
            self.pixel_aspect = 1 / self.pixel_aspect
        fps = (len(times) - 1) / times[-1] if times[-1] else self._index.nominal_fps
        super().__init__(path, len(times), width, height, fps)
        self._stretch = self._find_stretch() if _is_deep_grey(first) else None
        places = Places([path], (width, height))
        self.georeference = places.georeference
        self.notes += self._index.notes + spacing_notes(intervals_of_times(times), "the timestamps")
        self.notes += places.notes

    def _open_legacy(self) -> Clip | None:
        if not (self._index.may_differ_from_legacy or self._is_mirrored):
            return None
        clip = VideoClip(self.path, legacy=True)
        # Joined parts whose timestamps repeat were counted in the file's order, as they are now.
        has_same_order = clip._index.frame_of_stamp is None and len(clip) == len(self)
        return None if has_same_order and not (self._index.stream or self._is_mirrored) else clip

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
        twin._source = None
        twin._waits_its_turn = self.is_large and not urgent
        twin.close()
        return twin

    def close(self) -> None:
        self._is_streaming = False
        self._turns.leave(self)
        self._close_decoder()

    def _picture_files(self) -> list[Path]:
        return [self.path]

    def _find_stretch(self) -> Stretch:
        def sample(index: int) -> np.ndarray:
            try:
                return valid_values(_deep_grey(self._first.get(index) or self._decode(index)))
            except DamagedFrameError:
                return np.empty(0)

        try:
            return Stretch.of_clip(len(self), sample) or Stretch.of_type("uint16")
        finally:
            self._close_decoder()

    def _close_decoder(self) -> None:
        self._decoded, self._next = iter(()), None
        if self._source is not None:
            self._source.close()
            self._source = None
            if self.is_large:
                return_freed_memory()

    def _read(self, index: int) -> Frame:
        (width, height), frame = self._stored_size, self._first.pop(index, None) or self._decode(index)
        self._first.clear()
        if frame.is_corrupt:
            self.damaged[index] = DamagedFrameError(f"{self.path}: frame {index} is damaged in part")
        is_plain = (frame.width, frame.height) == (width, height) and not any(self._orientation)
        if self.is_large and is_plain and frame.format.name in ("yuv420p", "yuvj420p"):
            return _as_it_lies(frame)
        if self._stretch:
            image = cv2.cvtColor(self._stretch(_deep_grey(frame.reformat(width, height))), cv2.COLOR_GRAY2BGR)
        else:
            image = frame.to_ndarray(width=width, height=height, format="bgr24")
        return self._orientation.apply(image)

    def _decode(self, index: int) -> av.VideoFrame:
        with self._in_turn(), self._naming_errors():
            count = bisect_right(self._index.keyframes, index, key=lambda keyframe: keyframe.frame)
            keyframes = self._index.keyframes[max(count - _TRIED_KEYFRAMES, 0) : count]
            nearest = keyframes[-1].frame if keyframes else 0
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

    def _seek(self, index: int, keyframes: list[Keyframe]) -> None:
        """Some containers overshoot: try the keyframes before, and in the end the start of the file."""
        for keyframe in reversed(keyframes):
            if keyframe.frame == 0:
                break
            self._source = self._source or VideoSource(self.path, self._index.stream)
            self._index.seek(self._source, keyframe)
            decoded = self._numbered(self._source)
            # What comes out before a keyframe was decoded without its references.
            first = next((found for found in decoded if found[1].key_frame), None)
            if first is not None and first[0] <= index:
                self._decoded = chain([first], decoded)
                return
        self._close_decoder()
        self._source = VideoSource(self.path, self._index.stream)
        self._decoded = self._numbered(self._source)

    def _numbered(self, source: VideoSource) -> Iterator[tuple[int, av.VideoFrame]]:
        frame_of, frames = self._index.frame_of_stamp, self._index.decode(source)
        if frame_of is None:
            return enumerate(frames)
        return ((frame_of[frame.pts], frame) for frame in frames if frame.pts in frame_of)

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
    """The frames share one mapping of one file, since each mapping holds a file descriptor."""
    make_folder(folder := cache_folder("backward"))
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            kept = [frame.spill(file) if isinstance(frame, YuvFrame) else frame for frame in frames]
            file.flush()
            contents = np.asarray(np.memmap(file, np.uint8, "r")) if file.tell() else np.empty(0, np.uint8)
    except OSError as error:
        raise WakelineError(
            f"{folder}: going backward through a large video needs 3 GiB here: {error.strerror}"
        ) from error
    return [each.within(contents) if isinstance(each, SpilledFrame) else each for each in kept]


def _is_deep_grey(frame: av.VideoFrame) -> bool:
    return frame.format.name.startswith("gray") and frame.format.components[0].bits > 8


def _deep_grey(frame: av.VideoFrame) -> Image:
    return frame.to_ndarray(format="gray16le")
