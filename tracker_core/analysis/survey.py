"""The measurements of a whole project."""

from functools import cached_property

import numpy as np

from tracker_core.analysis.drift import measure_missing, moves_of
from tracker_core.analysis.measurement import Measurement
from tracker_core.analysis.scale import Scale
from tracker_core.annotations.project import Project
from tracker_core.annotations.rows import has_box
from tracker_core.annotations.track import Track
from tracker_core.geometry import Floats
from tracker_core.media.clip import Clip
from tracker_core.progress import Progress, unwatched


class Survey:
    """The camera's drift is what a track's own runs measured round it; else what the others' did; else it is
    measured from the clip."""

    def __init__(
        self,
        project: Project,
        clip: Clip | None = None,
        progress: Progress = unwatched,
        earlier: "Survey | None" = None,
        *,
        until: int = 0,
    ) -> None:
        """An `earlier` one of the same clip spares it work. The drift is found up to the last box, or
        `until`."""
        self._needed = max([until + 1, *(track.span.stop for track in project.tracks.values())])
        self.project, self.scale, self._progress = project, Scale.of(project), progress
        self._clip = None if clip is None or clip.is_missing else clip
        self._earlier_moves = earlier._measured_moves if earlier else None
        self._measured_moves: Floats | None = None
        is_alike = earlier is not None and earlier.scale == self.scale
        self._known: dict[Track, Measurement] = {}
        if earlier and is_alike:
            self._known = {t: earlier._known[t] for t in project.tracks.values() if t in earlier._known}
        self._times = project.times() if project.rate else np.arange(project.clip.frames, dtype=float)

    @property
    def tracks(self) -> list[Track]:
        return [t for t in self.project.tracks.values() if not t.proposed and has_box(t.rows).any()]

    @property
    def drift(self) -> Floats:
        """For each frame. Past the last track it stays as it was."""
        return np.nancumsum(self._moves, axis=0)

    @property
    def notes(self) -> list[str]:
        unknown = np.isnan(self._moves[: self._needed]).any()
        return [
            "without the clip the camera's drift is not known on all frames, and is taken as none there"
        ] * bool(unknown)

    def of(self, track: Track) -> Measurement:
        if track not in self._known:
            own = moves_of([track], len(self._moves))
            drift = np.nancumsum(np.where(np.isnan(own), self._moves, own), axis=0)
            self._known[track] = Measurement.of(track, drift, self._times, self.scale)
        return self._known[track]

    def all(self) -> list[Measurement]:
        measurements, tracks = [], self.tracks
        for done, track in enumerate(tracks):
            self._progress(done, len(tracks))
            measurements.append(self.of(track))
        return measurements

    def known(self, track_id: int) -> Measurement | None:
        """If it has been measured already."""
        return self._known.get(self.project.tracks[track_id]) if track_id in self.project.tracks else None

    def finished(self) -> "Survey":
        """With the drift found, so that it will neither read the clip nor report progress again."""
        _, self._progress = self._moves, unwatched
        return self

    @cached_property
    def _moves(self) -> Floats:
        moves = moves_of(self.project.tracks.values(), self.project.clip.frames)
        if self._clip:
            if self._earlier_moves is not None and len(self._earlier_moves) == len(moves):
                moves = np.where(np.isnan(moves), self._earlier_moves, moves)
            measure_missing(moves[: self._needed], self._clip, self._progress)
            self._measured_moves = moves
        return moves
