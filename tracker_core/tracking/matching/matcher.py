"""The interface between the search and a network: crops go in by the batch, and matches come out."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import cv2
import numpy as np

from tracker_core.geometry import Box, Floats, Image
from tracker_core.networks.crops import Crop
from tracker_core.networks.model import Model
from tracker_core.tracking.matching.matches import Match
from tracker_core.tracking.matching.queries import Query, Template, View
from tracker_core.tracking.runs import Method
from tracker_core.tracking.settings import Settings


class Matcher(ABC):
    """Holds the weights, and nothing of any target."""

    scale_step: ClassVar[float]
    scales_templates: ClassVar[bool]
    regresses: ClassVar[bool]
    """Whether it measures a box's shape, and not only its scale."""
    size_rate: ClassVar[float]
    """The share of the way to a newly measured size that the box goes."""

    def __init__(self, model: Model, settings: Settings) -> None:
        self.profile, self.runner = model.profile, model.runner
        self.method = Method(settings, model.threshold, model.digest)
        self.scales = (1.0, 1 / self.scale_step, self.scale_step)

    def templates(self, sightings: Sequence[tuple[View, Box]], *, first: bool) -> list[Template]:
        """Only a target's first template is cut at every scale."""
        if not sightings:
            return []
        profile, scaled = self.profile, first and self.scales_templates and self.method.settings.multi_scale
        scales = self.scales if scaled else self.scales[:1]
        crops = [
            view.crop(box.centre, profile.template_side(box.w, box.h) * scale, profile.template_size).cut()
            for view, box in sightings
            for scale in scales
        ]
        outputs = self.runner.templates(np.array(crops))
        return [
            self._template(crops[start], *(output[start : start + len(scales)] for output in outputs))
            for start in range(0, len(crops), len(scales))
        ]

    def turned(self, template: Template, turn: float) -> Template:
        """For a target that may have turned while it was hidden. It has only the unscaled kernels."""
        size = self.profile.template_size
        matrix = cv2.getRotationMatrix2D(((size - 1) / 2, (size - 1) / 2), -math.degrees(turn), 1)
        crops = [
            cv2.warpAffine(crop, matrix, (size, size), borderMode=cv2.BORDER_REPLICATE)
            for crop in template.crops
        ]
        outputs = self.runner.templates(np.array(crops))
        first, recent = (
            self._template(crop, *(output[row, None] for output in outputs)) for row, crop in enumerate(crops)
        )
        return first.refreshed(recent)._replace(turn=turn)

    def match(self, queries: Sequence[Query], size: int) -> list[Match]:
        """`size` is the profile's search size or its glance size: the scale is the same."""
        count = self.runner.batch
        batches = (queries[start : start + count] for start in range(0, len(queries), count))
        return [match for batch in batches for match in self._match(batch, *self._crops(batch, size))]

    def whole(self, query: Query, match: Match) -> Match:
        """With all of its maps, which are made now if a glance was enough. Any thread may ask."""
        size = self.profile.search_size
        return match if len(match.search) == size else self.match([query], size)[0]

    def _crops(self, queries: Sequence[Query], size: int) -> tuple[list[Crop], list[Box]]:
        crops, regions = [], []
        for view, _, near, sweep in queries:
            centre, side = near.centre, self.profile.side_at(size, near.w, near.h)
            for scale in self.scales if sweep else self.scales[:1]:
                crops.append(view.crop(centre, side * scale, size))
                regions.append(Box.around(centre, side * scale, side * scale))
        return crops, regions

    def _template(self, crop: Image, kernels: Floats, gates: Floats | None = None) -> Template:
        return Template(kernels, (crop, crop), gates)

    @abstractmethod
    def _match(self, queries: Sequence[Query], crops: list[Crop], regions: list[Box]) -> list[Match]:
        """There are three crops for a query that sweeps the scales, and one for any other."""
