"""Library settings that suit many small computations."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np
import torch

from tracker_core.networks.profiles import Profile

_HEAP_RESERVE = 30 * 2**20


@contextmanager
def lean_libraries(profile: Profile) -> Iterator[None]:
    """One thread each, unless the network is large: small crops gain nothing from more, and idle threads
    spin on the cores that the decoder and the window need. Enter it once a run, since a change of threads
    empties torch's caches."""
    # Having freed one block this large, glibc keeps smaller ones, and no longer faults them in every step.
    np.empty(_HEAP_RESERVE, np.uint8)
    torch_threads, opencv_threads = torch.get_num_threads(), cv2.getNumThreads()
    torch.set_num_threads(1 if profile.is_compact else torch_threads)
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        torch.set_num_threads(torch_threads)
        cv2.setNumThreads(opencv_threads)
