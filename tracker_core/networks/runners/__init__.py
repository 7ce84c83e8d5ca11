"""Running a loaded network: on a GPU, on a CPU by torch, or a compact one on a CPU by ONNX Runtime."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from tracker_core.networks.crops import Crop


class Pair(NamedTuple):
    """A search crop, by its position, and one scale of a template's kernels."""

    crop: int
    kernels: np.ndarray
    scale: int = 0


class Runner(Protocol):
    device: str
    """As torch would name it."""
    device_name: str
    batch: int
    """How many queries it does best with at a time."""

    def templates(self, crops: np.ndarray) -> list[np.ndarray]:
        """Each template crop's kernels, and then its channel gates if the network has any."""

    def respond(self, crops: Sequence[Crop], pairs: Sequence[Pair]) -> list[np.ndarray]:
        """The crops' pixels, and then each of the network's outputs with a row for every pair."""


class HostRunner(ABC):
    """One that works in the CPU's own memory."""

    device, device_name = "cpu", "CPU"
    batch = 8

    def respond(self, crops: Sequence[Crop], pairs: Sequence[Pair]) -> list[np.ndarray]:
        pixels = np.array([crop.cut() for crop in crops])
        kernels = np.array([own[scale] for _, own, scale in pairs])
        return [pixels, *self.answer(pixels, kernels, np.array([pair.crop for pair in pairs]))]

    @abstractmethod
    def answer(self, crops: np.ndarray, kernels: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
        """For each kernel, on the crop that `rows` names for it."""
