"""Functions of tensors, each recorded as a CUDA graph for the shapes that it is called with."""

from collections.abc import Callable, Hashable
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from torch import Tensor

from tracker_core.networks.runners.on_device.shelf import host_buffer

Function = Callable[..., tuple[Tensor, ...]]
_REHEARSALS = 2
"""Runs before the recording, in which the libraries choose their kernels and make their handles."""


class Programs:
    """The graphs share their memory, which is safe since each answer is read before the next call."""

    def __init__(self, device: torch.device, *, captures: bool) -> None:
        self._device = device
        self._stream = torch.cuda.Stream(device) if captures else None
        self._programs: dict[Hashable, _Program] = {}
        self._pool: Any = None
        self._landing = host_buffer(0, device)

    def run(self, name: Hashable, function: Function, inputs: list[Tensor]) -> list[np.ndarray]:
        """A name must always come with the same function."""
        key = name, *(each.shape for each in inputs)
        with torch.cuda.device(self._device) if self._stream else nullcontext():
            if (program := self._programs.get(key)) is None:
                program = _Program(function, inputs)
                if self._stream:
                    self._pool = self._pool if self._programs else torch.cuda.graph_pool_handle()
                    program.record(self._stream, self._pool)
                self._programs[key] = program
            packed = program(inputs)
        if len(self._landing) < len(packed):
            self._landing = host_buffer(2 * len(packed), self._device)
        landed = self._landing[: len(packed)].copy_(packed).numpy()
        return [np.ndarray(shape, kind, landed, start).copy() for shape, kind, start in program.layout]

    def clear(self) -> None:
        self._programs.clear()
        if self._device.type == "cuda":
            torch.cuda.empty_cache()


class _Program:
    def __init__(self, function: Function, examples: list[Tensor]) -> None:
        self._function, self._inputs = function, [each.clone() for each in examples]
        self._graph: torch.cuda.CUDAGraph | None = None
        self.layout: list[tuple[tuple[int, ...], type, int]] = []
        """Each output's shape, type and first byte."""

    def __call__(self, inputs: list[Tensor]) -> Tensor:
        """All the outputs, as one row of bytes."""
        for own, given in zip(self._inputs, inputs, strict=True):
            own.copy_(given)
        if self._graph is None:
            return self._packed()
        self._graph.replay()
        return self._recorded

    def record(self, stream: torch.cuda.Stream, pool: Any) -> None:
        stream.wait_stream(torch.cuda.current_stream())
        # Also round the recording, which leaves its stream current if it fails.
        with torch.cuda.stream(stream):
            for _ in range(_REHEARSALS):
                self._packed()
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, pool, stream, capture_error_mode="thread_local"):
                self._recorded = self._packed()
        torch.cuda.current_stream().wait_stream(stream)
        self._graph = graph

    def _packed(self) -> Tensor:
        parts: list[Tensor] = []
        self.layout = []
        for output in self._function(*self._inputs):
            is_real = output.is_floating_point()
            self.layout.append((output.shape, np.float32 if is_real else np.uint8, sum(map(len, parts))))
            parts.append((output.float() if is_real else output).contiguous().view(-1).view(torch.uint8))
        return torch.cat(parts)
