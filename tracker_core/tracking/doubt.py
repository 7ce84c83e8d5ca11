"""The probability that a box is wrong.

The search's own doubt, the weight of its hypotheses that lie elsewhere, knows nothing of those that it has
dropped. A logistic model calibrates it with what else the run shows. It was fitted on generated scenes.
"""

from dataclasses import dataclass

import numpy as np

from tracker_core.geometry import Floats
from tracker_core.tracking.results import State


@dataclass(frozen=True)
class DoubtParameters:
    bias: float = -2.27
    search_doubt: float = 1.87
    """The weight of its square root."""
    unseen_frames: float = 0.52
    """The weight of the logarithm of 1 plus their number lately."""
    lately: int = 40
    """Frames."""
    confidence: float = -0.3
    """The weight of the network's recent logit, counted up to `highest_logit`."""
    highest_logit: float = 5
    slowing: float = 2.18
    """The weight of the share of its top speed that the box has lost, as one left on a roof's edge does."""
    least_speed: float = 0.1
    """Pixels a frame, added to both speeds."""
    confidence_rate: float = 0.15
    """A frame, of the running mean."""
    speed_rate: float = 0.1
    flagged: float = 0.15
    """The probability from which a box is doubtful."""


DOUBT = DoubtParameters()
_MEMORY = 50
"""Frames that a running mean reaches back."""


def probability_wrong(steps: np.ndarray) -> Floats:
    """For each of a run's steps."""
    if len(steps) < 2:
        return np.zeros(len(steps))
    scores = steps["score"].astype(float).clip(0.02, 0.999)
    scores[0] = scores[1]
    logits = np.minimum(np.log(scores / (1 - scores)), DOUBT.highest_logit)
    speeds = _running_mean(np.hypot(*steps["velocity"].T), DOUBT.speed_rate) + DOUBT.least_speed
    unseen = np.convolve(steps["state"] > State.TRACKED, np.ones(DOUBT.lately))[: len(steps)]
    log_odds = (
        DOUBT.bias
        + DOUBT.search_doubt * np.sqrt(steps["doubt"].clip(0))
        + DOUBT.unseen_frames * np.log1p(unseen)
        + DOUBT.confidence * _running_mean(logits, DOUBT.confidence_rate)
        + DOUBT.slowing * (1 - speeds / np.maximum.accumulate(speeds))
    )
    return 1 / (1 + np.exp(-log_odds))


def _running_mean(values: Floats, rate: float) -> Floats:
    weights = rate * (1 - rate) ** np.arange(_MEMORY)
    return values[0] + np.convolve(values - values[0], weights)[: len(values)]
