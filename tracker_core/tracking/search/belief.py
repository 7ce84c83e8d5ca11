"""How much of the network's confidence it takes to believe a sighting. All amounts are in logits."""

import math

from tracker_core.tracking.search.motion import Motion

_SURE_MARGIN = 1.4
"""Above the threshold: what it takes to end a loss, or to learn the target's look."""
_MISSES_THAT_MAKE_A_LOSS = 2
_COLLAPSE, _FADING = 5.0, 2.5
"""Below the target's usual confidence: likelier a cover's edge than the target; too weak to learn from."""
_LIVELY_LENIENCE, _MOST_UNSURE = 1.5, 2
"""Below the threshold, for so many frames running: a jolt of the camera blurs a target for a moment."""
_HINT_MARGIN = 2.5
_PATIENT, _IMPATIENT, _PATIENCE = 1.8, 0.9, 70
"""The weight of a place's unlikeliness as a loss begins, and after so many frames."""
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
        self.sure_logit = self._threshold + _SURE_MARGIN
        self.faintest_hint = self._threshold - _HINT_MARGIN
        """The least that is worth a second opinion."""
        self._unsure_run = 0
        self._usual: float | None = None

    def lowest_logit(self, misses: int, liveliness: float) -> float:
        if misses >= _MISSES_THAT_MAKE_A_LOSS:
            return self.sure_logit
        liveliness *= self._unsure_run < _MOST_UNSURE
        wary = self._threshold if self._usual is None else max(self._threshold, self._usual - _COLLAPSE)
        return (1 - liveliness) * min(wary, self.sure_logit) + liveliness * (
            self._threshold - _LIVELY_LENIENCE
        )

    def evidence(
        self,
        logit: float,
        squared_distance: float,
        motion: Motion,
        extent: float,
        liveliness: float,
        misses: int,
    ) -> float:
        """Looks, less how unlikely the place is. Above 0 it is believed."""
        looks = (
            min(
                logit - self._threshold + liveliness * _LIVELY_LENIENCE,
                _IDENTITY + _IDENTITY_A_PIXEL * extent,
            )
            + 0.01 * logit
        )
        surprise = (_TAIL + 2) / 2 * math.log1p(squared_distance / _TAIL)
        # A target most likely comes out where it was heading. Only as time passes is a far one worth taking.
        if misses >= _MISSES_THAT_MAKE_A_LOSS and not liveliness:
            surprise *= _PATIENT + (_IMPATIENT - _PATIENT) * min(misses / _PATIENCE, 1)
        # The wider the area that the target could be in, the likelier it holds a look-alike.
        widening = 2 * math.log(motion.spread / motion.steady_spread)
        return looks - (surprise - _FREE_SURPRISE) - max(widening - _FREE_WIDENING, 0)

    def observe(self, logit: float) -> bool:
        """Take note of a sighting, and say whether it is good enough to learn the target's look from."""
        self._unsure_run = 0 if logit >= self.sure_logit else self._unsure_run + 1
        self._usual = logit if self._usual is None else self._usual + _USUAL_RATE * (logit - self._usual)
        return logit > max(self.sure_logit, self._usual - _FADING)
