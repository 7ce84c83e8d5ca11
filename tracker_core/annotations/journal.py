"""Unsaved work, kept in SQLite as it is done, to be offered back after a crash.

A journal holds the present state of each track that differs from the project file. That is right over the
file's old version and over its new one, so it does not matter at which moment of a save the process ends.
"""

import sqlite3
import uuid
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from tracker_core.annotations import records
from tracker_core.annotations.journal_contents import ContentsReader, ContentsWriter
from tracker_core.annotations.journal_database import READ_ERRORS, DamagedError, Reader, Writer
from tracker_core.annotations.journal_format_3 import Format3Reader
from tracker_core.annotations.project import Edit, Project
from tracker_core.annotations.project_file import load_project
from tracker_core.annotations.project_record import describe_project, project_from
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.files import stamp_of, state_folder

_DAMAGE = *READ_ERRORS, ValueError, LookupError, TypeError, AttributeError, OverflowError, WakelineError
"""What reading a damaged journal raises. One without checksums can hold any value anywhere."""
_PASSING_ERRORS = sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR
"""SQLite's primary result codes that say nothing against the file."""
_SQLITE_SUFFIXES = "", "-journal", "-wal", "-shm"


@dataclass(frozen=True)
class Leftover:
    """The journal of a window that ended without closing."""

    file: Path
    clip: Path
    base: Path | None
    """The project file, if the work was ever saved."""
    time: float
    track_ids: tuple[int, ...]
    """The tracks that have changes."""
    base_has_changed: bool
    losses: list[str] = field(default_factory=list, compare=False)
    """What `restore` found damaged and left out, in words."""

    @property
    def source(self) -> Path:
        return self.base or self.clip

    @property
    def tracks(self) -> int:
        return len(self.track_ids)

    def restore(self) -> Project:
        """Without its file, a project has only the tracks that were changed."""
        self.losses.clear()
        try:
            with _reading(self.file) as journal:
                project = project_from(journal.header, self._times(journal), self.base)
                project.tracks = self._saved_tracks()
                Edit(self._changed_tracks(journal)).apply(project)
        except (OSError, *_DAMAGE) as error:
            raise WakelineError(f"{self.file}: the unsaved work cannot be read ({error})") from error
        return project

    def discard(self) -> None:
        lock = _lock_of(self.file)
        with suppress(OSError):
            lock.acquire()
            _remove(self.file, lock)

    def _times(self, journal: ContentsReader | Format3Reader) -> np.ndarray:
        try:
            return journal.times()
        except _DAMAGE:
            self.losses.append("the frames' times")
            return np.empty(0)

    def _saved_tracks(self) -> dict[int, Track]:
        if not (self.base and self.base.exists()):
            return {}
        try:
            return load_project(self.base).tracks
        except WakelineError:
            self.losses.append(f"the tracks that are only in {self.base.name}, which cannot be read")
            return {}

    def _changed_tracks(self, journal: ContentsReader | Format3Reader) -> dict[int, Track | None]:
        tracks = {}
        for number in journal.track_ids:
            try:
                tracks[number] = journal.track(number, self.losses)
            except _DAMAGE:
                self.losses.append(f"the changes to track {number}" if self.base else f"track {number}")
        return tracks


