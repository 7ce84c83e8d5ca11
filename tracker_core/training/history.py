"""What a run has done so far."""

from dataclasses import dataclass, field

import numpy as np

from tracker_core.geometry import Floats

_POINTS = 200


@dataclass
class History:
    losses: list[float] = field(default_factory=list)
    """One for each step done."""
    held_out_losses: dict[int, float] = field(default_factory=dict)
    """By step."""
    samples: int = 0
    seconds: float = 0

    def smoothed(self) -> tuple[Floats, Floats]:
        """Steps, and the mean loss of the stretch that ends on each."""
        losses = np.array(self.losses)
        starts = np.arange(0, len(losses), len(losses) // _POINTS + 1)
        ends = np.append(starts[1:], len(losses))[: len(starts)]
        return ends, np.add.reduceat(losses, starts) / (ends - starts)
