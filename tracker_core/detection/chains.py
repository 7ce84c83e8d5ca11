"""Blobs that keep a steady pace from one probed frame to the next. Glint and waves do not."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from tracker_core.detection.changes import BLOB
from tracker_core.geometry import Floats
from tracker_core.scene.registration import flow_at

_REACH, _REACH_IN_SIZES = 14.0, 2.0
"""How far a blob is looked for before its pace is known."""
_GATE, _GATE_IN_SIZES, _GATE_IN_STEPS = 1.6, 0.2, 0.15
_FIRST_CHOICES = 3
_MOST_MISSES = 1
LINKS = 5
"""So many make a chain."""
_OPEN = np.dtype(
    [
        ("frames", int, LINKS),
        ("blobs", BLOB, LINKS),
        ("places", "f4", (LINKS, 2)),
        ("links", int),
        ("misses", int),
    ]
)
"""A chain's newest links come last. Its places are on the ground, as it lies in the last probed frame."""


class Chain(NamedTuple):
    frames: np.ndarray
    blobs: np.ndarray
    places: Floats

    @property
    def velocity(self) -> Floats:
        """Pixels a frame."""
        return (self.places[-1] - self.places[0]) / (self.frames[-1] - self.frames[0])

    @property
    def strength(self) -> float:
        return float(np.median(self.blobs["strength"]))


class Chains:
    """Thousands are open at a time, so they are rows of one table."""

    def __init__(self) -> None:
        self._open = np.empty(0, _OPEN)

    def advance(self, frame: int, blobs: np.ndarray, flow: Floats, size: tuple[int, ...]) -> list[Chain]:
        """The chains that reach this frame. `flow` is the ground's since the last one."""
        chains = self._open
        chains["places"] += flow_at(flow, chains["places"][:, -1], size)[:, None]
        rows, numbers = _offers(chains, frame, blobs)
        is_lone = chains["links"][rows] == 1
        is_taken, is_extended = np.zeros(len(blobs), bool), np.zeros(len(chains), bool)
        accepted = np.zeros(len(rows), bool)
        for offer in np.flatnonzero(~is_lone).tolist():
            if not (is_taken[numbers[offer]] or is_extended[rows[offer]]):
                accepted[offer] = is_taken[numbers[offer]] = is_extended[rows[offer]] = True
        # A lone blob may pair with several. The next frame shows which pair is real.
        accepted |= is_lone & ~is_taken[numbers]
        grown = _plus(chains[rows[accepted]], frame, blobs[numbers[accepted]])
        waiting = chains[~is_extended & (chains["links"] > 2) & (chains["misses"] < _MOST_MISSES)]
        waiting["misses"] += 1
        lone = _plus(np.zeros(np.count_nonzero(~is_taken), _OPEN), frame, blobs[~is_taken])
        self._open = np.concatenate([grown, waiting, lone])
        whole = grown[grown["links"] == LINKS]
        return list(map(Chain, whole["frames"], whole["blobs"], whole["places"]))


def _plus(chains: np.ndarray, frame: int, blobs: np.ndarray) -> np.ndarray:
    for name, newest in (("frames", frame), ("blobs", blobs), ("places", blobs["place"])):
        chains[name] = np.roll(chains[name], -1, axis=1)
        chains[name][:, -1] = newest
    chains["links"], chains["misses"] = (chains["links"] + 1).clip(max=LINKS), 0
    return chains


def _offers(chains: np.ndarray, frame: int, blobs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each chain with the blobs that could be its next: the longest chains first, then the nearest blobs."""
    if not (len(chains) and len(blobs)):
        return np.empty(0, int), np.empty(0, int)
    frames, places, last = chains["frames"], chains["places"], chains["blobs"][:, -1]
    oldest, size = (np.arange(len(chains)), -chains["links"]), last["size"].max(axis=1)
    share = (frame - frames[:, -1]) / (frames[:, -1] - frames[oldest]).clip(1)
    steps = (places[:, -1] - places[oldest]) * share[:, None]
    gates = _GATE + _GATE_IN_SIZES * size + _GATE_IN_STEPS * np.hypot(*steps.T)
    reach = np.where(chains["links"] == 1, np.maximum(_REACH, _REACH_IN_SIZES * size), gates)
    distances, nearest = KDTree(blobs["place"]).query(places[:, -1] + steps, _FIRST_CHOICES)
    nearest = nearest.clip(max=len(blobs) - 1)
    rows, choices = np.nonzero(
        (distances < reach[:, None]) & (blobs["sign"][nearest] == last["sign"][:, None])
    )
    order = np.lexsort((distances[rows, choices], -chains["links"][rows]))
    return rows[order], nearest[rows, choices][order]
