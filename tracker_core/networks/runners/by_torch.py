"""Any network on any device."""

import numpy as np
import torch
from torch import Tensor

from tracker_core.networks.device import describe
from tracker_core.networks.siamese import SiameseNetwork

_GPU_PIXELS = 2**21
"""Of search crops in one pass."""


class TorchRunner:
    """On a CPU it goes row by row: these networks gain nothing from a batch there, and a crop's answer then
    cannot depend on its neighbours."""

    def __init__(self, network: SiameseNetwork) -> None:
        self.network = network
        self._device = next(network.parameters()).device
        self.device_name = describe(self._device)
        self._rows = 1 if self._device.type == "cpu" else _GPU_PIXELS // network.profile.search_size**2

    @torch.inference_mode()
    def templates(self, crops: np.ndarray) -> list[np.ndarray]:
        return _joined([self.network.template(batch) for batch in self._batches(crops)])

    @torch.inference_mode()
    def respond(self, crops: np.ndarray, kernels: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
        network = self.network
        features = torch.cat([network.searchable(network.embed(batch)) for batch in self._batches(crops)])
        pairs = zip(self._batches(rows), self._batches(kernels), strict=True)
        return _joined([network(features[picks], own) for picks, own in pairs])

    def _batches(self, array: np.ndarray) -> tuple[Tensor, ...]:
        return torch.from_numpy(array).to(self._device).split(self._rows)


def _joined(answers: list[Tensor | tuple[Tensor, ...]]) -> list[np.ndarray]:
    outputs = zip(*(each if isinstance(each, tuple) else [each] for each in answers), strict=True)
    return [torch.cat(output).cpu().numpy() for output in outputs]
