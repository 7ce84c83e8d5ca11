"""Still images as a clip: the files of a folder, or the pages of one TIFF."""

import io
import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import imagesize
import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.files import stamp_of
from tracker_core.geometry import Frame
from tracker_core.media.clip import Clip, DamagedFrameError, check_size
from tracker_core.media.frame_files import TIFF_SUFFIXES, find_frames
from tracker_core.media.georeference import Georeference, world_file_of
from tracker_core.media.side_files import FACTS_FILE, facts_file_of
from tracker_core.media.stretch import Stretch

if TYPE_CHECKING:
    from tracker_core.media.tiff import Rendering

_SIZE_TOLERANCE = 0.01
_SMALLEST_TOLERANCE = 4
_TRIED_FOR_A_FIRST = 20


class FolderClip(Clip):
    """The first frame that can be read sets the size, and the stretch of frames deeper than eight bits."""

    kind = "folder"

    def __init__(self, path: Path, files: Sequence[Path] = (), pages: Sequence[int] = ()) -> None:
        """`files` names the frames, where they are not all that the folder holds."""
        self._files, notes = (files, []) if files else find_frames(path)
        self._pages, self.damaged = pages, {}
        self._stretch: Stretch | None = None
        self._rendering: Rendering | None = None
        self._first: dict[int, Frame] = {}
        """Kept for whoever asks for it first, who is spared decoding it again."""
        for index in range(min(len(self._files), _TRIED_FOR_A_FIRST)):
            try:
                self._first[index] = first = self._decode(index)
                break
            except DamagedFrameError as error:
                self.damaged[index] = error
        else:
            raise self.damaged[0]
        damaged = self.damaged
        super().__init__(path, len(self._files), first.shape[1], first.shape[0], fps=None)
        self.notes += notes + (self._rendering.notes if self._rendering else [])
        self.damaged |= damaged
        self.georeference = self._georeference(self._files[min(self._first)])
        self._read_facts(self._files[0].with_name(FACTS_FILE))

    def frame_name(self, index: int) -> str:
        return self._files[index].name

    def stamp(self, index: int) -> object:
        return self._files[index].name, stamp_of(self._files[index])

    def files(self) -> list[Path]:
        facts = facts_file_of(self._files[0])
        return [*super().files(), facts] if facts else super().files()

    def _picture_files(self) -> Sequence[Path]:
        return [self.path] if self._pages else self._files

    def _read(self, index: int) -> Frame:
        frame = self._first.pop(index, None)
        self._first.clear()
        return self._fitted(self._decode(index) if frame is None else frame, self._files[index])

    def _decode(self, index: int) -> Frame:
        file = self._files[index]
        if file.suffix.lower() not in TIFF_SUFFIXES:
            pixels = _decode_still(file)
            if self._stretch is None and pixels.dtype != np.uint8:
                self._stretch = Stretch.of(pixels)
            return self._stretch(pixels) if self._stretch else pixels
        from tracker_core.media import tiff  # GDAL is slow to load.

        page = tiff.Page(file, self._pages[index] if self._pages else 0)
        self._rendering = self._rendering or tiff.Rendering.of(page)
        return tiff.read_page(page, self._rendering, partial(self.damaged.__setitem__, index))

    def _fitted(self, frame: Frame, file: Path) -> Frame:
        """Cut or extend at the bottom and right, so that no pixel moves."""
        height, width = frame.shape[:2]
        rows, columns = self.height - height, self.width - width
        if rows == columns == 0:
            return frame
        if max(abs(rows), abs(columns)) > max(_SMALLEST_TOLERANCE, _SIZE_TOLERANCE * min(height, width)):
            raise DamagedFrameError(
                f"{file}: is {width}×{height}, but the first frame is {self.width}×{self.height}"
            )
        kept = frame[: self.height, : self.width]
        return cv2.copyMakeBorder(kept, 0, max(rows, 0), 0, max(columns, 0), cv2.BORDER_REPLICATE)

    def _georeference(self, first: Path) -> Georeference | None:
        if first.suffix.lower() not in TIFF_SUFFIXES:
            return world_file_of(first)
        from tracker_core.media import tiff

        return tiff.georeference_of(first) or world_file_of(first)

    def _read_facts(self, path: Path) -> None:
        if not path.is_file():
            return
        try:
            facts = json.loads(path.read_bytes())
            (x, y), times = map(int, facts["origin"]), list(map(float, facts["times"]))
            self.georeference = Georeference.of_record(facts.get("georeference")) or self.georeference
        except (OSError, LookupError, TypeError, ValueError, OverflowError) as error:
            raise WakelineError(f"{path}: is damaged; without it the frames open as a plain clip") from error
        self.origin = x, y
        if len(times) == len(self) and times[-1] > 0:
            self.times, self.fps = times, (len(times) - 1) / times[-1]


class PagedClip(FolderClip):
    kind = "pages"


def _decode_still(file: Path) -> np.ndarray:
    try:
        # Through bytes, because OpenCV's own file access fails on non-ASCII paths on Windows.
        data = file.read_bytes()
    except OSError as error:
        raise DamagedFrameError(f"{file}: cannot be read: {error.strerror}") from error
    check_size(file, *imagesize.get(io.BytesIO(data)))
    try:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    except cv2.error:
        image = None
    if image is None:
        raise DamagedFrameError(f"{file}: is damaged or not an image")
    return image
