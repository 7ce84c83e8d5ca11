"""Reading annotations from a zip file, as labelling tools export them."""

import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from tracker_core.errors import WakelineError
from tracker_core.files import check_annotation_size, record_read

_TEXT_SUFFIXES = {".txt", ".csv", ".xml", ".json", ".ini", ".yaml", ".yml", ".names", ".labels"}


@contextmanager
def unzipped(path: Path) -> Iterator[Path]:
    """Yield a temporary folder with a zip's text files, or any other path as it is.

    Errors name the zip, and not the temporary folder.
    """
    if path.suffix.lower() != ".zip" or path.is_dir():
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="wakeline-") as scratch:
        root = folder = Path(scratch).resolve() / "a" / "b"  # Deep, since readers look in folders above.
        _extract(path, root)
        while len(inside := list(folder.iterdir())) == 1 and _is_a_wrapper(inside[0]):
            folder = inside[0]
        try:
            yield folder
        except WakelineError as error:
            raise WakelineError(str(error).replace(str(root), str(path))) from error


def _is_a_wrapper(path: Path) -> bool:
    return path.is_dir() and path.name not in ("gt", "annotations", "labels", "labelTxt")


def _extract(path: Path, folder: Path) -> None:
    record_read(path)
    try:
        with zipfile.ZipFile(path) as archive:
            members = [
                member
                for member in archive.infolist()
                if PurePosixPath(member.filename).suffix.lower() in _TEXT_SUFFIXES
                and "__MACOSX" not in member.filename
            ]
            if not members:
                raise WakelineError(f"{path}: holds no file of annotations")
            check_annotation_size(path, sum(member.file_size for member in members))
            archive.extractall(folder, members)
    except OSError as error:
        raise WakelineError(f"{path}: cannot be unpacked: {error.strerror or error}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise WakelineError(f"{path}: is damaged or not a zip file: {error}") from error
