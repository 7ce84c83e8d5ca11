"""Writing a file so that a failure leaves the old one whole."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tracker_core.errors import WakelineError

MAX_ANNOTATION_BYTES = 2**30


def check_annotation_size(path: Path, size: int) -> None:
    if size > MAX_ANNOTATION_BYTES:
        raise WakelineError(f"{path}: is past the limit of 1 GiB for a project or a file of annotations")


def check_writable(path: Path) -> None:
    """Refuse a destination before the work that would fill it is done."""
    if path.is_dir():
        raise WakelineError(f"{path}: is a folder, not a file")
    if not path.parent.is_dir():
        raise WakelineError(f"{path}: the folder {path.parent} does not exist")
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise WakelineError(f"{path}: no permission to write here")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has ended without error."""
    check_writable(path)
    destination = path.resolve()  # Replace a link's target, not the link.
    with _scratch_for(path) as scratch:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if destination.exists():
            shutil.copymode(destination, scratch)
        scratch.replace(destination)


def check_fillable(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise WakelineError(
            f"{folder}: exists already; name a new or an empty folder, so that nothing is lost"
        )


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder whose contents become those of `folder` once the block has ended without
    error."""
    check_fillable(folder)
    with _scratch_for(folder) as scratch:
        scratch.mkdir(parents=True)
        yield scratch
        if not folder.exists():
            scratch.rename(folder)
            return
        # It may be somebody's working directory, so it stays.
        for entry in list(scratch.iterdir()):
            entry.rename(folder / entry.name)


@contextmanager
def _scratch_for(path: Path) -> Iterator[Path]:
    scratch = path.resolve().with_name(f".{path_key(path)}-{uuid.uuid4().hex}.part")
    try:
        yield scratch
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise WakelineError(f"{path}: could not be written: {cause}") from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True) if scratch.is_dir() else scratch.unlink(missing_ok=True)


def remove_scraps(path: Path) -> None:
    """What a process that was killed while it wrote `path` has left. Nobody may be writing it now."""
    with suppress(OSError):
        for scrap in path.resolve().parent.glob(f".{path_key(path)}-*.part"):
            scrap.unlink()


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
