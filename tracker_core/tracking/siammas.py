"""Multi-scale cross-correlation: three template scales on three search scales."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from tracker_core.geometry import Image
from tracker_core.tracking.matcher import Matcher, Query
from tracker_core.tracking.matches import MasMatch, Match

_TIE = 0.15
"""Logits by which a scaled pair must beat the unscaled one: at 2% apart, less is noise."""
_ASCENDING = [1, 0, 2]
"""Swaps between the matcher's order of scales, which starts unscaled, and smallest to largest."""
_TABLE_CELLS = np.array([3 * row + column for row in _ASCENDING for column in _ASCENDING])


class MasMatcher(Matcher):
    """Nine pairs share three passes through the backbone, and the template kernels are made once."""

    scale_step = 1.02
    scales_templates = True
    size_rate = 0.12

    def _match(self, queries: Sequence[Query], crops: list[list[Image]], features: Tensor) -> list[Match]:
        counts = [len(group) for group in crops]
        if len(features) > len(queries):
            features = torch.cat([own for own in features.split(counts) for _ in range(len(own))])
        kernels = [
            query.template.kernels.repeat_interleave(count, dim=0)
            if query.sweep
            else query.template.kernels[:1]
            for query, count in zip(queries, counts, strict=True)
        ]
        logits, regression = self._runner.respond(features, torch.cat(kernels))
        logits = np.ascontiguousarray(logits)
        peaks = logits.max(axis=(1, 2))
        matches: list[Match] = []
        start = 0
        for query, group, count in zip(queries, crops, counts, strict=True):
            own = peaks[start : start + count**2]
            best = int(own.argmax()) if own.max() > own[0] + _TIE else 0
            template_scale, search_scale = divmod(best, count)
            table = np.full(9, np.nan)
            table[_TABLE_CELLS[: len(own)]] = own
            matches.append(
                MasMatch(
                    self.profile,
                    query.template.crops,
                    group[search_scale],
                    self._region(query, search_scale),
                    logits[start + best],
                    regression[start + best],
                    table.reshape(3, 3),
                    (_ASCENDING[template_scale], _ASCENDING[search_scale]),
                )
            )
            start += count**2
        return matches
