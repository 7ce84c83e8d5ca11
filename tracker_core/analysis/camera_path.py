"""The camera's map on every frame of a clip, and a target's path over the ground under it.

The ground model registers a few frames, the probes. The runs add what happened between those, and near each
target. A "move" is how far the ground at one place shifts in the picture from the frame before.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from tracker_core.annotations.track import Track
from tracker_core.geometry import Floats, Frame
from tracker_core.ground.affine import IDENTITY, Affine
from tracker_core.ground.frames import register
from tracker_core.media.clip import Clip
from tracker_core.progress import Progress


@dataclass(frozen=True)
class ProbeParameters:
    stride: int = 4
    """Frames between probes. More is quicker, but a turning view may then outrun the landmarks."""
    astray: float = 1.2
    """Pixels by which a run may drift from the probes over `astray_probes` of them, and still be believed."""
    astray_probes: int = 4


PROBING = ProbeParameters()


@dataclass(frozen=True)
class Probes:
    frames: list[int] = field(default_factory=lambda: [0])
    cameras: list[Affine] = field(default_factory=lambda: [IDENTITY])
    """From the pixels of frame 0 to those of each probe."""
    is_measured: list[bool] = field(default_factory=list)
    """Whether ground showed, from each probe to the next."""

    def extended(self, clip: Clip, last: int, progress: Progress) -> "Probes":
        """With probes as far as frame `last`."""
        first = self.frames[-1]
        if last <= first:
            return self

        def pictures(reader: Clip) -> Iterator[tuple[int, Frame | None, float]]:
            for index in [*range(first, last, PROBING.stride), last]:
                progress(index, last)
                yield index, reader.view_if_whole(index), 1.0

        longer = Probes(list(self.frames), list(self.cameras), list(self.is_measured))
        with clip.reader() as reader:
            for probe in register(pictures(reader)):
                if probe.number > first and probe.image is not None:
                    longer.frames.append(probe.number)
                    longer.cameras.append(probe.camera @ self.cameras[-1])
                    longer.is_measured.append(probe.is_measured)
        return longer

    def interpolated(self, intervals: Floats) -> Floats:
        """A 3×3 map for each frame, from the frames' capture intervals. After the last probe it stands."""
        entries = np.reshape(self.cameras, (-1, 9)).T
        columns = [np.interp(intervals, intervals[self.frames], entry) for entry in entries]
        return np.column_stack(columns).reshape(-1, 3, 3)

    def corrected(self, moves: Floats, expected: Floats, first: int, *, is_own: bool) -> Floats:
        """The runs' moves from frame `first` on, made to add up to those `expected` from probe to probe.

        Where the runs have none, the expected ones stand in. A target's own run has followed the ground
        round it, which on a hill or among towers is truer than the probes. So it is left as it is, unless
        it has strayed, as onto a wake.
        """
        misses = np.nan_to_num(expected - moves)
        moves = expected - misses
        stretch = np.searchsorted(self.frames, np.arange(first, first + len(moves)))
        is_checked = np.array([False, *self.is_measured, False])
        sums = np.column_stack([np.bincount(stretch, axis, len(is_checked)) for axis in misses.T])
        sums[~is_checked] = 0
        strays = [np.convolve(axis, np.ones(PROBING.astray_probes)) for axis in sums.T]
        if is_own and np.abs(strays).max() <= PROBING.astray:
            return moves
        return moves + sums[stretch] / np.bincount(stretch)[stretch, None]


def moves_of(tracks: Iterable[Track], frames: int) -> Floats:
    """The mean of the moves that the tracks' runs measured on each frame; NaN where none did."""
    sums = np.zeros((frames, 2))
    counts = np.zeros(frames)
    for run in (run for track in tracks for run in track.runs.values() if run.method.settings.camera_motion):
        steps = run.steps[:: 1 if run.steps["frame"][-1] >= run.steps["frame"][0] else -1]
        sums[steps["frame"][1:]] += np.diff(steps["offset"], axis=0)
        counts[steps["frame"][1:]] += 1
    return sums / np.where(counts, counts, np.nan)[:, None]


def moves_under(cameras: Floats, places: Floats) -> Floats:
    """The moves that cameras give at a place on each of their frames. The first is none."""
    on_ground = _mapped(np.linalg.inv(cameras[:-1]), places[:-1])
    return np.vstack([np.zeros(2), _mapped(cameras[1:], on_ground) - places[:-1]])


def ground_path(cameras: Floats, places: Floats, moves: Floats) -> Floats:
    """A target's places on consecutive frames, in the pixels of frame 0, given the moves under it."""
    to_ground = np.linalg.inv(cameras)
    own_steps = np.diff(places, axis=0) - moves[1:]
    steps = np.einsum("nij,nj->ni", to_ground[1:, :2, :2], own_steps)
    return np.vstack([_mapped(to_ground[:1], places[:1]), steps]).cumsum(axis=0)


def _mapped(maps: Floats, places: Floats) -> Floats:
    return np.asarray(np.einsum("nij,nj->ni", maps[:, :2, :2], places) + maps[:, :2, 2])
