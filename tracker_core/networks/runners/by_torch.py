"""A paper-size network on a CPU."""

import numpy as np
import torch
from torch import Tensor

from tracker_core.networks.runners import HostRunner
from tracker_core.networks.siamese import SiameseNetwork, as_tuple


class TorchRunner(HostRunner):
    """It goes row by row: these networks gain nothing from a batch here, and a crop's answer then cannot
    depend on its neighbours."""

    def __init__(self, network: SiameseNetwork) -> None:
        self.network = network

    @torch.inference_mode()
    def templates(self, crops: np.ndarray) -> list[np.ndarray]:
        return _joined([self.network.template(crop) for crop in _rows(crops)])

    @torch.inference_mode()
    def answer(self, crops: np.ndarray, kernels: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
        network = self.network
        features = [network.searchable(network.embed(crop)) for crop in _rows(crops)]
        pairs = zip(rows, _rows(kernels), strict=True)
        return _joined([as_tuple(network(features[row], own)) for row, own in pairs])


def _rows(array: np.ndarray) -> tuple[Tensor, ...]:
    return torch.from_numpy(array).split(1)


def _joined(answers: list[tuple[Tensor, ...]]) -> list[np.ndarray]:
    return [torch.cat(output).numpy() for output in zip(*answers, strict=True)]
