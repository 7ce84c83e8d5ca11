"""An area of interest of a large clip, kept on disk as plain pixels so that it plays at once."""

import copy
import hashlib
import shutil
import threading
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Self

import numpy as np

from tracker_core.files import cache_folder
from tracker_core.geometry import Box, Floats, Frame, Image
from tracker_core.media.clip import Clip
from tracker_core.media.lazy import LazyFrame
from tracker_core.progress import Progress, unwatched

MOST_BYTES = 4 * 2**30
_LEFT_FREE = 2**30


class AreaClip(Clip):
    """The whole clip still, with the same pixels: what lies in the area just comes sooner."""

    def __init__(self, scene: Clip, area: Box) -> None:
        super().__init__(scene.path, len(scene), scene.width, scene.height, scene.fps)
        self.kind, self.times, self.origin = scene.kind, scene.times, scene.origin
        self.notes, self.damaged, self.georeference = scene.notes, scene.damaged, scene.georeference
        self.intervals, self.placements = scene.intervals, scene.placements
        self.pixel_aspect = scene.pixel_aspect
        self.fingerprint, self.is_legacy = scene.fingerprint, scene.is_legacy
        self.scene, self.area, self._lock = scene, area, threading.Lock()

    def frame_name(self, index: int) -> str:
        return self.scene.frame_name(index)

    def files(self) -> list[Path]:
        return self.scene.files()

    def placements_of(self, frames: Sequence[int], progress: Progress = unwatched) -> Floats:
        return self.scene.placements_of(frames, progress)

    def reader(self, *, urgent: bool = False) -> Self:
        twin = copy.copy(self)
        twin.scene, twin._lock = self.scene.reader(urgent=urgent), threading.Lock()
        return twin

    def close(self) -> None:
        with self._lock:
            self.scene.close()

    def fill(self, progress: Progress) -> int:
        """Returns how many frames are cached: all that can be read, or as many as there is room for."""
        missing = [index for index in range(len(self)) if not self._file(index).exists()]
        size, wanted = int(3 * self.area.w * self.area.h), {self._file(index) for index in range(len(self))}
        cached, kept = (
            len(self) - len(missing),
            set(missing[: _make_room(size * len(missing), wanted) // size]),
        )
        with self.scene.reader() as reader:
            frames = range(min(kept, default=0), max(kept, default=-1) + 1)
            for index, frame in zip(frames, reader.views(frames), strict=True):
                progress(cached, len(self))
                if index in kept and frame is not None:
                    cached += _store(self._file(index), frame[self.area.slices])
        return cached

    def _read(self, index: int) -> Frame:
        if (file := self._file(index)).exists():
            return _Inset(self, file, cache(partial(self._from_the_scene, index)))
        return self._from_the_scene(index)

    def _from_the_scene(self, index: int) -> Frame:
        with self._lock:
            return self.scene.view(index)

    def _file(self, index: int) -> Path:
        identity = repr(
            (str(self.path.absolute()), index, tuple(map(int, self.area)), self.scene.stamp(index))
        )
        return cache_folder("areas") / f"{hashlib.sha256(identity.encode()).hexdigest()[:24]}.bgr"


class _Inset(LazyFrame):
    """It maps its file only while a part is copied, since each mapping holds a file descriptor."""

    def __init__(self, clip: AreaClip, file: Path, whole: Callable[[], Frame]) -> None:
        super().__init__(clip.width, clip.height)
        self._area, self._file, self._whole = clip.area, file, whole

    def _part(self, top: int, bottom: int, left: int, right: int) -> Image:
        x, y, w, h = map(int, self._area)
        if left >= x and top >= y and right <= x + w and bottom <= y + h:
            with suppress(OSError, ValueError):
                pixels = np.memmap(self._file, np.uint8, "r", shape=(h, w, 3))
                return np.array(pixels[top - y : bottom - y, left - x : right - x])
        return self._whole()[top:bottom, left:right]


def with_area(clip: Clip, area: Box | None) -> Clip:
    scene = clip.scene if isinstance(clip, AreaClip) else clip
    return AreaClip(scene, area) if area and scene.is_large and not scene.is_missing else scene


def clear_cache() -> int:
    """Returns the bytes that were freed."""
    return sum(size for file, size in _files() if _remove(file))


def _files() -> list[tuple[Path, int]]:
    """With their sizes, the oldest first."""
    found = []
    for file in cache_folder("areas").glob("*"):
        with suppress(OSError):
            found.append((file, file.stat()))
    return [(file, status.st_size) for file, status in sorted(found, key=lambda pair: pair[1].st_mtime)]


def _make_room(needed: int, spared: set[Path]) -> int:
    """Returns the bytes that may be written."""
    try:
        cache_folder("areas").mkdir(parents=True, exist_ok=True)
        files = _files()
        room = min(
            MOST_BYTES - sum(size for _, size in files),
            shutil.disk_usage(cache_folder("areas")).free - _LEFT_FREE,
        )
    except OSError:
        return 0
    for file, size in files:
        if room < needed and file not in spared and _remove(file):
            room += size
    return max(room, 0)


def _store(file: Path, pixels: Image) -> bool:
    scratch = file.with_suffix(f".{uuid.uuid4().hex}")
    try:
        scratch.write_bytes(np.ascontiguousarray(pixels).data)
        scratch.replace(file)
    except OSError:
        _remove(scratch)
        return False
    return True


def _remove(file: Path) -> bool:
    try:
        file.unlink()
    except OSError:
        return False
    return True