class Journal:
    """For one thread at a time. Its lock tells other windows that its own is still alive."""

    _recorded: Project
    """What the project file and the journal hold between them."""
    _changed: set[int]
    """The tracks that the journal holds."""

    def __init__(self, project: Project, base: Path | None) -> None:
        """`base` is the file that `project` was read from. Nothing is written until something changes."""
        self.file = state_folder("journals") / f"{uuid.uuid4().hex}.sqlite"
        self._lock = _lock_of(self.file)
        self._writer: Writer | None = None
        self._contents = ContentsWriter()
        self._predecessor: tuple[Path, FileLock] | None = None
        self._begin(project, base)

    def record(self, project: Project) -> None:
        is_recorded = replace(self._recorded, searched=project.searched) == project
        if is_recorded and not self._predecessor:
            return
        changed = self._changed | _differing(self._recorded.tracks, project.tracks)
        header = describe_project(project, None)
        header |= {"version": records.VERSION, "base": self._base, "stamp": self._stamp}
        tracks = {number: project.tracks.get(number) for number in sorted(changed)}
        with self._naming_errors(), self._open().transaction() as transaction:
            self._contents.write(transaction, header, np.array(project.clip.times, float), tracks)
        self._recorded = replace(project, tracks=dict(project.tracks))
        self._changed = changed
        self._remove_predecessor()

    def saved(self, project: Project, base: Path) -> None:
        self.discard()
        self._begin(project, base)

    def discard(self) -> None:
        self._remove_predecessor()
        if self._writer:
            self._writer.close()
            self._writer = None
        _remove(self.file, self._lock)

    def take_over(self, leftover: Leftover) -> None:
        """Carry on from restored work. Its journal is removed once this one holds the same."""
        lock = _lock_of(leftover.file)
        with self._naming_errors():
            lock.acquire()
        self._predecessor = leftover.file, lock
        self._changed.update(leftover.track_ids)

    def _begin(self, project: Project, base: Path | None) -> None:
        self._base = base and str(base.absolute())
        self._stamp = base and stamp_of(base)
        self._recorded = replace(project, tracks=dict(project.tracks))
        self._changed = set() if base else set(project.tracks)

    def _open(self) -> Writer:
        if self._writer is None:
            self._lock.acquire()
            self._writer = Writer(self.file)
        return self._writer

    def _remove_predecessor(self) -> None:
        if self._predecessor:
            _remove(*self._predecessor)
            self._predecessor = None

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except Timeout:
            raise WakelineError("That work has been restored in another window.") from None
        except (OSError, sqlite3.Error) as error:
            raise WakelineError(
                f"Unsaved work cannot be kept safe in {self.file.parent}: {error}. Save the project often."
            ) from error


def leftovers() -> list[Leftover]:
    """Those that can be restored, at least in part. Newest first."""
    found = []
    for file in _journal_files():
        with suppress(OSError, *_DAMAGE), _lock_of(file):
            if leftover := _examine(file):
                found.append(leftover)
    return sorted(found, key=lambda leftover: -leftover.time)


def set_aside_unreadable() -> list[Path]:
    """Move the journals of which nothing can be restored to a folder of their own. Returns where they are."""
    moved = []
    for file in _journal_files():
        with suppress(OSError), _lock_of(file) as lock:
            try:
                _examine(file)
            except _DAMAGE:
                folder = state_folder("damaged-journals")
                folder.mkdir(exist_ok=True)
                for part in _parts_of(file):
                    part.replace(folder / part.name)
                _remove(file, lock)
                moved.append(folder / file.name)
    return moved


def _journal_files() -> list[Path]:
    return sorted(state_folder("journals").glob("*.sqlite"))


def _examine(file: Path) -> Leftover | None:
    """None if nothing was ever recorded in it, or a newer Wakeline wrote it."""
    time = max((part.stat().st_mtime for part in _parts_of(file)), default=0)
    try:
        with _reading(file) as journal:
            header, track_ids = journal.header, tuple(journal.track_ids)
    except _DAMAGE:
        if file.stat().st_size == 0:  # Only now has SQLite rolled back a first write that was cut off.
            return None
        raise
    if header["version"] > records.VERSION:
        return None
    base = Path(header["base"]) if header["base"] else None
    clip = Path(header["clip"]["path"])
    if "\0" in f"{clip}{base}":
        raise DamagedError("a path is not possible")
    has_changed = base is not None and list(stamp_of(base) or ()) != header["stamp"]
    return Leftover(file, clip, base, time, track_ids, has_changed)


@contextmanager
def _reading(file: Path) -> Iterator[ContentsReader | Format3Reader]:
    file.open("rb").close()  # SQLite would make a missing file, and take a forbidden one for damaged.
    with closing(Reader(file)) as reader, closing(sqlite3.connect(file)) as database:
        journal: ContentsReader | Format3Reader
        try:
            journal = Format3Reader(database)
        except _DAMAGE as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _PASSING_ERRORS:
                raise OSError(str(error)) from error
            journal = ContentsReader(reader)
        yield journal


def _differing(old: Mapping[int, Track], new: Mapping[int, Track]) -> set[int]:
    return {number for number in old.keys() | new.keys() if old.get(number) is not new.get(number)}


def _lock_of(file: Path) -> FileLock:
    return FileLock(file.with_suffix(".lock"), timeout=0, thread_local=False)


def _parts_of(file: Path) -> list[Path]:
    """The database, and those of SQLite's side files that exist."""
    return [part for suffix in _SQLITE_SUFFIXES if (part := Path(f"{file}{suffix}")).exists()]


def _remove(file: Path, lock: FileLock) -> None:
    with suppress(OSError):
        for part in _parts_of(file):
            part.unlink()
        lock.release(force=True)
        Path(lock.lock_file).unlink(missing_ok=True)
