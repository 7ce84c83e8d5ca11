"""The objects near a target that are not the target, whether or not anyone has boxed them.

A look-alike matches well on every frame, so a hypothesis that took it would soon beat one in which the target
is hidden. Once the look-alike is followed as a rival, its measurements are explained already, and taking them
gains nothing. This is a small multi-Bernoulli filter: each rival has a probability that it exists.
"""

import numpy as np

from tracker_core.geometry import Floats
from tracker_core.ground.affine import Affine, map_points
from tracker_core.tracking.search.parameters import SEARCH

_PLACE, _VELOCITY = slice(0, 2), slice(2, 4)
_PLACE_VARIANCE, _COVARIANCE, _VELOCITY_VARIANCE, _EXISTENCE, _NUMBER = range(4, 9)
_LEAST_EXISTENCE = 0.05


class Rivals:
    """Each frame: `predict`, `look`, `explained`, then `update`. Uncertainties are circles."""

    def __init__(self) -> None:
        self._table = np.empty((0, 9))
        self._claims = np.empty((0, 0))
        self._is_known = np.empty(0, bool)
        self._next_number = 1
        self._was_whole = True
        self._birth_density = 0.0
        self._crops = 0
        self._movers = 0.0
        self.numbers = np.empty(0, int)
        """For each of the latest measurements, that of the rival that it fits best, or a new one."""

    @property
    def traffic(self) -> float:
        """Other movers in a search crop, lately. On an empty road, what leaves a cover is the target."""
        return min(max(self._movers, SEARCH.traffic[0]), SEARCH.traffic[1])

    def look(self, *, is_whole: bool) -> None:
        """Note whether this frame has a whole search crop. What shows when the search first widens was most
        likely there all along."""
        is_first_look = is_whole and not self._was_whole
        self._birth_density = SEARCH.rival_density if is_first_look else SEARCH.rival_births * self.traffic
        self._was_whole = is_whole

    def count(self, movers: float) -> None:
        """Note how many other movers a whole search crop held."""
        self._crops += 1
        self._movers += (movers - self._movers) * max(1 / self._crops, SEARCH.traffic_rate)

    def predict(self, camera_step: Affine, time: float) -> None:
        table = self._table
        if not len(table):
            return
        table[:, _PLACE] = map_points(camera_step, table[:, _PLACE] + time * table[:, _VELOCITY])
        constant, share = SEARCH.rival_acceleration
        noise = (constant + share * np.hypot(*table[:, _VELOCITY].T)) ** 2 * time
        table[:, _PLACE_VARIANCE] += time * (
            2 * table[:, _COVARIANCE] + time * (table[:, _VELOCITY_VARIANCE] + noise / 3)
        )
        table[:, _COVARIANCE] += time * (table[:, _VELOCITY_VARIANCE] + noise / 2)
        table[:, _VELOCITY_VARIANCE] += noise

    def explained(
        self, places: Floats, variances: Floats, odds: Floats, own_odds: Floats, held: np.ndarray
    ) -> Floats:
        """For each hypothesis and measurement, the likelihood that it is clutter or another object, over that
        of clutter alone. `odds` are those of being an object, in square pixels. `held` is the number of the
        object that each hypothesis took last, and on that rival `own_odds` apply instead."""
        table = self._table
        self.numbers = self._next_number + np.arange(len(places))
        self._next_number += len(places)
        unknown = 1 + self._birth_density * odds
        if not len(table):
            self._claims = np.empty((0, len(places)))
            return unknown[None]
        spreads = table[:, _PLACE_VARIANCE, None] + variances
        squares = np.square(places - table[:, None, _PLACE]).sum(axis=2)
        detection = SEARCH.rival_detection * table[:, _EXISTENCE, None]
        fits = detection * odds * np.exp(-squares / (2 * spreads)) / (2 * np.pi * spreads)
        # A rival needs only one measurement, so its claim on each is weighed against its other choices.
        elsewhere = fits.sum(axis=1, keepdims=True) - fits
        self._claims = fits / (1 - detection + elsewhere)
        self._is_known = self._claims.max(axis=0) > unknown - 1
        self.numbers[self._is_known] = table[self._claims.argmax(axis=0), _NUMBER][self._is_known]
        # A hypothesis that is on a rival has paid for taking it, and now says that the two are one.
        is_same = held[:, None] == table[:, _NUMBER]
        return unknown + ~is_same @ self._claims + is_same @ (fits / (1 + elsewhere)) * (own_odds / odds)

    def update(self, places: Floats, variances: Floats, odds: Floats, free: Floats, speed: float) -> None:
        """`free` is the probability that each measurement is not the target. A new rival's velocity is
        unknown, with a deviation of `speed`."""
        if not len(self._table) and free.max(initial=0) < _LEAST_EXISTENCE:
            return
        births = self._birth_density * odds
        totals = 1 + births + self._claims.sum(axis=0)
        measured = np.zeros((len(places), 9))
        measured[:, _PLACE] = places
        measured[:, _PLACE_VARIANCE] = variances
        measured[:, _VELOCITY_VARIANCE] = speed**2
        if self._claims.size:
            corrected = _corrected(self._table[self._claims.argmax(axis=0)], places, variances)
            measured[self._is_known] = corrected[self._is_known]
        measured[:, _EXISTENCE] = free * (1 - 1 / totals)
        measured[:, _NUMBER] = self.numbers
        found = (self._claims * (free / totals)).sum(axis=1)
        self._table[:, _EXISTENCE] *= SEARCH.rival_survival * np.maximum(1 - found, 0)
        table = np.concatenate([measured, self._table])
        table = table[table[:, _EXISTENCE] > _LEAST_EXISTENCE]
        self._table = table[np.argsort(-table[:, _EXISTENCE])[: SEARCH.most_rivals]]


def _corrected(table: Floats, places: Floats, variances: Floats) -> Floats:
    spreads = table[:, _PLACE_VARIANCE] + variances
    misses = (places - table[:, _PLACE]) / spreads[:, None]
    table[:, _PLACE] += table[:, _PLACE_VARIANCE, None] * misses
    table[:, _VELOCITY] += table[:, _COVARIANCE, None] * misses
    table[:, _VELOCITY_VARIANCE] -= table[:, _COVARIANCE] ** 2 / spreads
    table[:, [_PLACE_VARIANCE, _COVARIANCE]] *= (variances / spreads)[:, None]
    return table
