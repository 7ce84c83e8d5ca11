"""Running a loaded network: by torch, or for a compact one on a CPU by ONNX Runtime."""

import io
import os
import warnings
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from tracker_core.networks.siamese import SiameseNetwork

_GPU_PIXELS = 2**21
"""Of search crops in one pass."""


class Runner(Protocol):
    def embed_templates(self, crops: np.ndarray) -> Tensor:
        """The network's `embed`."""

    def embed_searches(self, crops: np.ndarray) -> Tensor:
        """Its `searchable` of its `embed`."""

    def respond(self, search: Tensor, kernels: Tensor) -> list[np.ndarray]:
        """Its `forward`."""


class TorchRunner:
    """On a CPU it goes row by row: these networks gain nothing from a batch there, and a crop's answer then
    cannot depend on its neighbours."""

    def __init__(self, network: SiameseNetwork) -> None:
        self._network = network
        self._device = next(network.parameters()).device
        self._rows = 1 if self._device.type == "cpu" else _GPU_PIXELS // network.profile.search_size**2

    def embed_templates(self, crops: np.ndarray) -> Tensor:
        return torch.cat([self._network.embed(rows) for rows in self._batches(crops)])

    def embed_searches(self, crops: np.ndarray) -> Tensor:
        network = self._network
        return torch.cat([network.searchable(network.embed(rows)) for rows in self._batches(crops)])

    def respond(self, search: Tensor, kernels: Tensor) -> list[np.ndarray]:
        answers = map(self._network, search.split(self._rows), kernels.split(self._rows))
        outputs = zip(*(each if isinstance(each, tuple) else [each] for each in answers), strict=True)
        return [torch.cat(output).cpu().numpy() for output in outputs]

    def _batches(self, crops: np.ndarray) -> tuple[Tensor, ...]:
        return torch.from_numpy(crops).to(self._device).split(self._rows)


class OnnxRunner:
    """Torch's fixed cost for each layer outweighs the compact ones. The graphs are traced from its modules,
    so each network is still written once, and a crop's answer is the same to the bit in any batch."""

    def __init__(self, network: SiameseNetwork) -> None:
        sizes = network.profile.template_size, network.profile.search_size
        template, search = (torch.zeros(1, size, size, 6, dtype=torch.uint8) for size in sizes)
        searching = _Embedding(network, searches=True)
        self._templates = _compiled(_Embedding(network, searches=False), template)
        self._searches = _compiled(searching, search)
        self._respond = _compiled(network, searching(search), network.kernels(network.embed(template)))

    def embed_templates(self, crops: np.ndarray) -> Tensor:
        return torch.from_numpy(self._templates(crops)[0])

    def embed_searches(self, crops: np.ndarray) -> Tensor:
        return torch.from_numpy(self._searches(crops)[0])

    def respond(self, search: Tensor, kernels: Tensor) -> list[np.ndarray]:
        return self._respond(search.numpy(), kernels.numpy())


class _Embedding(nn.Module):
    def __init__(self, network: SiameseNetwork, *, searches: bool) -> None:
        super().__init__()
        self.network, self._searches = network, searches

    def forward(self, crops: Tensor) -> Tensor:
        features = self.network.embed(crops)
        return self.network.searchable(features) if self._searches else features


def _compiled(module: nn.Module, *example: Tensor) -> Callable[..., list[np.ndarray]]:
    """A graph for one row, since a depth-wise correlation's batch cannot vary, run over each row in turn."""
    # ONNX Runtime reports its use to its maker, unless this is set before it starts.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows has a second channel, which only this closes.
    graph: Any = io.BytesIO()
    names = [f"input{position}" for position in range(len(example))]
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        # The tracing exporter takes a fraction of a second, and its successor many.
        torch.onnx.export(module.eval(), example, graph, input_names=names, dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph.getvalue(), options, providers=["CPUExecutionProvider"])

    def run(*inputs: np.ndarray) -> list[np.ndarray]:
        rows = [
            session.run(None, {name: batch[row : row + 1] for name, batch in zip(names, inputs, strict=True)})
            for row in range(len(inputs[0]))
        ]
        return rows[0] if len(rows) == 1 else [np.concatenate(output) for output in zip(*rows, strict=True)]

    return run
