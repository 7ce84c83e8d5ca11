"""Still images as a clip: the files of a folder, or the pages of one TIFF."""

import io
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import imagesize
import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.files import stamp_of
from tracker_core.geometry import Floats, Frame
from tracker_core.media.area_facts import AreaFacts
from tracker_core.media.clip import Clip, DamagedFrameError, check_size
from tracker_core.media.frame_files import TIFF_SUFFIXES, find_frames
from tracker_core.media.frame_numbers import intervals_of_names
from tracker_core.media.name_hashes import without_hashes
from tracker_core.media.places import Places
from tracker_core.media.side_files import facts_file_of
from tracker_core.media.stretch import Stretch, valid_values
from tracker_core.media.timing import is_even, spacing_notes
from tracker_core.progress import Progress, unwatched

if TYPE_CHECKING:
    from tracker_core.media.tiff import Page, Rendering

_SIZE_TOLERANCE = 0.01
_SMALLEST_TOLERANCE = 4
_TRIED_FOR_A_FIRST = 20


class FolderClip(Clip):
    """The first frame that can be read sets the size."""

    kind = "folder"

    def __init__(self, path: Path, files: Sequence[Path] = (), pages: Sequence[int] = ()) -> None:
        """`files` names the frames, where they are not all that the folder holds."""
        self._files, notes = (files, []) if files else find_frames(path)
        self._is_whole_folder = not files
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
        self._read_spacing()
        self._places = Places(self._files, (self.width, self.height), pages, min(self._first))
        self.georeference, self.placements = self._places.georeference, self._places.sample()
        self._sample_is_whole = False
        self.notes += self._places.notes
        if facts := self._facts_file:
            self._take(AreaFacts.read(facts))

    def frame_name(self, index: int) -> str:
        return self._files[index].name

    def stamp(self, index: int) -> object:
        return self._files[index].name, stamp_of(self._files[index])

    def files(self) -> list[Path]:
        facts = self._facts_file
        return [*super().files(), facts] if facts else super().files()

    def _open_legacy(self) -> Clip | None:
        if not self._is_whole_folder:
            return None
        files, notes = find_frames(self.path, legacy=True)
        if files == self._files:
            return None
        clip = FolderClip(self.path, files)
        clip.notes += notes
        return clip

    def placements_of(self, frames: Sequence[int], progress: Progress = unwatched) -> Floats:
        if self._sample_is_whole or not len(self.placements):
            return super().placements_of(frames)
        return self._places.placements_of(frames, progress)

    @property
    def _facts_file(self) -> Path | None:
        return None if self._pages else facts_file_of(self._files[0])

    def _picture_files(self) -> Sequence[Path]:
        return [self.path] if self._pages else self._files

    def _read(self, index: int) -> Frame:
        frame = self._first.pop(index, None)
        self._first.clear()
        return self._fitted(self._decode(index) if frame is None else frame, self._files[index])

    def _decode(self, index: int) -> Frame:
        if self._is_tiff(index):
            from tracker_core.media import tiff  # GDAL is slow to load.

            report = partial(self.damaged.__setitem__, index)
            return tiff.read_page(*self._page(index), self._stretch_for, report)
        pixels = _decode_still(self._files[index])
        stretch = self._stretch_for(pixels.dtype.name)
        return stretch(pixels) if stretch else pixels

    def _is_tiff(self, index: int) -> bool:
        return self._files[index].suffix.lower() in TIFF_SUFFIXES

    def _page(self, index: int) -> "tuple[Page, Rendering]":
        from tracker_core.media import tiff

        page = tiff.Page(self._files[index], self._pages[index] if self._pages else 0)
        self._rendering = self._rendering or tiff.Rendering.of(page)
        return page, self._rendering

    def _stretch_for(self, data_type: str) -> Stretch | None:
        """None for eight bits. It is the same whichever frame is read first."""
        if data_type == "uint8":
            return None
        if self._stretch is None:
            self._stretch = Stretch.of_clip(len(self._files), self._sample) or Stretch.of_type(data_type)
        return self._stretch

    def _sample(self, index: int) -> np.ndarray:
        try:
            if not self._is_tiff(index):
                return valid_values(_decode_still(self._files[index]))
            page, rendering = self._page(index)
            return rendering.sample(page)
        except DamagedFrameError:
            return np.empty(0)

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

    def _read_spacing(self) -> None:
        intervals = intervals_of_names(without_hashes([file.stem for file in self._files]))
        if not is_even(intervals):
            self.intervals = intervals
            self.notes += spacing_notes(intervals, "the file names")

    def _take(self, facts: AreaFacts) -> None:
        """What is stored for each frame holds only while the folder has all of them."""
        self.origin, self.pixel_aspect = facts.origin, facts.pixel_aspect
        self.georeference = facts.georeference or self.georeference
        if len(facts.times) == len(self) and facts.times[-1] > 0:
            self.times, self.fps = facts.times, (len(self) - 1) / facts.times[-1]
        if facts.frames == len(self):
            self.intervals = facts.intervals
        if len(facts.placements):
            if facts.frames != len(self):
                raise WakelineError(
                    f"{self.path}: was saved with {facts.frames:,} frames, each with a place of its own, "
                    f"but now holds {len(self):,}; save the area again"
                )
            self.placements, self._sample_is_whole = facts.placements, True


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
