"""A network's input, described so that either the host or a device can cut it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from tracker_core.geometry import Image

SAMPLING = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
Item = TypeVar("Item")


class Layer(NamedTuple):
    """A square grid of places in a picture."""

    pixels: Image
    x: float
    y: float
    """Of the first place, counted from the centre of the first pixel."""
    step: float
    hole: tuple[int, int, int, int] = (0, 0, 0, 0)
    """The left, top, right and bottom of the places that it knows nothing of."""

    def resampled(self, size: int, onto: Image | None = None) -> Image:
        """Past the picture and in the hole `onto` shows through. Without one, the edge repeats."""
        pixels, x, y, step, (left, top, right, bottom) = self
        matrix, (height, width, _) = np.array([[step, 0, x], [0, step, y]]), pixels.shape
        # Leaving pixels alone takes OpenCV twice as long, so it is only asked to where the picture ends.
        if onto is None or (x > 0 and y > 0 and x + step * size < width - 1 and y + step * size < height - 1):
            image = cv2.warpAffine(pixels, matrix, (size, size), None, SAMPLING, cv2.BORDER_REPLICATE)
        else:
            image = cv2.warpAffine(
                pixels, matrix, (size, size), onto.copy(), SAMPLING, cv2.BORDER_TRANSPARENT
            )
        if onto is not None and right and bottom and left < size and top < size:
            image[top:bottom, left:right] = onto[top:bottom, left:right]
        return image


class Crop(NamedTuple):
    """Six channels: the frame, then the median of some votes on its background."""

    seen: Layer
    votes: Sequence[Layer]
    size: int

    def cut(self) -> Image:
        """Where nothing is known of the background the frame stands in, which reads as "no motion"."""
        seen = self.seen.resampled(self.size)
        votes = [vote.resampled(self.size, seen) for vote in self.votes]
        return cv2.merge((seen, median(odd(votes), np.minimum, np.maximum) if votes else seen))


def odd(votes: Sequence[Item]) -> list[Item]:
    """The oldest vote counts twice, being the least likely to hold the target where it is now."""
    return [*votes, *votes[: 1 - len(votes) % 2]]


def median(
    votes: list[Item], lower: Callable[[Item, Item], Item], higher: Callable[[Item, Item], Item]
) -> Item:
    """Of an odd number of images, by a partial bubble sort: for five, many times faster than a full one."""
    for _ in range(len(votes) // 2 + 1):
        largest, rest = votes[0], []
        for vote in votes[1:]:
            rest.append(lower(largest, vote))
            largest = higher(largest, vote)
        votes = rest
    return largest
