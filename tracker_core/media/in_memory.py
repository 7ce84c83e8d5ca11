"""Frames that are decoded already, as a clip."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tracker_core.geometry import Image
from tracker_core.media.clip import Clip


class MemoryClip(Clip):
    kind = "memory"

    def __init__(self, name: str, images: Sequence[Image] | np.ndarray) -> None:
        super().__init__(Path(name), len(images), images[0].shape[1], images[0].shape[0], None)
        self.images = images

    def _read(self, index: int) -> Image:
        return self.images[index]
