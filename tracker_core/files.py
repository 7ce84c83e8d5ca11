"""Writing a file so that a failure leaves the old one whole, and other small jobs on files.

What may be replaced at all is decided by `output.gate`.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from tracker_core.errors import WakelineError
from tracker_core.scratch import scratch_folder

MAX_ANNOTATION_BYTES = 2**30
_FILES_READ: ContextVar[tuple[set[Path], ...]] = ContextVar("files_read", default=())


class WriteError(WakelineError):
    """The system could not write a file."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: could not be written: {self.cause}"


def check_annotation_size(path: Path, size: int) -> None:
    if size > MAX_ANNOTATION_BYTES:
        raise WakelineError(f"{path}: is past the limit of 1 GiB for a project or a file of annotations")


@contextmanager
def recording_reads() -> Iterator[set[Path]]:
    """Yield a set that collects the files of annotations that this thread reads, sidecars included."""
    files: set[Path] = set()
    token = _FILES_READ.set((*_FILES_READ.get(), files))
    try:
        yield files
    finally:
        _FILES_READ.reset(token)


def record_read(path: Path) -> None:
    for files in _FILES_READ.get():
        files.add(path.absolute())


def check_writable(path: Path) -> None:
    """Refuse a destination before the work that would fill it is done."""
    with naming_write_errors(path):
        folder = path.resolve().parent
        if path.is_dir():
            raise WakelineError(f"{path}: is a folder, not a file")
        if path.exists() and not path.is_file():
            raise WakelineError(f"{path}: is a device or a pipe, not a file")
        if not folder.is_dir():
            raise WakelineError(f"{path}: the folder {path.parent} does not exist")
        if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
            raise WakelineError(f"{path}: no permission to write here")


@contextmanager
def naming_write_errors(path: Path) -> Iterator[None]:
    """Turn the system's errors into one line that names `path`, and never a scratch file."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(abs(error.errno)) if error.errno else str(error)
        raise WriteError(path, cause) from error
    except WriteError as error:
        raise WriteError(path, error.cause) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has ended without error."""
    check_writable(path)
    destination = path.resolve()  # Replace a link's target, not the link.
    with naming_write_errors(path), scratch_folder(destination.parent) as folder:
        scratch = folder / "new.part"
        yield scratch
        flush(scratch, like=destination)
        scratch.replace(destination)


def flush(scratch: Path, like: Path) -> None:
    """Make sure that a file is on the disk, with the permissions of the one that it is to replace."""
    with scratch.open("rb+") as written:
        os.fsync(written.fileno())
    if like.exists():
        shutil.copymode(like, scratch)


def path_key(path: Path) -> str:
    """The same for every spelling of a path, and fit for a file's name."""
    return hashlib.sha256(os.fsencode(os.path.normcase(path.resolve()))).hexdigest()[:16]


def stamp_of(path: Path) -> tuple[int, int] | None:
    """It changes when the file does. None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def state_folder(name: str) -> Path:
    """For what Wakeline keeps of its own accord."""
    from platformdirs import user_state_path

    return Path(os.environ.get("WAKELINE_STATE") or user_state_path("Wakeline", appauthor=False)) / name


def cache_folder(name: str) -> Path:
    """For what can be made again."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("WAKELINE_STATE") or user_cache_path("Wakeline", appauthor=False)) / name


def write_text(path: Path, text: str) -> None:
    """As UTF-8, making the folders that lead to it."""
    make_folder(path.parent)
    with replacing(path) as scratch:
        scratch.write_text(text, "utf-8", newline="")


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WakelineError(f"{path}: cannot be made a folder: {error.strerror}") from error


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
