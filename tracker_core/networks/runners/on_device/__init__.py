"""Any network on a GPU. A call is one upload, one replay of a graph, and one read-back."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from tracker_core.networks.crops import Crop
from tracker_core.networks.device import describe
from tracker_core.networks.runners import Pair
from tracker_core.networks.runners.on_device import cutting
from tracker_core.networks.runners.on_device.programs import Programs
from tracker_core.networks.runners.on_device.shelf import Shelf, ShelfFullError
from tracker_core.networks.siamese import SiameseNetwork

_COMPACT_BATCH, _PAPER_BATCH = 256, 8
_LARGEST_EXACT = 9
"""Larger batches are padded to a power of two, so that a few graphs serve for all."""


class DeviceRunner:
    """For one thread at a time. Unless it is `plain`, it works in half precision and, on CUDA, by graphs."""

    def __init__(self, network: SiameseNetwork, *, plain: bool = False) -> None:
        self._device = next(network.parameters()).device
        self._network, self._plain = network if plain else network.half(), plain
        self.device, self.device_name = str(self._device), describe(self._device)
        self.batch = _COMPACT_BATCH if network.profile.is_compact else _PAPER_BATCH
        self._shelf = Shelf(self._device)
        self._programs = Programs(self._device, captures=self._device.type == "cuda" and not plain)

    def templates(self, crops: np.ndarray) -> list[np.ndarray]:
        outputs = self._run("templates", self._network.template, lambda: [_padded(crops)])
        return [output[: len(crops)] for output in outputs]

    def respond(self, crops: Sequence[Crop], pairs: Sequence[Pair]) -> list[np.ndarray]:
        size, shape = crops[0].size, pairs[0].kernels.shape[1:]

        def tables() -> list[np.ndarray]:
            keep = self._shelf.keep
            picks = [(crop, keep(kernels) + scale * kernels[0].nbytes) for crop, kernels, scale in pairs]
            return list(map(_padded, (*cutting.tables(crops, self._shelf), np.array(picks, np.int32))))

        pixels, *outputs = self._run(size, partial(self._respond, size, shape), tables)
        return [pixels[: len(crops)], *(output[: len(pairs)] for output in outputs)]

    def release(self) -> None:
        """Give back all the memory that can be had again."""
        self._programs.clear()

    def _respond(
        self, size: int, shape: tuple[int, ...], sources: Tensor, grids: Tensor, picks: Tensor
    ) -> tuple[Tensor, ...]:
        pixels, (rows, starts) = cutting.cut(self._shelf, sources, grids, size), picks.long().unbind(1)
        kernels = self._shelf.floats(starts, shape).to(torch.float32 if self._plain else torch.float16)
        return pixels, *self._network.respond(pixels, kernels, rows)

    @torch.inference_mode()
    def _run(
        self,
        name: Hashable,
        function: Callable[..., tuple[Tensor, ...]],
        inputs: Callable[[], list[np.ndarray]],
    ) -> list[np.ndarray]:
        def in_precision(*tensors: Tensor) -> tuple[Tensor, ...]:
            # A cached cast would be freed under a graph that still uses it.
            with torch.autocast(self._device.type, torch.float16, not self._plain, cache_enabled=False):
                return function(*tensors)

        try:
            tensors = self._shelf.upload(inputs)
        except ShelfFullError:  # It has emptied itself.
            tensors = self._shelf.upload(inputs)
        outputs = self._programs.run(name, in_precision, tensors)
        if not all(np.isfinite(output).all() for output in outputs if output.dtype.kind == "f"):
            raise FloatingPointError("the network's answer overflowed")
        return outputs


def _padded(rows: np.ndarray) -> np.ndarray:
    count = len(rows)
    return (
        rows if count <= _LARGEST_EXACT else np.resize(rows, (1 << (count - 1).bit_length(), *rows.shape[1:]))
    )
