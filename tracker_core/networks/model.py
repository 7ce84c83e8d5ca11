"""A network with its weights, made ready to track with."""

from dataclasses import dataclass

import torch

from tracker_core.networks.layers import fold_norms
from tracker_core.networks.runners import OnnxRunner, Runner, TorchRunner
from tracker_core.networks.siamese import SiameseNetwork
from tracker_core.networks.weights import Weights
from tracker_core.progress import Progress


@dataclass(frozen=True)
class Model:
    network: SiameseNetwork
    runner: Runner
    threshold: float
    digest: str
    """Of the weights file."""

    @classmethod
    def of(cls, weights: Weights, device: torch.device, progress: Progress | None = None) -> "Model":
        network = weights.network(progress).eval().requires_grad_(False)
        fold_norms(network)
        network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        traced = device.type == "cpu" and network.profile.is_compact
        runner = OnnxRunner(network) if traced else TorchRunner(network)
        return cls(network, runner, weights.threshold, weights.digest())
