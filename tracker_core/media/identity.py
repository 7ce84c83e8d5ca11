"""Knowing a clip by its content: a cheap fingerprint, for projects."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from tracker_core.media.sampling import evenly_spaced

_SAMPLED_FILES = 16
_SAMPLED_BYTES = 8 * 2**20
"""Read for a fingerprint, over all the sampled files."""
_BLOCK_BYTES = 2**14
_FEWEST_TO_ALLOW_A_CHANGE = 8
"""With this many sampled frames, one may differ: a frame can be damaged or mended in the same clip."""


def fingerprint_of(files: Sequence[Path]) -> str:
    """Digests of a few evenly spaced files of a clip, parted by spaces. Names and dates play no part."""
    sampled = [files[index] for index in evenly_spaced(len(files), _SAMPLED_FILES)]
    return " ".join(_sampled_digest(file, _SAMPLED_BYTES // len(sampled)) for file in sampled)


def fingerprints_match(one: str, other: str) -> bool:
    ours, theirs = one.split(), other.split()
    if len(ours) != len(theirs):
        return False
    changed = sum(our != their for our, their in zip(ours, theirs, strict=True))
    # Blank frames are alike in any two clips, so only distinct ones count as evidence.
    return changed == 0 or (changed == 1 and len(set(ours)) >= _FEWEST_TO_ALLOW_A_CHANGE)


def _sampled_digest(file: Path, budget: int) -> str:
    """Of a file's size and of evenly spaced blocks. A file within the budget of bytes is read whole."""
    digest = hashlib.sha256()
    try:
        with file.open("rb") as stream:
            size = stream.seek(0, os.SEEK_END)
            digest.update(str(size).encode())
            for block in evenly_spaced(-(-size // _BLOCK_BYTES), budget // _BLOCK_BYTES):
                stream.seek(block * _BLOCK_BYTES)
                digest.update(stream.read(_BLOCK_BYTES))
    except OSError:
        return "unreadable"
    return digest.hexdigest()[:16]
