"""How much of the network's confidence it takes to believe a sighting. All amounts are in logits."""

import math

from tracker_core.tracking.motion import Motion

_SURE_MARGIN = 1.4
"""Above the threshold: what it takes to end a loss, or to learn the target's look."""
_MISSES_THAT_MAKE_A_LOSS = 2
_COLLAPSE, _FADING = 5.0, 2.5
"""Below the target's usual confidence: likelier a cover's edge than the target; too weak to learn from."""
_USUAL_RATE = 0.04
_TAIL = 6.0
"""Degrees of freedom of the prediction's t-distribution. A Gaussian would rule out any sudden manoeuvre."""
_FREE_SURPRISE, _FREE_WIDENING = 2.5, 2.0
_IDENTITY, _IDENTITY_A_PIXEL = 3.0, 0.1
"""The most that looks can count for against the prediction. One white car is much like another, so a
sure match far away proves little; a large ship's looks say more."""


class Belief:
    def __init__(self, threshold: float) -> None:
        self._threshold = math.log(threshold / (1 - threshold))
        self._usual: float | None = None

    def lowest_logit(self, misses: int) -> float:
        sure = self._threshold + _SURE_MARGIN
        if misses >= _MISSES_THAT_MAKE_A_LOSS:
            return sure
        return (
            self._threshold
            if self._usual is None
            else min(max(self._threshold, self._usual - _COLLAPSE), sure)
        )

    def evidence(self, logit: float, squared_distance: float, motion: Motion, extent: float) -> float:
        """Looks, less how unlikely the place is. Above 0 it is believed."""
        looks = min(logit - self._threshold, _IDENTITY + _IDENTITY_A_PIXEL * extent) + 0.01 * logit
        surprise = (_TAIL + 2) / 2 * math.log1p(squared_distance / _TAIL)
        # The wider the area that the target could be in, the likelier it holds a look-alike.
        widening = 2 * math.log(motion.spread / motion.steady_spread)
        return looks - (surprise - _FREE_SURPRISE) - max(widening - _FREE_WIDENING, 0)

    def observe(self, logit: float) -> bool:
        """Take note of a sighting, and say whether it is good enough to learn the target's look from."""
        self._usual = logit if self._usual is None else self._usual + _USUAL_RATE * (logit - self._usual)
        return logit > max(self._threshold + _SURE_MARGIN, self._usual - _FADING)
