"""Looking into a destination folder, and moving a finished result into it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tracker_core.scratch import SCRATCH_PREFIX

_SYSTEM_NAMES = {
    *(".ds_store", ".localized", ".trashes", ".fseventsd", ".spotlight-v100", ".temporaryitems"),
    *("thumbs.db", "desktop.ini", "system volume information", "$recycle.bin"),
    *("lost+found", ".directory", ".gitkeep", ".keep"),
}
"""What operating systems and tools leave in a folder that a person sees as empty."""


def files_under(folder: Path) -> Iterator[Path]:
    """All but what the system leaves, one at a time. Links count as files."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.lower() in _SYSTEM_NAMES or entry.name.startswith(
                (SCRATCH_PREFIX, "._", ".Trash-")
            ):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from files_under(folder / entry.name)
            else:
                yield folder / entry.name


def nearest_existing(path: Path) -> Path:
    absolute = path.resolve()
    return next(each for each in (absolute, *absolute.parents) if each.exists())


def move_into(source: Path, destination: Path) -> None:
    """Rename a file or a folder. Folders that exist stay, since one may be a mount point or in use."""
    if source.is_dir() and destination.is_dir():
        for entry in list(source.iterdir()):
            move_into(entry, destination / entry.name)
    else:
        destination.parent.mkdir(parents=True, exist_ok=True)
        source.replace(destination)


def remove(file: Path, root: Path) -> None:
    """Delete a file, and the folders under `root` that this leaves empty."""
    file.unlink()
    with suppress(OSError):
        for folder in file.parents:
            if folder == root:
                break
            folder.rmdir()
