"""From a network's modules to ONNX graphs."""

import io
import threading
import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from tracker_core.networks.runners.by_onnx import Graphs
from tracker_core.networks.siamese import SiameseNetwork

_EXPORTING = threading.Lock()
"""Torch can export only one graph at a time."""


@torch.no_grad()
def trace(network: SiameseNetwork) -> Graphs:
    profile = network.profile
    sizes = profile.template_size, profile.glance_size, profile.search_size
    templates, glances, searches = (torch.zeros(2, size, size, 6, dtype=torch.uint8) for size in sizes)
    kernels = network.template(templates)[0]
    return Graphs(
        _graph(network, network.template, crops=templates),
        _graph(network, network.respond, crops=glances, kernels=kernels, rows=torch.arange(2)),
        _graph(network, network.respond, crops=searches[:1], kernels=kernels[:1]),
    )


class _Function(nn.Module):
    def __init__(self, network: SiameseNetwork, function: Callable[..., Any]) -> None:
        super().__init__()
        self.network, self._function = network, function

    def forward(self, *inputs: Tensor) -> Any:
        return self._function(*inputs)


def _graph(network: SiameseNetwork, function: Callable[..., Any], **examples: Tensor) -> bytes:
    """An example of two rows stands for any number."""
    graph: Any = io.BytesIO()
    outputs = [f"output{number}" for number in range(len(function(*examples.values())))]
    varying = (
        {name: {0: f"{name}_rows"} for name in (*examples, *outputs)} if len(examples["crops"]) > 1 else {}
    )
    with _EXPORTING, warnings.catch_warnings(action="ignore"):
        # The tracing exporter takes a fraction of a second, and its successor many.
        torch.onnx.export(
            _Function(network, function).eval(),
            tuple(examples.values()),
            graph,
            input_names=list(examples),
            output_names=outputs,
            dynamic_axes=varying,
            dynamo=False,
        )
    return graph.getvalue()
