"""The kinds of generated scene."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from numpy.random import Generator

from benchmarks.robustness.scenes.airfield import airfield
from benchmarks.robustness.scenes.camera import Pointing
from benchmarks.robustness.scenes.shipping import harbour, open_water
from benchmarks.robustness.scenes.traffic import Traffic
from benchmarks.robustness.scenes.world import World


@dataclass(frozen=True)
class Kind:
    lay_out: Callable[[Generator, World], None]
    targets: int = 8
    """The most movers that are boxed."""
    water: tuple[float, float] = (0, 0.03)
    """The least and greatest share of the ground that is water."""
    cloud: bool = False
    pointing: Pointing = "steady"
    steps: tuple[int, ...] = ()
    """Ticks from one frame to the next, if the kind has capture rates of its own."""
    looseness: float = 0
    """Pixels by which each edge of a first box lies too far out."""


_DENSE = Traffic(roads=1, lanes=(3, 4), spacing=(22, 50), speed=(0.6, 1.4))
_MOTORWAY = replace(_DENSE, spacing=(35, 70), speed=(1.3, 2), faint=0.3, flyover=True)

KINDS = {
    "sparse": Kind(Traffic()),
    "dense": Kind(_DENSE, targets=20),
    "motorway": Kind(_MOTORWAY, targets=20, steps=(5, 8), looseness=2),
    "faint": Kind(Traffic(faint=0.55, dark=0.45)),
    "queue": Kind(
        Traffic(roads=1, lanes=(2, 3), spacing=(14, 24), speed=(0.4, 0.9), signal=True), targets=12
    ),
    "stops": Kind(Traffic(halting=0.6, speed=(0.25, 0.7))),
    "junction": Kind(Traffic(junction=True, lanes=(1, 1), spacing=(50, 100), speed=(0.4, 0.9))),
    "covers": Kind(Traffic(covers=3, faint=0.3, spacing=(50, 110), speed=(0.5, 1.2))),
    "flyover": Kind(replace(_DENSE, flyover=True, covers=1), targets=16),
    "cloud": Kind(Traffic(spacing=(50, 110)), cloud=True),
    "parallax": Kind(Traffic(towers=55, halting=0.2)),
    "shake": Kind(Traffic(), pointing="shaking"),
    "turning-view": Kind(Traffic(speed=(0.5, 1.2)), pointing="turning"),
    "harbour": Kind(harbour, water=(0.45, 0.85)),
    "open-water": Kind(open_water, water=(0.999, 1)),
    "aircraft": Kind(airfield),
}
