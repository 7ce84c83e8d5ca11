"""The measurements of a whole project."""

from functools import cached_property

import numpy as np

from tracker_core.analysis.camera_path import Probes, ground_path, moves_of, moves_under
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
    """Measures tracks over the ground, which the ground model finds on the clip with the runs' help.

    Where each frame has georeferencing of its own, that gives the camera's motion instead.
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
        """An `earlier` one of the same clip spares it work. It looks as far as the last box, or `until`."""
        self._needed = max([until + 1, *(track.span.stop for track in project.tracks.values())])
        self.project, self.scale, self._progress = project, Scale.of(project), progress
        self._clip = None if clip is None or clip.is_missing else clip
        is_same_clip = earlier is not None and earlier.project.clip == project.clip
        self._known_probes: Probes = earlier._known_probes if earlier and is_same_clip else Probes()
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

    @cached_property
    def cameras(self) -> Floats:
        """For each frame, the 3×3 map from the pixels of frame 0 to its own."""
        facts = self.project.clip
        if facts.placements:
            return self._cameras_by_placements()
        cameras = self._probes.interpolated(facts.intervals())
        # The runs add the shaking and the jumps between probes.
        expected = moves_under(cameras, np.tile(self.scale.middle, (facts.frames, 1)))
        measured = moves_of(self.project.tracks.values(), facts.frames)
        moves = self._probes.corrected(measured, expected, 0, is_own=False)
        cameras[:, :2, 2] += (moves - expected).cumsum(axis=0)
        return cameras

    @property
    def notes(self) -> list[str]:
        if self.project.clip.placements:
            return ["each frame has georeferencing of its own, which gives the camera's motion"]
        return [] if self._clip else ["without the clip, only the runs' rough measure of drift is removed"]

    def of(self, track: Track) -> Measurement:
        if track not in self._known:
            rows = track.rows[has_box(track.rows)]
            span = slice(rows["frame"][0], rows["frame"][-1] + 1)
            frames = np.arange(span.start, span.stop)
            places = np.column_stack(
                [np.interp(frames, rows["frame"], axis) for axis in centres(rows["box"]).T]
            )
            cameras = self.cameras[span]
            moves = moves_under(cameras, places)
            if not self.project.clip.placements:
                own = moves_of([track], self.project.clip.frames)[span]
                own[0] = 0
                moves = self._probes.corrected(own, moves, span.start, is_own=True)
            boxed = rows["frame"] - span.start
            path = ground_path(cameras, places, moves)[boxed]
            self._known[track] = Measurement.of(track, path, cameras[boxed, :2, :2], self._times, self.scale)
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
        """With the cameras found, so that it will neither read the clip nor report progress again."""
        _ = self.cameras
        self._progress = unwatched
        return self

    def _cameras_by_placements(self) -> Floats:
        """From the clip where it is needed, and else from the project's sample."""
        facts = self.project.clip
        table = unpack(facts.placements).reshape(-1, placement.COLUMNS)
        if self._clip:
            table = np.vstack([self._clip.placements_of(range(self._needed), self._progress), table])
            table = table[np.unique(table[:, 0], return_index=True)[1]]
        to_first = np.tile(np.eye(3), (facts.frames, 1, 1))
        to_first[:, :2] = placement.matrices_at(table, facts.intervals())
        return np.linalg.inv(to_first)

    @cached_property
    def _probes(self) -> Probes:
        if self._clip:
            self._known_probes = self._known_probes.extended(self._clip, self._needed - 1, self._progress)
        return self._known_probes
