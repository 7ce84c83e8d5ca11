"""Marking the pictures and videos that Wakeline writes, so that they can be told from footage."""

import os
import struct
import zlib
from pathlib import Path

_MARK = b"Software\0Wakeline"
_PNG_END_BYTES = 12
"""The IEND chunk."""
_TAIL_BYTES = 64


def sign(file: Path, suffix: str) -> None:
    """Add a text chunk to a PNG, or a `free` box to an MP4. Every reader passes over both."""
    with file.open("rb+") as stream:
        if suffix.lower() == ".png":
            stream.seek(-_PNG_END_BYTES, os.SEEK_END)
            end = stream.read()
            chunk = b"tEXt" + _MARK
            stream.seek(-_PNG_END_BYTES, os.SEEK_END)
            stream.write(struct.pack(">I", len(_MARK)) + chunk + struct.pack(">I", zlib.crc32(chunk)) + end)
        else:
            stream.seek(0, os.SEEK_END)
            stream.write(struct.pack(">I", 8 + len(_MARK)) + b"free" + _MARK)


def is_signed(file: Path) -> bool:
    with file.open("rb") as stream:
        stream.seek(max(file.stat().st_size - _TAIL_BYTES, 0))
        return _MARK in stream.read()
