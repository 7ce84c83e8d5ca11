"""The georeferencing of a clip's frames, read when it is asked for. GDAL is loaded only if there is any."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.geometry import Floats
from tracker_core.media.clip import DamagedFrameError
from tracker_core.media.frame_files import TIFF_SUFFIXES
from tracker_core.media.georeference import Georeference
from tracker_core.media.placement import COLUMNS, any_moves, placements_on, probes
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
        self._first = first
        self._side_files = SideFiles()
        self._rows: dict[int, Floats | None] = {}
        self.notes: list[str] = []
        self.georeference: Georeference | None = None
        """Of the first frame; or if that has none, of the first probed frame that has."""
        self._probed = sorted(
            {first, min(first + 1, len(files) - 1), *evenly_spaced(len(files), _PROBED_FRAMES)}
        )
        for frame in self._probed:
            if frame >= first and self._may_have_place(frame) and self._settle_on(frame):
                break

    def sample(self) -> Floats:
        """A table of placements for frames all through the clip. Empty if they share the first's place."""
        if (
            self.georeference
            and len(self._files) > 1
            and any_moves(self.placements_of(self._probed), self._size)
        ):
            return self.placements_of(evenly_spaced(len(self._files), _STORED_FRAMES))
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
                    own[frame] = found.in_space(probes(self._size))
        rows = {}
        # RPCs and curves through tie points may not reach as far as the other frames lie.
        with suppress(WakelineError):
            rows = {int(row[0]): row for row in placements_on(self.georeference, own, self._size)}
        self._rows |= {frame: rows.get(frame) for frame in unread}
        found_rows = [row for frame in frames if (row := self._rows[frame]) is not None]
        return np.reshape(found_rows, (-1, COLUMNS))

    def _settle_on(self, frame: int) -> bool:
        """Take the frame's georeferencing for the clip's. Returns whether it has any, usable or not."""
        from tracker_core.media.geotags import UnusablePlaceError

        self._first = frame
        try:
            self.georeference = self._read(frame)
        except DamagedFrameError:
            return False
        except UnusablePlaceError as error:
            self.notes.append(f"{error}, and is not used")
            return True
        return self.georeference is not None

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
        # One .prj beside the first frame often serves the world files of all.
        if ".wld" in side_files and (system := self._side_files.of(self._files[self._first]).get(".prj")):
            side_files.setdefault(".prj", system)
        return read_georeference(page, side_files, (self._size[0] / 2, self._size[1] / 2))
