"""The device's copy of the host's arrays, in one block that graphs can rely on not to move."""

import math
import weakref
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

CAPACITY = 48 * 2**22
_ALIGNMENT = 48
"""Bytes: whole pixels of three, and whole numbers of any kind."""
_TYPES = {np.dtype(name): getattr(torch, name) for name in ("uint8", "int32", "float32")}


class ShelfFullError(MemoryError):
    """The shelf has been emptied, and what was being put on it must be put again."""


class Shelf:
    """It fills from one end and is emptied when full, so whatever is new lies in one stretch."""

    def __init__(self, device: torch.device) -> None:
        self._bytes = torch.zeros(CAPACITY, dtype=torch.uint8, device=device)
        self._staging = host_buffer(0, device)
        self._kept: dict[int, tuple[weakref.ref[np.ndarray], int]] = {}
        self._new: list[tuple[int, np.ndarray]] = []
        self._top = 0

    def put(self, array: np.ndarray) -> int:
        """Where it will lie after the upload, in bytes."""
        start = self._top
        self._top += -(-array.nbytes // _ALIGNMENT) * _ALIGNMENT
        if self._top > len(self._bytes):
            raise ShelfFullError
        self._new.append((start, array))
        return start

    def keep(self, array: np.ndarray) -> int:
        """For an array that never changes, and so goes up only once."""
        known = self._kept.get(id(array))
        if known is None or known[0]() is not array:
            known = self._kept[id(array)] = weakref.ref(array), self.put(array)
        return known[1]

    def upload(self, gather: Callable[[], list[np.ndarray]]) -> list[Tensor]:
        """The arrays that `gather` returns, on the device, in one copy with all that it puts and keeps."""
        first = self._top
        try:
            placed = [(self.put(array), array) for array in gather()]
            self._send(first)
        except BaseException:
            self._kept, self._top = {}, 0
            raise
        finally:
            self._new = []
        return [
            self._bytes[start : start + array.nbytes].view(_TYPES[array.dtype]).view(array.shape)
            for start, array in placed
        ]

    def pixels(self, positions: Tensor) -> Tensor:
        """Positions count pixels."""
        return self._bytes.view(-1, 3)[positions]

    def floats(self, starts: Tensor, shape: tuple[int, ...]) -> Tensor:
        """An array of one shape from each start."""
        positions = starts[:, None] // 4 + torch.arange(math.prod(shape), device=starts.device)
        return self._bytes.view(torch.float32)[positions].view(-1, *shape)

    def _send(self, first: int) -> None:
        length = self._top - first
        if len(self._staging) < length:
            self._staging = host_buffer(2 * length, self._bytes.device)
        staging = self._staging.numpy()
        for start, array in self._new:
            np.ndarray(array.shape, array.dtype, staging, start - first)[...] = array
        # Every call ends by waiting for its answer, so the last upload has left the staging buffer.
        self._bytes[first : self._top].copy_(self._staging[:length], non_blocking=self._bytes.is_cuda)


def host_buffer(length: int, device: torch.device) -> Tensor:
    return torch.empty(length, dtype=torch.uint8, pin_memory=device.type == "cuda")
