"""Knowing a clip by its content: a cheap fingerprint for projects, and a full key for stored results."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from tracker_core.errors import WakelineError
from tracker_core.media.frame_files import find_frames
from tracker_core.media.sampling import evenly_spaced
from tracker_core.media.side_files import SideFiles, facts_file_of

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


def content_key(path: Path, files: Sequence[Path] = ()) -> str:
    """A digest of every byte of a clip, of its frames' names, and of the side files that give time or place.

    `files` names the frames, where they are not all that the folder holds.
    """
    is_folder = bool(files) or path.is_dir()
    pictures = list(files or find_frames(path)[0]) if is_folder else [path]
    side_files = SideFiles()
    key = hashlib.sha256()
    for picture in pictures:
        name = picture.name if is_folder else ""
        key.update(os.fsencode(name) + b"\0" + _whole_digest(picture))
        for ending, file in side_files.of(picture).items():
            key.update(ending.encode() + b"\0" + _whole_digest(file))
    if is_folder and (facts := facts_file_of(pictures[0])):
        key.update(_whole_digest(facts))
    return key.hexdigest()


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


def _whole_digest(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").digest()
    except OSError as error:
        if file.parent.is_dir() and os.path.lexists(file):
            return b"unreadable"  # A clip opens with such a frame blank.
        raise WakelineError(f"{file}: cannot be read: {error.strerror}") from error
