"""The losses: ours, and each paper's."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from tracker_core.networks.profiles import Profile

_HARDEST_NEGATIVES = 6
_POSITIVE_RADIUS, _NEGATIVE_RADIUS, _REGRESSION_RADIUS = 0.8, 2.0, 1.5
"""From the target's centre, in twelfths of the template's side."""
_SAMPLED_CELLS = 16
_SIAMFC_RADIUS = 16
"""Crop pixels, along the axes."""

Output = Tensor | tuple[Tensor, Tensor]
"""SiamMCA's responses, or SiamMAS's logits and boxes."""


class Targets(NamedTuple):
    """What the labels mean for each cell of a map. Lengths are in cells."""

    profile: Profile
    offsets: Tensor
    """(n, 2, m, m): from each cell to the target's centre."""
    size: Tensor
    shows: Tensor

    @classmethod
    def of(cls, labels: Tensor, profile: Profile, map_size: int) -> "Targets":
        axis = torch.arange(map_size, device=labels.device) - (map_size - 1) / 2
        cells = torch.stack(torch.meshgrid(axis, axis, indexing="xy"))
        centre, size = (labels[:, :4, None, None] / profile.stride).chunk(2, dim=1)
        return cls(profile, centre - cells, size, labels[:, 4, None, None])

    @property
    def positive(self) -> Tensor:
        return self._within(_POSITIVE_RADIUS) & (self.shows == 1)

    @property
    def negative(self) -> Tensor:
        return ~self._within(_NEGATIVE_RADIUS) | (self.shows == 0)

    @property
    def near(self) -> Tensor:
        return self._within(_REGRESSION_RADIUS) & (self.shows > 0)

    def in_ellipse(self, share: float) -> Tensor:
        """Of the one that fills the target's box, scaled by `share`."""
        return (self.offsets / (share * self.size / 2)).square().sum(dim=1) < 1

    def _within(self, radius: float) -> Tensor:
        cells = radius * self.profile.template_size / self.profile.stride / 12
        return self.offsets.square().sum(dim=1) < cells**2


Loss = Callable[[Output, Targets], Tensor]


def logits_of(output: Output) -> Tensor:
    """The adaptive level weights belong to tracking: in training the levels count equally."""
    return output[0] if isinstance(output, tuple) else output.mean(dim=1)


def hard_negative_loss(output: Output, targets: Targets) -> Tensor:
    """Ours, for either network."""
    logits = logits_of(output)
    if isinstance(output, tuple):
        iou, miss, log_ratio = _box_errors(output[1], targets)
        # The L1 terms still pull when a tiny box misses altogether.
        return _classification(logits, targets) + _mean_where(
            1 - iou + 0.5 * miss + 0.25 * log_ratio, targets.near
        )
    levels = sum(_classification(level, targets) for level in output.unbind(dim=1))
    return _classification(logits, targets) + 0.15 * levels + _centring(logits, targets)


def siammas_loss(output: Output, targets: Targets) -> Tensor:
    """Equations 14 and 15, on 16 positive and 16 negative cells that are chosen by SiamBAN's ellipses."""
    logits, boxes = output
    inner, same = targets.in_ellipse(0.5), targets.shows == 1
    positive = _sampled(inner & same)
    negative = _sampled(torch.where(same, ~targets.in_ellipse(1), inner))
    return _balanced(logits, positive, negative) + _mean_where(1 - _box_errors(boxes, targets)[0], positive)


def siammca_loss(output: Output, targets: Targets) -> Tensor:
    """Equation 17 with SiamFC's labels and balance, on each level's response and on their mean."""
    reach = targets.offsets.round().abs().sum(dim=1) * targets.profile.stride
    positive = (reach <= _SIAMFC_RADIUS) & (targets.shows == 1)
    assert isinstance(output, Tensor)
    responses = [logits_of(output), *output.unbind(dim=1)]
    return torch.stack([_balanced(logits, positive, ~positive) for logits in responses]).mean()


def _mean_where(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)


def _sampled(mask: Tensor) -> Tensor:
    draws = torch.rand(mask.shape, device=mask.device) * mask
    return mask & (draws >= draws.flatten(1).topk(_SAMPLED_CELLS).values[:, -1, None, None])


def _balanced(logits: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
    misses, false_alarms = functional.softplus(-logits), functional.softplus(logits)
    return (_mean_where(misses, positive) + _mean_where(false_alarms, negative)) / 2


def _classification(logits: Tensor, targets: Targets) -> Tensor:
    """Cross-entropy, with the worst negatives apart: one look-alike matters more than much empty ground."""
    false_alarms = functional.softplus(logits) * targets.negative
    hardest = false_alarms.flatten(1).topk(_HARDEST_NEGATIVES).values.mean()
    return _mean_where(functional.softplus(-logits), targets.positive) + hardest + false_alarms.mean()


def _box_errors(boxes: Tensor, targets: Targets) -> tuple[Tensor, Tensor, Tensor]:
    """Each cell's IoU, the L1 miss of its centre, and the L1 miss of its size's logarithm."""
    offsets, log_size = boxes.chunk(2, dim=1)
    unit, true_size = targets.profile.template_size / 2 / targets.profile.stride, targets.size
    size = log_size.clamp(-4, 3).exp() * unit
    miss = (offsets - targets.offsets).abs()
    overlap = (
        torch.minimum((size + true_size) / 2 - miss, torch.minimum(size, true_size)).clamp(min=0).prod(1)
    )
    iou = overlap / (size.prod(1) + true_size.prod(1) - overlap)
    return iou, miss.sum(1), (log_size - (true_size / unit).log()).abs().sum(1)


def _centring(logits: Tensor, targets: Targets) -> Tensor:
    """Without a regression head, the sub-cell position is a peak's centre of mass. Train that to be right."""
    window = targets.offsets.abs().amax(dim=1) < 1.5
    weights = logits.masked_fill(~window, -1e4).flatten(1).softmax(dim=1)
    miss = (targets.offsets.flatten(2) * weights[:, None]).sum(dim=2).abs().sum(dim=1)
    return _mean_where(miss, targets.positive.flatten(1).any(dim=1))
