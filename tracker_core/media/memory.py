"""Giving the memory of frames back to the system."""

import ctypes
import sys


def return_freed_memory() -> None:
    """glibc keeps what a thread has freed for that thread: half a GiB for each that has decoded a scene."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
