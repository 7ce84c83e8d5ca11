"""A network with its weights, made ready to track with. Torch is loaded only if it is needed."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tracker_core.cores import LIMIT, usable_cores
from tracker_core.files import digest_of, replacing
from tracker_core.networks.profiles import COMPACT, Profile
from tracker_core.networks.runners import Runner
from tracker_core.networks.runners.by_onnx import Graphs, OnnxRunner
from tracker_core.progress import Progress

if TYPE_CHECKING:
    import torch

    from tracker_core.networks.siamese import SiameseNetwork
    from tracker_core.networks.weights import Weights


@dataclass(frozen=True)
class Model:
    tracker: str
    profile: Profile
    runner: Runner
    threshold: float
    digest: str
    """Of the weights file."""


def load_model(path: Path, device: str, downloading: Progress | None = None) -> Model:
    from tracker_core.networks.device import choose_device
    from tracker_core.networks.weights import read_weights

    chosen, weights = choose_device(device), read_weights(path)
    runner = (
        cpu_runner(weights, downloading) if chosen.type == "cpu" else gpu_runner(weights, chosen, downloading)
    )
    return Model(weights.tracker, weights.profile, runner, weights.threshold, digest_of(path))


def cpu_runner(weights: "Weights", downloading: Progress | None = None) -> Runner:
    import torch

    from tracker_core.networks.runners.by_torch import TorchRunner
    from tracker_core.networks.runners.tracing import trace

    if LIMIT in os.environ:
        torch.set_num_threads(usable_cores())
    network = for_inference(weights, "cpu", downloading)
    return OnnxRunner(trace(network), weights.profile) if weights.profile.is_compact else TorchRunner(network)


def gpu_runner(weights: "Weights", device: "torch.device", downloading: Progress | None = None) -> Runner:
    from tracker_core.networks.runners.on_device import DeviceRunner
    from tracker_core.networks.runners.retreating import RetreatingRunner

    return RetreatingRunner(
        lambda plain: DeviceRunner(for_inference(weights, device, downloading), plain=plain),
        lambda: cpu_runner(weights),
    )


def save_traced(weights_file: Path) -> None:
    """Beside compact weights, so that a CPU can start on them without torch."""
    from tracker_core.networks.runners.tracing import trace
    from tracker_core.networks.weights import read_weights

    weights = read_weights(weights_file)
    graphs = trace(for_inference(weights, "cpu"))
    with replacing(_traced_path(weights_file)) as scratch, scratch.open("wb") as file:
        arrays: dict[str, Any] = {
            name: np.frombuffer(graph, np.uint8) for name, graph in graphs._asdict().items()
        }
        facts: dict[str, Any] = {
            "tracker": weights.tracker,
            "threshold": weights.threshold,
            "digest": digest_of(weights_file),
        }
        np.savez_compressed(file, **arrays | facts)


def load_traced(weights_file: Path) -> Model | None:
    """None unless these very weights have been traced."""
    if not (path := _traced_path(weights_file)).is_file():
        return None
    with np.load(path) as stored:
        if stored["digest"] != (digest := digest_of(weights_file)):
            return None
        runner = OnnxRunner(Graphs(*(stored[name].tobytes() for name in Graphs._fields)), COMPACT)
        return Model(str(stored["tracker"]), COMPACT, runner, float(stored["threshold"]), digest)


def _traced_path(weights_file: Path) -> Path:
    return weights_file.with_suffix(".graphs.npz")


def for_inference(
    weights: "Weights", device: "torch.device | str", downloading: Progress | None = None
) -> "SiameseNetwork":
    import torch

    from tracker_core.networks.layers import fold_norms

    network = weights.network(downloading).eval().requires_grad_(False)
    fold_norms(network)
    return network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
