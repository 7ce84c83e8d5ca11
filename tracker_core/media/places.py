"""The georeferencing of a clip's frames, read when it is asked for. GDAL is loaded only if there is any."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.geometry import Floats
from tracker_core.media.frame_files import TIFF_SUFFIXES
from tracker_core.media.georeference import Georeference
from tracker_core.media.placement import COLUMNS, any_moves, placements_on
from tracker_core.media.sampling import evenly_spaced
from tracker_core.media.side_files import SideFiles
from tracker_core.progress import Progress, unwatched

_PROBED_FRAMES = 12
"""Read on opening, to learn whether frames have places of their own."""
_STORED_FRAMES = 512
"""If they have, this many are read on opening, and a project keeps them for when its clip is away."""


class Places:
    def __init__(
        self, files: Sequence[Path], size: tuple[int, int], pages: Sequence[int] = (), first: int = 0
    ) -> None:
        """`files` has one for each frame, or a video alone. `first` is the first that can be read."""
        self._files, self._size, self._pages = files, size, pages
        self._side_files = SideFiles()
        self._rows: dict[int, Floats | None] = {}
        self.notes: list[str] = []
        self.georeference: Georeference | None = None
        """Of the first frame."""
        if self._may_have_place(first):
            from tracker_core.media.geotags import UnusablePlaceError

            try:
                self.georeference = self._read(first)
            except UnusablePlaceError as error:
                self.notes.append(f"{error}, and is not used")

    def sample(self) -> Floats:
        """A table of placements for frames all through the clip. Empty if they share the first's place."""
        length = len(self._files)
        if self.georeference and length > 1:
            probed = self.placements_of(sorted({1, *evenly_spaced(length, _PROBED_FRAMES)}))
            if any_moves(probed, self._size):
                return self.placements_of(evenly_spaced(length, _STORED_FRAMES))
        return np.empty((0, COLUMNS))

    def placements_of(self, frames: Sequence[int], progress: Progress = unwatched) -> Floats:
        """A frame whose georeferencing is missing or cannot be used has no row."""
        assert self.georeference
        unread = [frame for frame in frames if frame not in self._rows]
        own = {}
        for done, frame in enumerate(unread):
            progress(done, len(unread))
            with suppress(WakelineError):
                found = self._read(frame)
                if found and bool(found.crs) == bool(self.georeference.crs):
                    own[frame] = found
        rows = dict(zip(own, placements_on(self.georeference, own, self._size), strict=True))
        self._rows |= {frame: rows.get(frame) for frame in unread}
        found_rows = [row for frame in frames if (row := self._rows[frame]) is not None]
        return np.reshape(found_rows, (-1, COLUMNS))

    def _may_have_place(self, frame: int) -> bool:
        return self._is_tiff(frame) or bool(self._side_files.of(self._files[frame]))

    def _is_tiff(self, frame: int) -> bool:
        return self._files[frame].suffix.lower() in TIFF_SUFFIXES

    def _read(self, frame: int) -> Georeference | None:
        from tracker_core.media.geotags import read_georeference
        from tracker_core.media.tiff import Page

        file = self._files[frame]
        page = Page(file, self._pages[frame] if self._pages else 0) if self._is_tiff(frame) else None
        # Side files belong to the whole of a TIFF of several pages, and so say nothing of its later ones.
        side_files = {} if self._pages and frame else self._side_files.of(file)
        first = self.georeference
        usual_crs = first.crs if first and not first.tie_points else ""
        return read_georeference(page, side_files, (self._size[0] / 2, self._size[1] / 2), usual_crs)
