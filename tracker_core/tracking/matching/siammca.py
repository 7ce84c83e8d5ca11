"""Two levels' responses, fused by how far each can be trusted on this frame."""

from collections.abc import Sequence

import numpy as np

from tracker_core.geometry import Box, Floats, Image
from tracker_core.networks.crops import Crop
from tracker_core.networks.runners import Pair
from tracker_core.tracking.matching.matcher import Matcher
from tracker_core.tracking.matching.matches import Match, McaMatch, probabilities
from tracker_core.tracking.matching.queries import Query, Template

_SCALE_PENALTY = 0.4
"""Logits by which another scale must beat the present one."""
_DEEP_ALONE = np.array([0, 1], np.float32)


class McaMatcher(Matcher):
    scale_step = 1.0375
    scales_templates = False
    regresses = False
    size_rate = 0.3

    def _template(self, crop: Image, kernels: Floats, gates: Floats | None = None) -> Template:
        assert gates is not None
        if not self.method.settings.channel_attention:
            # One value for all keeps the responses at the scale that the threshold was set for.
            even = np.full_like(gates, gates.mean())
            kernels, gates = kernels * (even / gates.clip(1e-30))[..., None, None], even
        return Template(kernels, (crop, crop), gates[0])

    def _match(self, queries: Sequence[Query], crops: list[Crop], regions: list[Box]) -> list[Match]:
        counts = [3 if query.sweep else 1 for query in queries]
        kernels = (query.template.kernels for query, n in zip(queries, counts, strict=True) for _ in range(n))
        pixels, responses = self.runner.respond(crops, [Pair(*each) for each in enumerate(kernels)])
        starts = np.cumsum(counts) - counts
        # One pair of weights for all scales, so that their peaks stay comparable.
        if self.method.settings.level_fusion and not self.profile.plain:
            weights = level_weights(responses[starts])
        else:
            weights = np.tile(_DEEP_ALONE, (len(queries), 1))
        fused = (weights.repeat(counts, axis=0)[..., None, None] * responses).sum(axis=1)
        peaks = fused.max(axis=(1, 2)).tolist()
        matches: list[Match] = []
        for query, start, count, own_weights in zip(queries, starts.tolist(), counts, weights, strict=True):
            own = peaks[start : start + count]
            best = own.index(highest) if (highest := max(own)) > own[0] + _SCALE_PENALTY else 0
            row, scale = start + best, self.scales[best]
            matches.append(
                McaMatch(
                    self.profile,
                    query.template.crops,
                    pixels[row],
                    regions[row],
                    fused[row],
                    responses[row],
                    own_weights,
                    np.asarray(query.template.gates),
                    (query.near.w * scale, query.near.h * scale),
                )
            )
        return matches


def level_weights(level_logits: Floats) -> Floats:
    """The paper's equations 10 to 16, for maps of (..., levels, m, m): a level counts for its peak, and for
    how far that stands alone."""
    responses = probabilities(level_logits)
    ceiling = responses.copy()
    for view in (ceiling, ceiling.swapaxes(-1, -2)):
        before = view.copy()
        np.maximum(view[..., 1:], before[..., :-1], out=view[..., 1:])
        np.maximum(view[..., :-1], before[..., 1:], out=view[..., :-1])
    maxima = np.sort((responses * (responses >= ceiling)).reshape(*responses.shape[:-2], -1))
    first, second = maxima[..., -1] + 1e-9, maxima[..., -2]
    reliability = first * np.maximum(1 - second / first, 0.5)
    return reliability / reliability.sum(axis=-1, keepdims=True)
