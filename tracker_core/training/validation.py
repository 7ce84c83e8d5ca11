"""Judging a network on samples that it never learned from, and setting its threshold by them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import torch

from tracker_core.training.learner import Learner
from tracker_core.training.losses import Loss, Targets, logits_of
from tracker_core.training.samples import Batch

_MISSED_SHARE = 0.08
_SUREST = math.log(99)


@dataclass(frozen=True)
class Validation:
    samples: int
    loss: float
    hit_rate: float
    """The share of visible targets on which the map's highest cell lies."""
    threshold: float
    """The confidence that 92% of visible targets reach; or, if other things stay below that, halfway down
    to them, so that easy data does not make a tracker give up on its harder frames."""
    false_alarm_rate: float
    """The share of search crops in which something else reaches the threshold too."""


@torch.no_grad()
def validate(learner: Learner, loss: Loss, batches: Iterable[Batch]) -> Validation:
    network, rows, total = learner.network.eval(), [], 0.0
    for batch in batches:
        output = learner.answer(batch)
        logits = logits_of(output)
        targets = Targets.of(batch.labels, network.profile, logits.shape[-1])
        total += loss(output, targets).item() * len(logits)
        peaks = [
            logits.masked_fill(~cells, -1e4).amax(dim=(1, 2)) for cells in (targets.near, targets.negative)
        ]
        rows.append(torch.stack([*peaks, targets.positive.flatten(1).any(dim=1)]).cpu())
    on_target, elsewhere, shown = torch.cat(rows, dim=1)
    visible = shown.bool()
    weak = on_target[visible].quantile(_MISSED_SHARE) if visible.any() else torch.zeros(())
    threshold = torch.minimum(weak, (weak + elsewhere.quantile(1 - _MISSED_SHARE)) / 2).clamp(
        -_SUREST, _SUREST
    )
    return Validation(
        samples=len(visible),
        loss=total / len(visible),
        hit_rate=(on_target > elsewhere)[visible].float().mean().item(),
        threshold=threshold.sigmoid().item(),
        false_alarm_rate=(elsewhere >= threshold).float().mean().item(),
    )
