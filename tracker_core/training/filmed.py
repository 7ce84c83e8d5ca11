"""Footage from labelled videos and pictures."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from tracker_core.datasets.reference import Frames, Reference, Video
from tracker_core.errors import WakelineError
from tracker_core.geometry import Box, Image
from tracker_core.ground.affine import map_point
from tracker_core.ground.camera import CameraEstimator
from tracker_core.training.footage import Shot, Take

_MOST_TAKES = 8
_ROOM_IN_SIDES, _LEAST_ROOM = 8, 96
"""What is kept of a frame round a target's path, so that whole scenes do not fill the memory."""


class FilmedFootage:
    """Draws the videos evenly. One that cannot be read is noted in `faults`, and passed over."""

    def __init__(self, videos: Sequence[Video]) -> None:
        self.videos = videos
        self.faults: dict[int, str] = {}
        self._references = lru_cache(maxsize=256)(lambda number: videos[number].read())
        self._clip = lru_cache(maxsize=4)(Frames.open)

    def takes(self, rng: Generator, frames: Sequence[int]) -> list[Take]:
        number = int(rng.integers(len(self.videos)))
        try:
            return self._takes(rng, number, np.subtract(frames, frames[0]))
        except WakelineError as error:
            self.faults[number] = str(error)
            if len(self.faults) == len(self.videos):
                raise
            return []

    def _takes(self, rng: Generator, number: int, times: np.ndarray) -> list[Take]:
        references = [each for each in self._references(number) if each.truth.visible.any()]
        if not references:
            return []
        references = [references[pick] for pick in rng.permutation(len(references))]
        indices = _chosen_frames(rng, references[0], times / self.videos[number].spacing)
        # Decoding is the dear part, so every target that is labelled on these frames gives a take.
        cutters = [_Cutter(each, indices) for each in references if np.isin(indices, _labelled(each)).all()]
        clip = self._clip(references[0].frames)
        images: dict[int, Image] = {}
        for time, index in zip(times.tolist(), indices.tolist(), strict=True):
            images = images if index in images else {index: clip.frame(index)}
            for cutter in cutters[:_MOST_TAKES]:
                cutter.add(time, images[index])
        return [cutter.take for cutter in cutters[:_MOST_TAKES]]


class _Cutter:
    def __init__(self, reference: Reference, indices: np.ndarray) -> None:
        truth, rows = reference.truth, indices - reference.first
        known = np.flatnonzero(truth.visible)
        # A hidden target is taken to go straight on, which only places the crop that must not find it.
        self._boxes = np.stack([np.interp(rows, known, column) for column in truth.boxes[known].T], axis=1)
        self._shown, self._name = truth.visible[rows], reference.name
        room = max(_ROOM_IN_SIDES * self._boxes[:, 2:].max(), _LEAST_ROOM)
        self._near = (self._boxes[:, :2].min(axis=0) - room).clip(0).astype(int)
        self._far = (self._boxes[:, :2].max(axis=0) + room).clip(1).astype(int)
        self._camera: CameraEstimator | None = None
        self.take: Take = []

    def add(self, time: int, frame: Image) -> None:
        (left, top), (right, bottom), position = self._near.tolist(), self._far.tolist(), len(self.take)
        image = frame[top:bottom, left:right].copy()
        if not image.size:
            raise WakelineError(f"{self._name}: its boxes lie outside the frame")
        box = Box(*self._boxes[position].tolist()).moved(-left, -top)
        if self._camera:
            self._camera.advance(image)
        else:
            self._camera = CameraEstimator(image)
        x, y = map_point(self._camera.camera, box.centre)
        offset = x - box.centre[0], y - box.centre[1]
        self.take.append(Shot(time, image, offset, box, float(self._shown[position]), self._name))


def _labelled(reference: Reference) -> np.ndarray:
    return reference.first + np.flatnonzero(reference.truth.visible | reference.truth.hidden)


def _chosen_frames(rng: Generator, reference: Reference, times: np.ndarray) -> np.ndarray:
    """Labelled frames that are spaced like `times`, or closer in a short track. A picture repeats."""
    labelled, visible = _labelled(reference), reference.first + np.flatnonzero(reference.truth.visible)
    times = times * min(1, (labelled[-1] - visible[0]) / max(times[-1], 1))
    first = rng.choice(visible[visible + np.floor(times[-1]) <= labelled[-1]])
    return labelled[labelled.searchsorted(first + times.round()).clip(max=len(labelled) - 1)]
