"""`Crop.cut` for a whole batch, on the device."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import torch
from torch import Tensor

from tracker_core.networks.crops import Crop, Layer, median, odd
from tracker_core.networks.runners.on_device.shelf import Shelf

_BLACK, _WHITE = (Layer(np.full((1, 1, 3), level, np.uint8), 0, 0, 0) for level in (0, 255))
_FARTHEST = 2**20
_ABSTAINING = _BLACK._replace(hole=(0, 0, _FARTHEST, _FARTHEST))


def tables(crops: Sequence[Crop], shelf: Shelf) -> tuple[np.ndarray, np.ndarray]:
    """For each crop and layer: where its picture lies, its size and its hole; and its grid."""
    depth = max(len(odd(crop.votes)) for crop in crops)
    sources, grids = [], []
    for seen, votes, _ in crops:
        votes = odd(votes) or [_ABSTAINING][:depth]
        # A black and a white vote leave the median where it was.
        for layer in (seen, *votes, *(_BLACK, _WHITE) * ((depth - len(votes)) // 2)):
            pixels, x, y, step, hole = layer
            start = shelf.put(pixels) if layer is seen else shelf.keep(pixels)
            sources.append((start // 3, pixels.shape[1], pixels.shape[0], *hole))
            grids.append((x, y, step))
    shape = len(crops), 1 + depth, -1
    whole_numbers = np.array(sources).clip(max=2**31 - 1).astype(np.int32)
    return whole_numbers.reshape(shape), np.array(grids, np.float32).reshape(shape)


def cut(shelf: Shelf, sources: Tensor, grids: Tensor, size: int) -> Tensor:
    """(crops, size, size, 6) bytes."""
    start, width, height, left, top, right, bottom = sources.long()[..., None, None].unbind(2)
    x, y, step = grids[..., None, None].unbind(2)
    columns = torch.arange(size, device=grids.device)
    rows = columns[:, None]
    taps = product(_taps(x + step * columns, width), _taps(y + step * rows, height))
    frames, votes, known = [], [], []
    for (column, across, in_row), (row, down, in_column) in taps:
        values = shelf.pixels(start + row * width + column) * (across * down)[..., None]
        inside = (in_row & in_column)[:, 1:]
        frames.append(values[:, 0])
        votes.append(values[:, 1:] * inside[..., None])
        known.append((across * down)[:, 1:] * inside)
    seen = torch.stack(frames).sum(0).round()
    background = seen
    if sources.shape[1] > 1:
        voted = torch.stack(votes).sum(0) + (1 - torch.stack(known).sum(0))[..., None] * seen[:, None]
        in_hole = (left <= columns) & (columns < right) & (top <= rows) & (rows < bottom)
        voted = torch.where(in_hole[:, 1:, ..., None], seen[:, None], voted.round())
        background = median(list(voted.unbind(1)), torch.minimum, torch.maximum)
    return torch.cat([seen, background], dim=-1).to(torch.uint8)


def _taps(places: Tensor, length: Tensor) -> list[tuple[Tensor, Tensor, Tensor]]:
    """For the pixel on either side of each place: the nearest that exists, its weight, and if it exists."""
    before = places.floor()
    taps = []
    for index, weight in ((before.long(), 1 - (places - before)), (before.long() + 1, places - before)):
        nearest = torch.minimum(index.clamp(min=0), length - 1)
        taps.append((nearest, weight, nearest == index))
    return taps
