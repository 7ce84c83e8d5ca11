"""Each network's loss on a batch."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from tracker_core.networks.profiles import Profile
from tracker_core.networks.siamese import SiameseNetwork
from tracker_core.networks.siammas import SiamMas
from tracker_core.training.pool import Batch

_HARDEST_NEGATIVES = 6
_POSITIVE_RADIUS, _NEGATIVE_RADIUS, _REGRESSION_RADIUS = 0.8, 2.0, 1.5
"""In cells from the target's centre."""


class Targets(NamedTuple):
    offsets: Tensor
    """(n, 2, m, m): from each cell to the target's centre, in cells."""
    log_size: Tensor
    positive: Tensor
    negative: Tensor
    near: Tensor

    @classmethod
    def of(cls, labels: Tensor, profile: Profile) -> "Targets":
        axis = torch.arange(profile.map_size, device=labels.device) - (profile.map_size - 1) / 2
        cells = torch.stack(torch.meshgrid(axis, axis, indexing="xy"))
        offsets = labels[:, :2, None, None] / profile.stride - cells
        distance = offsets.square().sum(dim=1).sqrt()
        shows = labels[:, 4, None, None]
        return cls(
            offsets,
            (labels[:, 2:4, None, None] / (profile.template_size / 2)).log(),
            positive=(distance < _POSITIVE_RADIUS) & (shows == 1),
            negative=(distance > _NEGATIVE_RADIUS) | (shows == 0),
            near=(distance < _REGRESSION_RADIUS) & (shows > 0),
        )


class Outcome(NamedTuple):
    loss: Tensor
    logits: Tensor
    targets: Targets


def assess(network: SiameseNetwork, batch: Batch) -> Outcome:
    kernels = network.kernels(network.embed(batch.templates.flatten(0, 1)))
    output = network(network.embed(batch.search), kernels.unflatten(0, (-1, 2)).mean(dim=1))
    targets = Targets.of(batch.labels, network.profile)
    if isinstance(network, SiamMas):
        logits, boxes = output
        return Outcome(
            _classification(logits, targets) + _regression(boxes, targets, network.profile), logits, targets
        )
    # The adaptive level weights belong to tracking: here each level learns alone, and so does their mean.
    logits = output.mean(dim=1)
    levels = sum(_classification(level, targets) for level in output.unbind(dim=1))
    return Outcome(
        _classification(logits, targets) + 0.15 * levels + _centring(logits, targets), logits, targets
    )


def _mean_where(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)


def _classification(logits: Tensor, targets: Targets) -> Tensor:
    """Cross-entropy, with the worst negatives apart: one look-alike matters more than much empty ground."""
    false_alarms = functional.softplus(logits) * targets.negative
    hardest = false_alarms.flatten(1).topk(_HARDEST_NEGATIVES).values.mean()
    return _mean_where(functional.softplus(-logits), targets.positive) + hardest + false_alarms.mean()


def _regression(boxes: Tensor, targets: Targets, profile: Profile) -> Tensor:
    """The paper's IoU loss, and an L1 term that still pulls when a tiny box misses altogether."""
    offsets, log_size = boxes.chunk(2, dim=1)
    cells = profile.template_size / 2 / profile.stride
    size, true_size = log_size.clamp(-4, 3).exp() * cells, targets.log_size.exp() * cells
    miss = (offsets - targets.offsets).abs()
    overlap = (
        torch.minimum((size + true_size) / 2 - miss, torch.minimum(size, true_size)).clamp(min=0).prod(1)
    )
    iou = overlap / (size.prod(1) + true_size.prod(1) - overlap)
    return _mean_where(
        1 - iou + 0.5 * miss.sum(1) + 0.25 * (log_size - targets.log_size).abs().sum(1), targets.near
    )


def _centring(logits: Tensor, targets: Targets) -> Tensor:
    """Without a regression head, the sub-cell position is a peak's centre of mass. Train that to be right."""
    window = targets.offsets.abs().amax(dim=1) < 1.5
    weights = logits.masked_fill(~window, -1e4).flatten(1).softmax(dim=1)
    miss = (targets.offsets.flatten(2) * weights[:, None]).sum(dim=2).abs().sum(dim=1)
    return _mean_where(miss, targets.positive.flatten(1).any(dim=1))
