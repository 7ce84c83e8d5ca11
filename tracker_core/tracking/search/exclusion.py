"""Two tracks cannot take one object: the one that holds it less firmly pays for it."""

from collections.abc import Mapping

import numpy as np

from tracker_core.geometry import Floats
from tracker_core.tracking.results import Claim
from tracker_core.tracking.search.hypotheses import FIRMNESS, PLACE, VISIBILITY, Visibility
from tracker_core.tracking.search.parameters import SEARCH


class Claims:
    """What all the targets held on one frame."""

    def __init__(self, frame: int, claims: Mapping[int, Claim]) -> None:
        self.frame = frame
        self.owners = list(claims)
        self.claims = list(claims.values())
        self.places = np.array([claim.place for claim in self.claims]).reshape(-1, 2)


class Exclusion:
    """One target's side of it. A track that was begun on another's object is meant to follow the same one, so
    those two are never opposed."""

    def __init__(self, number: int, first_frame: int) -> None:
        self._allies = {number}
        self._first_frame = first_frame

    def costs(self, claims: Claims, then: Floats, resolution: float) -> Floats | None:
        """For each hypothesis, given its path's row on the claims' frame. None if there is no conflict."""
        distances = np.abs(then[:, None, PLACE] - claims.places).max(axis=2)
        costs = None
        for column in np.flatnonzero(distances.min(axis=0) < 2 * resolution).tolist():
            claim, owner = claims.claims[column], claims.owners[column]
            if (claim.is_first or claims.frame == self._first_frame) and distances[
                0, column
            ] < 2 * resolution:
                self._allies.add(owner)
            if owner in self._allies:
                continue
            is_on_it = (distances[:, column] < resolution) & (then[:, VISIBILITY] == Visibility.SEEN.value)
            cost = (
                SEARCH.exclusion_cost * claim.probability * (is_on_it & (then[:, FIRMNESS] < claim.firmness))
            )
            costs = cost if costs is None else np.maximum(costs, cost)
        return costs
