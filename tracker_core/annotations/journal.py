"""Unsaved work, kept in SQLite as it is done, to be offered back after a crash.

A journal holds the present state of each track that differs from the project file. That is right over the
file's old version and over its new one, so it does not matter at which moment of a save the process ends.
"""

import json
import sqlite3
import uuid
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from tracker_core.annotations import records
from tracker_core.annotations.project import Edit, Project
from tracker_core.annotations.project_file import load_project
from tracker_core.annotations.project_record import describe_project, project_from
from tracker_core.annotations.rows import ROW
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.files import stamp_of, state_folder
from tracker_core.tracking.runs import STEP

_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS project (one INTEGER PRIMARY KEY, record TEXT, times BLOB);
CREATE TABLE IF NOT EXISTS tracks (id INTEGER PRIMARY KEY, record TEXT);
CREATE TABLE IF NOT EXISTS blocks (track, part, block, data BLOB, PRIMARY KEY (track, part, block));
"""
_BLOCK_BYTES = 2**14
"""Tables are stored in blocks, so that a run that grows writes only its end."""
_ROWS = 0
"""The part that holds a track's rows. The others are its runs, by their numbers."""


class Journal:
    """For one thread at a time. Its lock tells other windows that its own is still alive."""

    _known: Mapping[int, Track]
    _described: records.Record

    def __init__(self, project: Project, base: Path | None, file: Path | None = None) -> None:
        """`base` is the file that `project` was read from. Nothing is written until something changes."""
        self.file = file or state_folder("journals") / f"{uuid.uuid4().hex}.sqlite"
        self._lock = _lock_of(self.file)
        self._database: sqlite3.Connection | None = None
        self._begin(project, base)

    def record(self, project: Project) -> None:
        changed = [
            number
            for number in self._known.keys() | project.tracks.keys()
            if self._known.get(number) is not project.tracks.get(number)
        ]
        described = describe_project(project, None)
        if not changed and {**described, "searched": None} == {**self._described, "searched": None}:
            return
        header = described | {"version": records.VERSION, "base": self._base, "stamp": self._stamp}
        with self._naming_errors(), self._connect() as database:
            database.execute(
                "INSERT INTO project VALUES (1, ?1, ?2) ON CONFLICT DO UPDATE SET record = ?1",
                (json.dumps(header), b"" if self._written else np.array(project.clip.times, float).tobytes()),
            )
            for number in changed:
                before = self._known.get(number) if number in self._written else None
                _write_track(database, number, before, project.tracks.get(number))
        self._known, self._described = dict(project.tracks), described
        self._written.update(changed)

    def saved(self, project: Project, base: Path) -> None:
        self.discard()
        self._begin(project, base)

    def discard(self) -> None:
        if self._database:
            self._database.close()
            self._database = None
        with suppress(OSError):
            for suffix in ("", "-wal", "-shm"):
                Path(f"{self.file}{suffix}").unlink(missing_ok=True)
            self._lock.release(force=True)
            Path(self._lock.lock_file).unlink(missing_ok=True)

    def take_over(self) -> None:
        """For a journal that was left behind."""
        with self._naming_errors():
            self._connect()

    def _begin(self, project: Project, base: Path | None) -> None:
        self._base, self._stamp = base and str(base.absolute()), base and stamp_of(base)
        self._known = dict(project.tracks) if base else {}
        self._described = describe_project(project, None)
        self._written: set[int] = set()

    def _connect(self) -> sqlite3.Connection:
        if self._database is None:
            self._lock.acquire()
            self._database = sqlite3.connect(self.file, check_same_thread=False)
            self._database.executescript(_SCHEMA)
        return self._database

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


@dataclass(frozen=True)
class Leftover:
    """The journal of a window that ended without closing."""

    file: Path
    clip: Path
    base: Path | None
    """The project file, if the work was ever saved."""
    time: float
    tracks: int
    """How many have changes."""
    base_has_changed: bool

    @property
    def source(self) -> Path:
        return self.base or self.clip

    def restore(self) -> Project:
        """Without its file, a project has only the tracks that were changed."""
        try:
            with closing(sqlite3.connect(self.file)) as database:
                header, times = database.execute("SELECT record, times FROM project").fetchone()
                project = project_from(json.loads(header), np.frombuffer(times), self.base)
                if self.base and self.base.exists():
                    project.tracks = load_project(self.base).tracks
                stored = database.execute("SELECT id, record FROM tracks").fetchall()
                Edit({n: text and _read_track(database, json.loads(text)) for n, text in stored}).apply(
                    project
                )
        except (sqlite3.Error, ValueError) as error:
            raise WakelineError(f"{self.file}: the journal is damaged ({error})") from error
        return project

    def discard(self) -> None:
        with suppress(Timeout), _lock_of(self.file):
            for file in self.file.parent.glob(f"{self.file.stem}.*"):
                with suppress(OSError):
                    file.unlink()


def leftovers() -> list[Leftover]:
    """Newest first."""
    found = []
    for file in state_folder("journals").glob("*.sqlite"):
        with suppress(OSError, sqlite3.Error), _lock_of(file):
            time = max(each.stat().st_mtime for each in file.parent.glob(f"{file.name}*"))
            with closing(sqlite3.connect(file)) as database:
                row = database.execute("SELECT record, (SELECT count(*) FROM tracks) FROM project").fetchone()
            if row and (header := json.loads(row[0]))["version"] == records.VERSION:
                base = header["base"] and Path(header["base"])
                changed = bool(base) and list(stamp_of(base) or ()) != header["stamp"]
                found.append(Leftover(file, Path(header["clip"]["path"]), base, time, row[1], changed))
    return sorted(found, key=lambda leftover: -leftover.time)


def _lock_of(file: Path) -> FileLock:
    return FileLock(file.with_suffix(".lock"), timeout=0, thread_local=False)


def _parts(track: Track | None) -> dict[int, np.ndarray]:
    return {_ROWS: track.rows} | {number: run.steps for number, run in track.runs.items()} if track else {}


def _write_track(
    database: sqlite3.Connection, number: int, before: Track | None, track: Track | None
) -> None:
    record = track and json.dumps(records.describe_track(track))
    database.execute("INSERT OR REPLACE INTO tracks VALUES (?, ?)", (number, record))
    old, new = _parts(before), _parts(track)
    for part in old.keys() - new.keys():
        database.execute("DELETE FROM blocks WHERE track = ? AND part = ?", (number, part))
    for part, table in new.items():
        if table is old.get(part):
            continue
        data, stored = table.tobytes(), old[part].tobytes() if part in old else b""
        blocks = (
            (number, part, start, data[start : start + _BLOCK_BYTES])
            for start in range(0, len(data), _BLOCK_BYTES)
            if data[start : start + _BLOCK_BYTES] != stored[start : start + _BLOCK_BYTES]
        )
        database.executemany("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?)", blocks)
        database.execute(
            "DELETE FROM blocks WHERE track = ? AND part = ? AND block >= ?", (number, part, len(data))
        )


def _read_track(database: sqlite3.Connection, record: records.Record) -> Track:
    def table(part: int, kind: np.dtype) -> np.ndarray:
        query = "SELECT data FROM blocks WHERE track = ? AND part = ? ORDER BY block"
        return np.frombuffer(
            b"".join(data for (data,) in database.execute(query, (record["id"], part))), kind
        )

    return records.track_from(record, table(_ROWS, ROW), (table(run["id"], STEP) for run in record["runs"]))
