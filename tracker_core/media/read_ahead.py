"""Decoding on a thread of its own, a bounded way ahead of whoever uses the frames."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor

from tracker_core.geometry import Frame
from tracker_core.media.clip import Clip

_BUDGET_BYTES = 128 * 2**20
_FEWEST_FRAMES, _MOST_FRAMES = 2, 8


def read_ahead(clip: Clip, indices: range) -> Generator[Frame | None, None, None]:
    """The frames in order, with None for a damaged one. Any other error is raised when its turn comes."""
    depth = min(max(_BUDGET_BYTES // (3 * clip.width * clip.height), _FEWEST_FRAMES), _MOST_FRAMES)
    with clip.reader() as reader:
        frames = reader.views(indices)
        decoder = ThreadPoolExecutor(1, "decoder")
        try:
            pending = deque(decoder.submit(next, frames) for _ in indices[:depth])
            for position in range(len(indices)):
                image = pending.popleft().result()
                if position + depth < len(indices):
                    pending.append(decoder.submit(next, frames))
                yield image
        finally:
            decoder.shutdown(cancel_futures=True)
