"""Running a loaded network: by torch, or a compact one on a CPU by ONNX Runtime."""

from typing import Protocol

import numpy as np


class Runner(Protocol):
    device_name: str

    def templates(self, crops: np.ndarray) -> list[np.ndarray]:
        """Each template crop's kernels, and then its channel gates if the network has any."""

    def respond(self, crops: np.ndarray, kernels: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
        """The network's answer for each kernel, on the search crop that `rows` names for it."""
