"""The measurements of a whole project."""

from functools import cached_property

import numpy as np

from tracker_core.analysis.drift import GroundFlows, moves_of
from tracker_core.analysis.measurement import Measurement
from tracker_core.analysis.scale import Scale
from tracker_core.annotations.project import Project
from tracker_core.annotations.rows import has_box
from tracker_core.annotations.track import Track
from tracker_core.geometry import Floats, centres
from tracker_core.media import placement
from tracker_core.media.clip import Clip
from tracker_core.media.packing import unpack
from tracker_core.progress import Progress, unwatched


class Survey:
    """The camera's drift is measured on the clip, and its finer shaking is taken from the runs.

    Where each frame has georeferencing of its own, that gives the drift instead.
    """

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
        is_same_clip = earlier is not None and earlier.project.clip == project.clip
        self._known_flows: GroundFlows = (
            earlier._known_flows
            if earlier and is_same_clip
            else GroundFlows(project.clip.width, project.clip.height)
        )
        is_alike = (
            is_same_clip
            and earlier is not None
            and (earlier.scale, earlier._clip is None) == (self.scale, self._clip is None)
        )
        self._known: dict[Track, Measurement] = {}
        if earlier and is_alike:
            self._known = {t: earlier._known[t] for t in project.tracks.values() if t in earlier._known}
        self._times = project.times() if project.rate else project.clip.intervals()

    @property
    def tracks(self) -> list[Track]:
        return [t for t in self.project.tracks.values() if not t.proposed and has_box(t.rows).any()]

    @property
    def drift(self) -> Floats:
        """For each frame, over the frame as a whole."""
        if self.project.clip.placements:
            return self._drift_by_placements(np.tile(self.scale.middle, (self.project.clip.frames, 1)))
        return self._flows.corrected(self._moves, self.project.clip.intervals()).cumsum(axis=0)

    @property
    def notes(self) -> list[str]:
        if self.project.clip.placements:
            return ["each frame has georeferencing of its own, which gives the camera's motion"]
        return [] if self._clip else ["without the clip, only the runs' rough measure of drift is removed"]

    def of(self, track: Track) -> Measurement:
        if track not in self._known:
            rows, frames = track.rows[has_box(track.rows)], np.arange(self.project.clip.frames)
            places = np.column_stack(
                [np.interp(frames, rows["frame"], axis) for axis in centres(rows["box"]).T]
            )
            if self.project.clip.placements:
                drift = self._drift_by_placements(places)
            else:
                own = moves_of([track], len(frames))
                moves = np.where(np.isnan(own), self._moves, own)
                drift = self._flows.corrected(moves, self.project.clip.intervals(), places).cumsum(axis=0)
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
        _ = self._placements if self.project.clip.placements else self._flows
        self._progress = unwatched
        return self

    def _drift_by_placements(self, places: Floats) -> Floats:
        """For a point on each frame, how far it is from where the same ground lies on frame 0."""
        on_first = np.einsum("nij,nj->ni", self._placements[:, :, :2], places) + self._placements[:, :, 2]
        return np.asarray(places - on_first)

    @cached_property
    def _placements(self) -> Floats:
        """A matrix for each frame: from the clip where it is needed, and else from the project's sample."""
        facts = self.project.clip
        table = unpack(facts.placements).reshape(-1, placement.COLUMNS)
        if self._clip:
            table = np.vstack([self._clip.placements_of(range(self._needed), self._progress), table])
            table = table[np.unique(table[:, 0], return_index=True)[1]]
        return placement.matrices_at(table, facts.intervals())

    @cached_property
    def _moves(self) -> Floats:
        return moves_of(self.project.tracks.values(), self.project.clip.frames)

    @cached_property
    def _flows(self) -> GroundFlows:
        if self._clip:
            self._known_flows = self._known_flows.extended(self._clip, self._needed - 1, self._progress)
        return self._known_flows
