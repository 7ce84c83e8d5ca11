"""Running a loaded network: by torch on a GPU, and by ONNX Runtime on a CPU."""

import io
import os
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from tracker_core.networks.siamese import SiameseNetwork


class Runner:
    """The network's `embed`, and its `forward` with the outputs brought back as arrays."""

    def __init__(self, network: SiameseNetwork) -> None:
        self._network = network
        self._device = next(network.parameters()).device

    def embed(self, crops: np.ndarray) -> Tensor:
        return self._network.embed(torch.from_numpy(crops).to(self._device))

    def respond(self, search: Tensor, kernels: Tensor) -> list[np.ndarray]:
        outputs = self._network(search, kernels)
        return [output.cpu().numpy() for output in (outputs if isinstance(outputs, tuple) else [outputs])]


class CpuRunner(Runner):
    """Torch's fixed cost for each layer outweighs such small ones. The graphs are traced from its modules,
    so each network is still written once, and a crop's answer is the same to the bit in any batch."""

    def __init__(self, network: SiameseNetwork) -> None:
        super().__init__(network)
        profile, embedding = network.profile, _Embedding(network)
        sizes = profile.template_size, profile.search_size
        template, search = (torch.zeros(1, size, size, 6, dtype=torch.uint8) for size in sizes)
        self._embed = {crop.shape[1]: _compiled(embedding, crop) for crop in (template, search)}
        self._respond = _compiled(network, network.embed(search), network.kernels(network.embed(template)))

    def embed(self, crops: np.ndarray) -> Tensor:
        return torch.from_numpy(self._embed[crops.shape[1]](crops)[0])

    def respond(self, search: Tensor, kernels: Tensor) -> list[np.ndarray]:
        return self._respond(search.numpy(), kernels.numpy())


class _Embedding(nn.Module):
    def __init__(self, network: SiameseNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, crops: Tensor) -> Tensor:
        return self.network.embed(crops)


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
