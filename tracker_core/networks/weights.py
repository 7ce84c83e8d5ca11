"""Weights files: tensors only, with the network's name, profile and threshold in their header."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from tracker_core.errors import WakelineError
from tracker_core.files import replacing
from tracker_core.networks.layers import ConvBlock
from tracker_core.networks.profiles import PROFILES
from tracker_core.networks.runners import CpuRunner, Runner
from tracker_core.networks.siamese import SiameseNetwork
from tracker_core.networks.siammas import SiamMas
from tracker_core.networks.siammca import SiamMca

NETWORKS: dict[str, type[SiameseNetwork]] = {SiamMas.name: SiamMas, SiamMca.name: SiamMca}


@dataclass(frozen=True)
class Model:
    network: SiameseNetwork
    runner: Runner
    threshold: float
    """The confidence from which these weights count a target as seen."""
    digest: str
    """Of the weights file."""


def save_model(network: SiameseNetwork, threshold: float, path: Path) -> None:
    tensors = {key: value.cpu().contiguous() for key, value in network.state_dict().items()}
    header = {"tracker": network.name, "profile": network.profile.name, "threshold": f"{threshold:.3f}"}
    with replacing(path) as scratch:
        scratch.write_bytes(save(tensors, header))


def load_model(path: Path, tracker: str, device: torch.device) -> Model:
    """A network ready for inference."""
    if not path.is_file():
        raise WakelineError(f"{path}: no such weights file")
    try:
        with safe_open(path, "pt") as file:
            header = file.metadata() or {}
            tensors = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
    except (SafetensorError, OSError) as error:
        raise WakelineError(f"{path}: not a safetensors weights file ({error})") from error
    if header.get("tracker") != tracker:
        raise WakelineError(
            f"{path}: holds weights for {header.get('tracker', 'another network')}, not {tracker}"
        )
    try:
        network = NETWORKS[tracker](PROFILES[header["profile"]])
        network.load_state_dict(tensors)
        if not 0 < (threshold := float(header["threshold"])) < 1:
            raise ValueError("its threshold is not between 0 and 1")
    except (KeyError, ValueError, RuntimeError) as error:
        raise WakelineError(f"{path}: does not fit {tracker}: {' '.join(str(error).split())}") from error
    network.eval().requires_grad_(False)
    for module in list(network.modules()):
        if isinstance(module, ConvBlock):
            module.fold()
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    runner = CpuRunner(network) if device.type == "cpu" else Runner(network)
    return Model(network, runner, threshold, hashlib.sha256(path.read_bytes()).hexdigest()[:16])
