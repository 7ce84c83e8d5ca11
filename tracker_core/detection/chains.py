"""Blobs that keep a steady pace from one probed frame to the next. Glint and waves do not."""

from dataclasses import dataclass, field

import numpy as np
from scipy.spatial import KDTree

from tracker_core.geometry import Floats
from tracker_core.scene.registration import flow_at

_REACH, _REACH_IN_SIZES = 14.0, 2.0
"""How far a blob is looked for before its pace is known."""
_GATE, _GATE_IN_SIZES, _GATE_IN_STEPS = 1.6, 0.2, 0.15
_FIRST_CHOICES = 3
_MOST_MISSES = 1
LINKS = 5
"""So many make a chain."""


@dataclass(eq=False)
class Chain:
    frames: list[int] = field(default_factory=list)
    blobs: list[np.void] = field(default_factory=list)
    places: list[Floats] = field(default_factory=list)
    """On the ground, as it lies in the last probed frame."""
    misses: int = 0

    @property
    def velocity(self) -> Floats:
        """Pixels a frame."""
        back = -min(len(self.frames), LINKS)
        return (self.places[-1] - self.places[back]) / (self.frames[-1] - self.frames[back])

    @property
    def strength(self) -> float:
        return float(np.median([blob["strength"] for blob in self.blobs[-LINKS:]]))

    def plus(self, frame: int, blob: np.void) -> "Chain":
        kept = slice(1 - LINKS, None)
        return Chain(
            [*self.frames[kept], frame], [*self.blobs[kept], blob], [*self.places[kept], blob["place"]]
        )


class Chains:
    def __init__(self) -> None:
        self._open: list[Chain] = []

    def advance(self, frame: int, blobs: np.ndarray, flow: Floats, size: tuple[int, ...]) -> list[Chain]:
        """The chains that reach this frame. `flow` is the ground's since the last one."""
        tree = KDTree(blobs["place"])
        offers = []
        for chain in self._open:
            shift = flow_at(flow, chain.places[-1], size)
            chain.places = [place + shift for place in chain.places]
            offers += [(-len(chain.frames), *offer, chain) for offer in _offers(chain, frame, blobs, tree)]
        taken, extended, grown = set(), set(), []
        for _, _, number, chain in sorted(offers, key=lambda offer: offer[:2]):
            # A lone blob may pair with several. The next frame shows which pair is real.
            is_lone = len(chain.frames) == 1
            if number not in taken and (is_lone or chain not in extended):
                grown.append(chain.plus(frame, blobs[number]))
                extended.add(chain)
                taken |= set() if is_lone else {number}
        waiting = [
            c for c in self._open if c not in extended and len(c.frames) > 2 and c.misses < _MOST_MISSES
        ]
        for chain in waiting:
            chain.misses += 1
        lone = [Chain().plus(frame, blob) for number, blob in enumerate(blobs) if number not in taken]
        self._open = grown + waiting + lone
        return [chain for chain in grown if len(chain.frames) == LINKS]


def _offers(chain: Chain, frame: int, blobs: np.ndarray, tree: KDTree) -> list[tuple[float, int]]:
    last = chain.blobs[-1]
    size = float(last["size"].max())
    if len(chain.frames) == 1:
        expected, reach = chain.places[-1], max(_REACH, _REACH_IN_SIZES * size)
    else:
        step = chain.velocity * (frame - chain.frames[-1])
        expected = chain.places[-1] + step
        reach = _GATE + _GATE_IN_SIZES * size + _GATE_IN_STEPS * float(np.hypot(*step))
    distances, numbers = tree.query(expected, _FIRST_CHOICES, distance_upper_bound=reach)
    return [
        (distance, number)
        for distance, number in zip(distances.tolist(), numbers.tolist(), strict=True)
        if number < len(blobs) and blobs["sign"][number] == last["sign"]
    ]
