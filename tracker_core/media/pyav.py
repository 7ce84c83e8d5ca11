"""PyAV, made safe beside Qt. Import it from here."""

import ctypes
import sys

import av

__all__ = ["av"]

if sys.version_info < (3, 12):
    # PyAV 19.2 drops a few references to None with each frame, having raised its count to 2**61. PySide6
    # reads only the low 32 bits, and aborts as they pass zero, some 10,000 frames on.
    # From Python 3.12 these are immortal.
    for constant in (None, True, False):
        ctypes.c_ssize_t.from_address(id(constant)).value += 2**30
