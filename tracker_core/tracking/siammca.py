"""Two levels' responses, fused by how far each can be trusted on this frame."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor

from tracker_core.geometry import Floats, Image
from tracker_core.networks.siammca import LEVELS, SiamMca
from tracker_core.tracking.matcher import Matcher, Query, Template
from tracker_core.tracking.matches import Match, McaMatch, probabilities

_SCALE_PENALTY = 0.4
"""Logits by which another scale must beat the present one."""


class McaMatcher(Matcher):
    network: SiamMca
    scale_step = 1.0375
    scales_templates = False
    size_rate = 0.3

    def _template(self, features: Tensor, crop: Image) -> Template:
        gates = self.network.gates(features)
        if not self.method.settings.channel_attention:
            # One value for all keeps the responses at the scale that the threshold was set for.
            gates = gates.mean().expand_as(gates)
        return Template(features * gates[..., None, None], (crop, crop), gates[0].cpu())

    def _match(self, queries: Sequence[Query], crops: list[list[Image]], features: Tensor) -> list[Match]:
        kernels = torch.cat(
            [query.template.kernels for query, group in zip(queries, crops, strict=True) for _ in group]
        )
        (responses,) = self._runner.respond(features, kernels)
        matches: list[Match] = []
        start = 0
        for query, group in zip(queries, crops, strict=True):
            own = responses[start : start + len(group)]
            start += len(group)
            # One pair of weights for all scales, so that their peaks stay comparable.
            fuses = self.method.settings.level_fusion and not self.profile.plain
            weights = level_weights(own[0]) if fuses else np.eye(LEVELS, dtype=np.float32)[-1]
            fused = np.einsum("l,slyx->syx", weights, own, order="C")
            peaks = fused.max(axis=(1, 2))
            best = int(peaks.argmax()) if peaks.max() > peaks[0] + _SCALE_PENALTY else 0
            scale = self.scales[best]
            matches.append(
                McaMatch(
                    self.profile,
                    query.template.crops,
                    group[best],
                    self._region(query, best),
                    fused[best],
                    own[best],
                    weights,
                    np.asarray(query.template.gates),
                    (query.near.w * scale, query.near.h * scale),
                )
            )
        return matches


def level_weights(level_logits: Floats) -> Floats:
    """The paper's equations 10 to 16: a level counts for its peak, and for how far that stands alone."""
    reliability = np.empty(len(level_logits), np.float32)
    for level, response in enumerate(np.ascontiguousarray(probabilities(level_logits))):
        maxima = np.sort(response[response >= cv2.dilate(response, np.ones((3, 3), np.uint8))])
        first, second = maxima[-1] + 1e-9, maxima[-2] if len(maxima) > 1 else 0
        reliability[level] = first * max(1 - second / first, 0.5)
    return reliability / reliability.sum()
