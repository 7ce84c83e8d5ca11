"""Multi-scale cross-correlation: three template scales on three search scales."""

from collections.abc import Sequence

from tracker_core.geometry import Box
from tracker_core.networks.crops import Crop
from tracker_core.networks.runners import Pair
from tracker_core.tracking.matching.matcher import Matcher
from tracker_core.tracking.matching.matches import MasMatch, Match
from tracker_core.tracking.matching.queries import Query

_TIE = 0.15
"""Logits by which a scaled pair must beat the unscaled one: at 2% apart, less is noise."""


class MasMatcher(Matcher):
    """Nine pairs share three passes through the backbone, and the template kernels are made once."""

    scale_step = 1.02
    scales_templates = True
    regresses = True
    size_rate = 0.12

    def _match(self, queries: Sequence[Query], crops: list[Crop], regions: list[Box]) -> list[Match]:
        pairs, first_crop = [], 0
        for query in queries:
            scales, kernels = range(3 if query.sweep else 1), query.template.kernels
            pairs += [
                Pair(first_crop + search, kernels, template) for template in scales for search in scales
            ]
            first_crop += len(scales)
        pixels, logits, regression = self.runner.respond(crops, pairs)
        peaks = logits.max(axis=(1, 2)).tolist()
        matches: list[Match] = []
        start = 0
        for query in queries:
            own = peaks[start : start + (9 if query.sweep else 1)]
            pair = own.index(highest) if (highest := max(own)) > own[0] + _TIE else 0
            best, row = start + pair, pairs[start + pair].crop
            matches.append(
                MasMatch(
                    self.profile,
                    query.template.crops,
                    pixels[row],
                    regions[row],
                    logits[best],
                    regression[best],
                    own,
                    pair,
                )
            )
            start += len(own)
        return matches
