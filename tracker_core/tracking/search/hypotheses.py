"""A beam of hypotheses, each a whole path of the target with its own motion filters and score."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from tracker_core.geometry import Box, Floats, Point
from tracker_core.ground.affine import Affine
from tracker_core.tracking.results import CLAIM_DELAY
from tracker_core.tracking.search.motion import Filters, Interval
from tracker_core.tracking.search.parameters import SEARCH, sized

PLACE, VELOCITY, SIZE = slice(0, 2), slice(2, 4), slice(4, 6)
SCORE, VISIBILITY, FIRMNESS = range(6, 9)
"""The columns of a path. The score is the network's."""
NO_MEASUREMENT = -1
_NO_INFORMATION = 1e12
"""The variance of the measurement that a hidden target gets."""


class Visibility(IntEnum):
    SEEN = 0
    HIDDEN = 1
    LOST = 2
    """Hidden, and too uncertain for a box."""
    OUTSIDE = 3


class Evidence(NamedTuple):
    """A frame's measurements."""

    places: Floats
    variances: Floats
    log_odds: Floats
    """That it is the target and not clutter, before its place is counted: the logarithm of square pixels."""
    explained: Floats
    """By hypothesis and measurement: the likelihood that it is clutter or another object, over clutter's."""
    objects: np.ndarray
    """The number of the rival that each would be, if it were not the target."""
    scores: Floats
    area: float
    """Square pixels, to which the odds refer."""
    object_odds: Floats
    """That it is an object of any kind, in square pixels."""
    is_mover: np.ndarray


