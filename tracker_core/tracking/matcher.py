"""The interface between the search and a network: crops go in by the batch, and matches come out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from tracker_core.geometry import Box, Image, Point
from tracker_core.networks.model import Model
from tracker_core.scene.background import Background
from tracker_core.tracking.matches import Match
from tracker_core.tracking.runs import Method
from tracker_core.tracking.settings import Settings

_PIXELS_A_BATCH = 2**21
"""Of search crops. It bounds the memory that their features take."""


@dataclass(frozen=True)
class View:
    """One frame as one target sees it."""

    frame: Image
    offset: Point
    background: Background

    def crops(self, centre: Point, side: float, size: int, scales: Sequence[float]) -> list[Image]:
        return [self.background.crop_with(self.frame, self.offset, centre, side * s, size) for s in scales]


@dataclass(frozen=True)
class Template:
    kernels: Tensor
    """One for each template scale, the unscaled one first."""
    crops: tuple[Image, Image]
    gates: Tensor | None = None

    def refreshed(self, recent: "Template") -> "Template":
        """Half this first look, which anchors the identity, and half a recent one, which follows turns."""
        gates = None if self.gates is None or recent.gates is None else (self.gates + recent.gates) / 2
        return Template((self.kernels + recent.kernels) / 2, (self.crops[0], recent.crops[0]), gates)


@dataclass(frozen=True)
class Query:
    view: View
    template: Template
    near: Box
    sweep: bool
    """Whether to try every scale, or only the present one."""


class Matcher(ABC):
    """Holds the weights, and nothing of any target."""

    scale_step: ClassVar[float]
    scales_templates: ClassVar[bool]
    size_rate: ClassVar[float]
    """The share of the way to a newly measured size that the box goes."""

    def __init__(self, model: Model, settings: Settings) -> None:
        self.network, self._runner = model.network, model.runner
        self.method = Method(settings, model.threshold, model.digest)
        self.profile = model.network.profile
        self.device = next(model.network.parameters()).device
        self.scales = (1.0, 1 / self.scale_step, self.scale_step)

    @torch.inference_mode()
    def templates(self, sightings: Sequence[tuple[View, Box]]) -> list[Template]:
        if not sightings:
            return []
        scales = (
            self.scales if self.scales_templates and self.method.settings.multi_scale else self.scales[:1]
        )
        profile = self.profile
        crops = [
            view.crops(box.centre, profile.template_side(box.w, box.h), profile.template_size, scales)
            for view, box in sightings
        ]
        features = self._runner.embed_templates(_stacked(crops)).split(len(scales))
        return [self._template(own, group[0]) for own, group in zip(features, crops, strict=True)]

    @torch.inference_mode()
    def match(self, queries: Sequence[Query]) -> list[Match]:
        matches: list[Match] = []
        size = _PIXELS_A_BATCH // self.profile.search_size**2 // len(self.scales)
        for start in range(0, len(queries), size):
            batch = queries[start : start + size]
            crops = [self._search_crops(query) for query in batch]
            matches += self._match(batch, crops, self._runner.embed_searches(_stacked(crops)))
        return matches

    def _search_crops(self, query: Query) -> list[Image]:
        scales = self.scales if query.sweep else self.scales[:1]
        return query.view.crops(query.near.centre, self._region(query, 0).w, self.profile.search_size, scales)

    def _region(self, query: Query, scale_index: int) -> Box:
        side = self.profile.search_side(query.near.w, query.near.h) * self.scales[scale_index]
        return Box.around(query.near.centre, side, side)

    def _template(self, features: Tensor, crop: Image) -> Template:
        return Template(self.network.kernels(features), (crop, crop))

    @abstractmethod
    def _match(self, queries: Sequence[Query], crops: list[list[Image]], features: Tensor) -> list[Match]:
        """`features` has a row for each crop of each query, in order."""


def _stacked(groups: list[list[Image]]) -> np.ndarray:
    return np.stack([crop for group in groups for crop in group])
