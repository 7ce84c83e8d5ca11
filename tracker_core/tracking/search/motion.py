"""The motion model: for each hypothesis, interacting constant-velocity Kalman filters (an IMM).

The modes differ in how hard the target accelerates, so their probabilities settle on the clip's own pace,
and shift when the target brakes, turns or takes off. A last mode stands for dropped frames. The state is x, y
and the velocity over the ground, all in the pixels of the current frame.
"""

from typing import NamedTuple

import numpy as np

from tracker_core.geometry import Floats, Point
from tracker_core.ground.affine import Affine
from tracker_core.tracking.search.parameters import SEARCH, sized

_EYE = np.eye(2)
_TINY = 1e-30


def _transitions() -> Floats:
    """The probability of going from each mode (row) to each other: while hidden, and while seen."""
    count = len(SEARCH.first_modes)
    hidden = np.eye(count + 1)
    hidden[count] = *SEARCH.first_modes, 0
    seen = hidden.copy()
    for start, end in np.ndindex(count, count):
        if start != end:
            seen[start, end] = (SEARCH.mode_up if end > start else SEARCH.mode_down) ** abs(end - start)
    seen[:count, count] = SEARCH.drop_probability
    seen[range(count), range(count)] += 1 - seen[:count].sum(axis=1)
    return np.array([hidden, seen])


_TRANSITIONS = _transitions()
_ACCELERATIONS = np.array([*SEARCH.mode_accelerations, SEARCH.mode_accelerations[0]])
_SPEED_SHARES = np.array([*SEARCH.mode_speed_shares, SEARCH.mode_speed_shares[0]])
_IS_DROP = np.arange(len(_ACCELERATIONS)) == len(SEARCH.first_modes)


class Interval(NamedTuple):
    """The time since the last frame, in capture intervals."""

    mean: float = 1.0
    variance: float = 0.0