class Hypotheses:
    """The best comes first."""

    def __init__(self, box: Box, most: int) -> None:
        self._most = most
        self.filters = Filters.at(box.centre, box.extent)
        self.log_weights = np.zeros(1)
        self.paths = np.array([[[*box.centre, 0, 0, box.w, box.h, 1, Visibility.SEEN, 0]]], float)
        """(hypotheses, frames, columns), over the frames that are still open to revision."""
        self.misses = np.zeros(1, int)
        """Frames since each was last seen."""
        self.taken = np.full(1, NO_MEASUREMENT)
        """The measurement that each took on the latest frame."""
        self.held = np.zeros(1, int)
        """The object, as the rivals are numbered, that each took last."""
        self.states = self.filters.states()

    @property
    def probabilities(self) -> Floats:
        weights = np.exp(self.log_weights)
        return weights / weights.sum()

    def predict(self, camera_step: Affine, interval: Interval, extent: float) -> None:
        self.filters = self.filters.predicted(camera_step, interval, extent, self.misses == 0)
        self.states = self.filters.states()

    def forget_motion(self, extent: float) -> None:
        """Keep only the best hypothesis's place, as a tracker without a Kalman filter does."""
        self._keep([0])
        self.filters = Filters.at(self.place(0), extent)

    def close_if_left(self, frame: Box) -> bool:
        """Whether the target has left the picture. If so no other hypothesis is kept, since in time any would
        find a look-alike. It is looked for again only if its prediction returns, as when the camera does."""
        x, y = self.place(0)
        has_left = self.misses[0] >= SEARCH.leaving_frames and not (0 <= x <= frame.w and 0 <= y <= frame.h)
        if has_left and len(self.misses) > 1:
            self._keep([0])
        return bool(has_left)

    def place(self, row: int) -> Point:
        x, y = self.states[row, PLACE].tolist()
        return x, y

    def penalise(self, costs: Floats) -> None:
        self.log_weights = self.log_weights - costs
        self._keep(np.argsort(-self.log_weights, kind="stable"))

    def branch(self, evidence: Evidence, box: Box, frame: Box, miss_score: float) -> Floats:
        """Extend each hypothesis by each measurement and by none, and keep the best. `box` gives the target's
        size. Returns the probability that each measurement is the target."""
        count = len(evidence.places)
        densities = self.filters.densities(evidence.places, evidence.variances)
        is_hidden = self.misses > 0
        margins = np.minimum(self.states[:, PLACE], frame[2:] - self.states[:, PLACE])
        is_outside = margins.min(axis=1) < 0
        speeds = self.filters.speeds()
        fits = densities.sum(axis=1)
        # Clutter that is part of the ground comes again on every frame, where a standing target would be.
        # With no difference from the ground to go by, so may a cloud or a wake, at any speed.
        is_small = box.extent <= SEARCH.largest_for_ground
        standing = np.exp(-np.square(speeds / SEARCH.standing_speed)) if is_small else np.ones(len(speeds))
        repeating = SEARCH.repeating_clutter * evidence.area * standing
        # A cover is so many pixels long, so a faster target is out of it sooner.
        leaving = SEARCH.emerging_rate[0] + SEARCH.emerging_rate[1] * speeds
        gains = np.empty((len(is_hidden), count + 1))
        gains[:, :count] = np.log(fits / (evidence.explained + repeating[:, None] * fits)) + evidence.log_odds
        gains[:, :count] += (is_hidden * np.log(-np.expm1(-leaving)))[:, None]
        gains[:, count] = np.where(is_outside, 0, np.where(is_hidden, -leaving, -SEARCH.hiding_cost))
        scores = (gains + self.log_weights[:, None]).ravel()
        order = np.argsort(-scores, kind="stable")[: 2 * self._most]
        order = order[scores[order] > scores[order[0]] - SEARCH.pruning]
        parents, choices = np.divmod(order, count + 1)
        is_seen = choices < count

        weights = np.concatenate([densities, self.filters.weights[..., None]], axis=2)[parents, :, choices]
        places = np.concatenate([evidence.places, [box.centre]])[choices]
        variances = np.concatenate([evidence.variances, [_NO_INFORMATION]])[choices]
        self.filters = self.filters.rows(parents).corrected(places, variances, weights)
        self.states = self.filters.states()
        self.log_weights = scores[order] - scores[order[0]]
        self.misses = np.where(is_seen, 0, self.misses[parents] + 1)
        self.taken = np.where(is_seen, choices, NO_MEASUREMENT)
        self.held = np.where(is_seen, np.append(evidence.objects, 0)[choices], self.held[parents])
        taken = np.bincount(choices, self.probabilities, count + 1)[:count].astype(float)

        latest = np.empty((len(order), 1, self.paths.shape[2]))
        latest[:, 0, PLACE] = np.where(is_seen[:, None], places, self.states[:, PLACE])
        latest[:, 0, VELOCITY] = self.states[:, VELOCITY]
        latest[:, 0, SIZE] = box.w, box.h
        latest[:, 0, SCORE] = np.concatenate([evidence.scores, [miss_score]])[choices]
        unseen = np.where(is_outside[parents], Visibility.OUTSIDE.value, Visibility.HIDDEN.value)
        latest[:, 0, VISIBILITY] = np.where(is_seen, Visibility.SEEN.value, unseen)
        latest[:, 0, FIRMNESS] = (
            SEARCH.firmness_memory * self.paths[parents, -1, FIRMNESS] + gains.flat[order]
        )
        self.paths = np.concatenate([self.paths[parents], latest], axis=1)
        self._merge(sized(SEARCH.resolution, box.extent) / 2)
        return taken

    @property
    def is_decided(self) -> bool:
        """Whether one hypothesis leads by far, and no earlier frame is in question."""
        is_alone = len(self.log_weights) == 1 or self.log_weights[1] < -SEARCH.cruising_lead
        return bool(is_alone) and self.paths.shape[1] <= CLAIM_DELAY + SEARCH.cruising_frames

    def extend_best(self, box: Box, score: float) -> None:
        """Drop all but the best, and add a sighting to its path but not to its filters."""
        if len(self.log_weights) > 1:
            self._keep([0])
        self.repeat()
        self.paths[0, -1, PLACE] = box.centre
        self.paths[0, -1, SIZE.start : VISIBILITY] = box.w, box.h, score

    def correct_best(self, place: Point, variance: float) -> None:
        """Give the filters the last of those sightings."""
        places, variances = np.array([place]), np.array([variance])
        self.filters = self.filters.corrected(
            places, variances, self.filters.densities(places, variances)[..., 0]
        )

    def repeat(self) -> None:
        """Extend every path over a frame that shows nothing new."""
        self.paths = np.concatenate([self.paths, self.paths[:, -1:]], axis=1)

    def coast(self) -> None:
        """Extend every path by its prediction, over a frame that cannot be read. That is no miss."""
        self.repeat()
        self.paths[:, -1, :4] = self.states
        self.paths[:, -1, SCORE] = 0
        self.paths[:, -1, VISIBILITY] = self.paths[:, -1, VISIBILITY].clip(Visibility.HIDDEN.value)

    def _merge(self, resolution: float) -> None:
        """Hypotheses with the same future become the best of them, with the sum of their probabilities."""
        states = [(complex(x, y), complex(vx, vy)) for x, y, vx, vy in self.states.tolist()]
        taken = self.taken.tolist()
        weights = np.exp(self.log_weights).tolist()
        kept: list[int] = []
        for row, (place, velocity) in enumerate(states):
            tolerance = sized(SEARCH.same_velocity, abs(velocity))
            for other in kept:
                is_near = abs(place - states[other][0]) < resolution
                if is_near and taken[row] == taken[other] and abs(velocity - states[other][1]) < tolerance:
                    weights[other] += weights[row]
                    break
            else:
                kept.append(row)
        self.log_weights = np.log(weights)
        kept.sort(key=lambda row: -weights[row])
        self._keep(kept[: self._most])

    def _keep(self, rows: Sequence[int] | np.ndarray) -> None:
        rows = np.asarray(rows)
        self.filters = self.filters.rows(rows)
        self.log_weights = self.log_weights[rows] - self.log_weights[rows[0]]
        self.paths = self.paths[rows]
        self.misses = self.misses[rows]
        self.taken = self.taken[rows]
        self.held = self.held[rows]
        self.states = self.states[rows]
