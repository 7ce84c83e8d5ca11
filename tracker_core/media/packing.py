"""Arrays of numbers as short text, which is cheap to compare and to write as JSON."""

import base64
import zlib

import numpy as np
from numpy.typing import ArrayLike

from tracker_core.geometry import Floats

_MOST_BYTES = 2**26


def pack(values: ArrayLike) -> str:
    """Little-endian doubles, compressed with zlib, in Base64. No values give empty text."""
    data = np.asarray(values, "<f8").tobytes()
    return base64.b64encode(zlib.compress(data)).decode() if data else ""


def unpack(text: str) -> Floats:
    """The values that `pack` was given, flattened. Raises ValueError if the text is damaged."""
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(text), _MOST_BYTES)
    except zlib.error as error:
        raise ValueError(f"packed numbers are damaged: {error}") from error
    return np.frombuffer(data, "<f8")
