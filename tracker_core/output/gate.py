"""The one gate for writing results, from the command line, the library and the window.

It never replaces an input, a clip or a clip's frame. It replaces a project that holds a person's work only
when told to overwrite. The old result stays until the new one is whole, and nothing stale is left.
"""

import filecmp
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import NoReturn

from tracker_core.annotations import project_file
from tracker_core.annotations.claim import Claim
from tracker_core.annotations.project import Project
from tracker_core.errors import WakelineError
from tracker_core.files import check_writable, flush, naming_write_errors, replacing
from tracker_core.media.clip import Clip
from tracker_core.media.frame_files import IMAGE_SUFFIXES, images_in
from tracker_core.media.opening import VIDEO_SUFFIXES
from tracker_core.output.folders import files_under, move_into, nearest_existing, remove
from tracker_core.output.human_work import work_lost
from tracker_core.output.receipt import Receipt, signature_of
from tracker_core.output.signing import is_signed, sign
from tracker_core.scratch import scratch_folder

_FOOTAGE_SUFFIXES = {*IMAGE_SUFFIXES, *VIDEO_SUFFIXES}
_SNIFFED_BYTES = 8192

Stage = Callable[[Path], Path]
"""Takes a destination, and gives the scratch path to write it to."""


class Gate:
    """Each `check_` method refuses a destination before the work that would fill it. Writing checks again."""

    def __init__(
        self,
        inputs: Iterable[Path] = (),
        clip: Clip | None = None,
        *,
        overwrite: bool = False,
        receipt: Receipt | None = None,
    ) -> None:
        """With a `receipt`, the result's files are recorded in it, and no others are ever replaced."""
        self._inputs = list(inputs)
        self._clip = clip
        self._overwrite = overwrite
        self._receipt = receipt
        self._is_provisional = False

    @classmethod
    def of(cls, project: Project, clip: Clip | None, *, overwrite: bool = False) -> "Gate":
        """For whatever is made from a project."""
        return cls([*project.sources, project.clip.path], clip, overwrite=overwrite)

    def for_provisional_result(self) -> "Gate":
        """A gate whose result `withdraw` can remove later."""
        gate = copy(self)
        gate._is_provisional = True
        return gate

    def check_text(self, path: Path) -> None:
        self.check_unprotected(path)
        if path.suffix.lower() in (*_FOOTAGE_SUFFIXES, project_file.SUFFIX):
            _refuse(path, f"a name that ends in {path.suffix} is for a clip or a project; choose another")
        if _is_binary(path):
            _refuse(path, "is not a text file, and may be a clip; choose another name")

    def check_picture(self, path: Path) -> None:
        """For a PNG or an MP4. Those that Wakeline wrote are results, and others may be footage."""
        self.check_unprotected(path)
        is_video = path.suffix.lower() in VIDEO_SUFFIXES
        if _is_binary(path) and not is_signed(path):
            if is_video:
                _refuse(path, "is a video that Wakeline did not render; choose another name, or delete it")
            if _is_named_like(path, images_in(path.resolve().parent)):
                _refuse(path, "is one of a folder's frames; choose another name, or delete it")
        if not is_video and _is_named_like(path, self._clip_files):
            _refuse(path, "would become one of the clip's frames; choose another folder")

    def check_project(self, path: Path, new: Project) -> None:
        self.check_unprotected(path)
        if not self._overwrite and _is_binary(path) and (work := work_lost(path, new)):
            _refuse(path, f"holds {work}, which would be lost; choose another name, or give --overwrite")

    def check_folder(self, path: Path) -> None:
        """It must be new, empty, or just as an earlier export left it."""
        with naming_write_errors(path):
            holder = nearest_existing(path)
            if not holder.is_dir():
                _refuse(path, f"cannot be made a folder, since {holder} is a file")
            if not os.access(holder, os.W_OK | os.X_OK):
                _refuse(path, "no permission to write here")
            if not path.exists():
                return
            receipt = Receipt(path.resolve())
            for file in files_under(path.resolve()):
                if not receipt.vouches_for(file) or self._is_protected(file):
                    _refuse(path, "exists already; name a new or an empty folder, so that nothing is lost")

    @contextmanager
    def text(self, path: Path) -> Iterator[Path]:
        """Yield a scratch path, which replaces `path` if the block ends without error."""
        self.check_text(path)
        with replacing(path) as scratch:
            yield scratch

    @contextmanager
    def picture(self, path: Path) -> Iterator[Path]:
        """As `text`, for a PNG or an MP4."""
        self.check_picture(path)
        with replacing(path) as scratch:
            yield scratch
            sign(scratch, path.suffix)

    def save_project(self, project: Project, path: Path) -> None:
        with Claim(path):
            self.check_project(path, project)
            with self.files(path) as stage:
                project_file.save_project(project, stage(path), location=path)

    @contextmanager
    def files(self, result: Path, *, may_vary: bool = False) -> Iterator[Stage]:
        """Write a result of several files, in or under the folder of `result`, all or none.

        If their names `may_vary` from run to run, those that an earlier run wrote and this one does not
        are removed, unless they have been changed since.
        """
        receipt = self._receipt or (Receipt(result) if may_vary or self._is_provisional else None)
        staged: dict[Path, Path] = {}
        scratch_folders: dict[Path, Path] = {}
        numbers = count()
        with naming_write_errors(result), ExitStack() as stack:

            def stage(path: Path) -> Path:
                holder = nearest_existing(path.resolve().parent)
                if holder not in scratch_folders:
                    scratch_folders[holder] = stack.enter_context(scratch_folder(holder))
                staged[path] = scratch_folders[holder] / f"{next(numbers)}{path.suffix}"
                return staged[path]

            yield stage
            for path, scratch in staged.items():
                if path.exists():
                    self.check_unprotected(path)
                flush(scratch, like=path)
            signatures = {path: signature_of(scratch) for path, scratch in staged.items()} if receipt else {}
            with self._recording(receipt, signatures, result.parent):
                for path, scratch in staged.items():
                    move_into(scratch, path.resolve())

    @contextmanager
    def folder(self, path: Path) -> Iterator[Path]:
        """Yield a scratch folder, whose contents become those of `path` if the block ends without error."""
        self.check_folder(path)
        destination = path.resolve()
        with naming_write_errors(path), scratch_folder(nearest_existing(path)) as holder:
            scratch = holder / "new"
            scratch.mkdir()
            yield scratch
            self.check_folder(path)
            receipt = Receipt(destination)
            staged = {destination / file.relative_to(scratch): file for file in files_under(scratch)}
            _check_footage_stays(path, filter(Path.is_file, receipt.files), staged)
            with self._recording(
                receipt, {own: signature_of(new) for own, new in staged.items()}, destination
            ):
                move_into(scratch, destination)

    def withdraw(self, result: Path) -> None:
        """Remove a result that a newer one has made stale, unless it has been changed since."""
        receipt = Receipt(result)
        if receipt.files:
            with naming_write_errors(result), self._recording(receipt, {}, result.parent):
                pass

    @contextmanager
    def _recording(self, receipt: Receipt | None, new: Mapping[Path, str], root: Path) -> Iterator[None]:
        """Keep the receipt true while the block puts the new files in place, then remove the stale ones."""
        if receipt is None:
            yield
            return
        receipt.begin(new)
        yield
        for file in receipt.files:
            if file not in new and receipt.vouches_for(file) and not self._is_protected(file):
                remove(file, root)
        receipt.finish(new)

    def check_unprotected(self, path: Path) -> None:
        """What every file must pass, whatever its kind."""
        check_writable(path)
        if not path.exists():
            return
        if _identity(path) in self._clip_identities:
            _refuse(path, "is the clip, or a part of it; choose another name")
        if self._is_protected(path):
            _refuse(path, "is a file being read, which would be lost; choose another name")
        if self._receipt and not self._receipt.vouches_for(path):
            _refuse(path, "was made or changed by other means; delete it to have it made again")

    def _is_protected(self, path: Path) -> bool:
        identity = _identity(path)
        return identity in self._input_identities or identity in self._clip_identities

    @cached_property
    def _clip_files(self) -> list[Path]:
        return self._clip.files() if self._clip else []

    @cached_property
    def _clip_identities(self) -> set[object]:
        return set(map(_identity, self._clip_files))

    @cached_property
    def _input_identities(self) -> set[object]:
        return set(map(_identity, self._inputs))


