"""A compact network on a CPU. Torch's fixed cost for each layer outweighs such small ones, and torch itself
takes seconds to load."""

import os
from typing import Any, NamedTuple

import numpy as np

from tracker_core.networks.profiles import Profile
from tracker_core.networks.runners import HostRunner


class Graphs(NamedTuple):
    """Traced from the torch modules, so that each network is still written once."""

    templates: bytes
    glance: bytes
    search: bytes
    """For one crop and one kernel."""


class OnnxRunner(HostRunner):
    """A crop's answer is the same to the bit in any batch."""

    def __init__(self, graphs: Graphs, profile: Profile) -> None:
        self._glance_size = profile.glance_size
        self._templates, self._glance, self._search = map(_session, graphs)

    def templates(self, crops: np.ndarray) -> list[np.ndarray]:
        return self._templates.run(None, {"crops": crops})

    def answer(self, crops: np.ndarray, kernels: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
        if crops.shape[1] == self._glance_size:
            return self._glance.run(None, {"crops": crops, "kernels": kernels, "rows": rows})
        answers = [
            self._search.run(None, {"crops": crops[row, None], "kernels": own[None]})
            for row, own in zip(rows, kernels, strict=True)
        ]
        return [np.concatenate(output) for output in zip(*answers, strict=True)]


def _session(graph: bytes) -> Any:
    # ONNX Runtime reports its use to its maker, unless this is set before it starts.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows has a second channel, which only this closes.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
