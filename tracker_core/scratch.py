"""Hidden folders for files that are not whole yet, and removing those of processes that were killed."""

import hashlib
import os
import platform
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

SCRATCH_PREFIX = ".wakeline-"
_ABANDONED_SECONDS = 7 * 24 * 3600
"""After this long, another machine's scratch folder is taken to be abandoned."""


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield a new, empty folder under `parent`, and so on its device. It is removed afterwards.

    A user's scratch folders share one hidden folder, and are named after their machine and process. So
    any later write into `parent` finds what a killed process left, without listing `parent` itself.
    """
    shared = parent / f"{SCRATCH_PREFIX}{_short_hash(os.path.expanduser('~'))}.part"  # noqa: PTH111  # It never raises.
    own = shared / f"{_short_hash(platform.node())}-{os.getpid()}-{uuid.uuid4().hex[:12]}"
    try:
        _make(own)
        _remove_abandoned(shared)
        yield own
    finally:
        shutil.rmtree(own, ignore_errors=True)
        with suppress(OSError):
            shared.rmdir()


def _make(own: Path) -> None:
    while True:
        with suppress(FileExistsError):
            own.parent.mkdir()
        try:
            own.mkdir()
            return
        except FileNotFoundError:
            # Another writer has just ended, and removed the shared folder.
            if own.parent.is_symlink():
                raise


def _remove_abandoned(shared: Path) -> None:
    for folder in shared.iterdir():
        with suppress(OSError, ValueError):
            machine, process, _ = folder.name.split("-")
            if machine == _short_hash(platform.node()):
                is_abandoned = not _is_running(int(process))
            else:
                is_abandoned = time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS
            if is_abandoned:
                shutil.rmtree(folder)


def _is_running(process: int) -> bool:
    if process == os.getpid():
        return True
    import psutil  # Seldom needed, and slow to load.

    try:
        return bool(psutil.Process(process).status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return True


def _short_hash(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:8]