def _identity(path: Path) -> object:
    """The same for every name of a file, through links and in any case."""
    try:
        status = path.stat()
    except OSError:
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


def _is_binary(path: Path) -> bool:
    """False if there is no such file."""
    if not path.is_file():
        return False
    with naming_write_errors(path), path.open("rb") as stream:
        return b"\0" in stream.read(_SNIFFED_BYTES)


def _is_named_like(picture: Path, files: Iterable[Path]) -> bool:
    """Whether another picture of its folder has the same name but for the numbers."""
    picture = picture.resolve()
    pattern = re.compile(r"\d+".join(map(re.escape, re.split(r"\d+", picture.stem))), re.IGNORECASE)
    alike = (file for file in files if file.name != picture.name and pattern.fullmatch(file.stem))
    return any(file.parent.resolve() == picture.parent for file in alike)


def _check_footage_stays(folder: Path, old: Iterable[Path], staged: Mapping[Path, Path]) -> None:
    """An earlier export's frames may be some project's clip by now, so they may only be written alike."""
    for file in old:
        is_footage = file.suffix.lower() in _FOOTAGE_SUFFIXES
        if is_footage and not (file in staged and filecmp.cmp(file, staged[file], shallow=False)):
            _refuse(folder, "exists already, with other frames; name a new or an empty folder")


def _refuse(path: Path, cause: str) -> NoReturn:
    raise WakelineError(f"{path}: {cause}")