class Filters(NamedTuple):
    """The first axis is the hypothesis, and the second the mode."""

    weights: Floats
    means: Floats
    covariances: Floats

    @classmethod
    def at(cls, place: Point, extent: float) -> "Filters":
        """One hypothesis, whose velocity is unknown."""
        jitter = sized(SEARCH.jitter, extent)
        speeds = [*SEARCH.first_speeds, SEARCH.first_speeds[0]]
        covariances = [np.diag(np.square([jitter, jitter, speed, speed])) for speed in speeds]
        means = [[*place, 0.0, 0.0]] * len(speeds)
        return cls(np.array([[*SEARCH.first_modes, 0]]), np.array([means]), np.array([covariances]))

    def states(self) -> Floats:
        """Each hypothesis's mean over its modes."""
        return (self.weights[:, None] @ self.means)[:, 0]

    def speeds(self) -> Floats:
        """Each hypothesis's root mean square speed, which is not 0 while its velocity is unknown."""
        squares = (
            np.square(self.means[..., 2:]).sum(axis=2)
            + self.covariances[..., 2, 2]
            + self.covariances[..., 3, 3]
        )
        return (self.weights * np.sqrt(squares)).sum(axis=1)

    def covariance(self, row: int, jitter: float) -> tuple[float, float, float]:
        """Of one hypothesis's next measurement: xx, xy and yy. Each mode counts by its share of the density's
        peak, so that an unlikely, wide one does not swamp the rest."""
        places = self.covariances[row, :, :2, :2] + jitter**2 * _EYE
        shares = self.weights[row] / np.sqrt(places[:, 0, 0] + places[:, 1, 1])
        xx, xy, _, yy = (shares @ places.reshape(-1, 4) / shares.sum()).tolist()
        return xx, xy, yy

    def rows(self, chosen: np.ndarray | list[int]) -> "Filters":
        return Filters(self.weights[chosen], self.means[chosen], self.covariances[chosen])

    def predicted(
        self, camera_step: Affine, interval: Interval, extent: float, is_seen: np.ndarray
    ) -> "Filters":
        """On the next frame. A hidden target keeps its mode, since nothing would tell of a change."""
        weights, means, covariances = self._mixed(_TRANSITIONS[is_seen.astype(int)])
        times = interval.mean + _IS_DROP * (SEARCH.dropped_frames[0] - 1)
        time_variances = interval.variance + _IS_DROP * SEARCH.dropped_frames[1] ** 2
        linear = camera_step[:2, :2]
        moves = np.zeros((len(times), 4, 4))
        moves[:, :2, :2] = moves[:, 2:, 2:] = linear
        moves[:, :2, 2:] = times[:, None, None] * linear
        means = (moves @ means[..., None])[..., 0]
        means[..., :2] += camera_step[:2, 2]
        covariances = moves @ covariances @ moves.swapaxes(1, 2)

        along = means[..., 2:, None] * means[..., None, 2:]
        squared_speeds = along[..., 0, 0] + along[..., 1, 1]
        deviations = _ACCELERATIONS * sized(SEARCH.acceleration, extent) + _SPEED_SHARES * squared_speeds**0.5
        lean = (1 - SEARCH.swerve**2) / (squared_speeds + 0.01)
        noise = (SEARCH.swerve**2 * _EYE + lean[..., None, None] * along) * (deviations**2)[..., None, None]
        times = times[:, None, None]
        noise *= times
        covariances[..., 2:, 2:] += noise
        noise *= times / 2
        covariances[..., :2, 2:] += noise
        covariances[..., 2:, :2] += noise
        covariances[..., :2, :2] += noise * (times * 2 / 3) + time_variances[:, None, None] * along
        return Filters(weights, means, covariances)

    def densities(self, places: Floats, variances: Floats) -> Floats:
        """A square pixel, times the mode's probability: (hypotheses, modes, measurements)."""
        xx = self.covariances[..., 0, 0, None] + variances
        yy = self.covariances[..., 1, 1, None] + variances
        xy = self.covariances[..., 0, 1, None]
        dx = places[:, 0] - self.means[..., 0, None]
        dy = places[:, 1] - self.means[..., 1, None]
        determinants = xx * yy - xy * xy
        squared_distances = (yy * dx * dx - 2 * xy * dx * dy + xx * dy * dy) / determinants
        tails = (1 + squared_distances / SEARCH.tail) ** (-SEARCH.tail / 2 - 1)
        return self.weights[..., None] / (2 * np.pi) * tails / np.sqrt(determinants) + _TINY

    def corrected(self, places: Floats, variances: Floats, weights: Floats) -> "Filters":
        """By one measurement for each hypothesis, with the modes' new weights. One of a huge variance changes
        nothing."""
        innovation = self.covariances[..., :2, :2] + variances[:, None, None, None] * _EYE
        determinants = innovation[..., 0, 0] * innovation[..., 1, 1] - innovation[..., 0, 1] ** 2
        inverses = innovation[..., ::-1, ::-1] * (2 * _EYE - 1) / determinants[..., None, None]
        gains = self.covariances[..., :2] @ inverses
        misses = places[:, None] - self.means[..., :2]
        means = self.means + (gains @ misses[..., None])[..., 0]
        covariances = self.covariances - gains @ self.covariances[..., :2, :]
        covariances = (covariances + covariances.swapaxes(2, 3)) / 2
        return Filters(weights / weights.sum(axis=1, keepdims=True), means, covariances)

    def _mixed(self, transitions: Floats) -> "Filters":
        shares = (self.weights[..., None] * transitions).swapaxes(1, 2) + _TINY
        weights = shares.sum(axis=2)
        shares /= weights[..., None]
        means = shares @ self.means
        moments = self.covariances + self.means[..., None] * self.means[..., None, :]
        mixed = (shares @ moments.reshape(*weights.shape, 16)).reshape(moments.shape)
        return Filters(weights, means, mixed - means[..., None] * means[..., None, :])
