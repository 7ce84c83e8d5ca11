"""A key to every byte of a clip, by which stored results are known to be its own."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from tracker_core.errors import WakelineError
from tracker_core.media.frame_files import find_frames
from tracker_core.media.side_files import SideFiles, facts_file_of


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


def _whole_digest(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").digest()
    except OSError as error:
        if file.parent.is_dir() and os.path.lexists(file):
            return b"unreadable"  # A clip opens with such a frame blank.
        raise WakelineError(f"{file}: cannot be read: {error.strerror}") from error
