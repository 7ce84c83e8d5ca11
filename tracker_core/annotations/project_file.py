"""The project file. Its layout is in docs/project-file.md."""

import io
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from tracker_core.annotations import records
from tracker_core.annotations.project import Project
from tracker_core.annotations.project_record import describe_project, project_from
from tracker_core.annotations.rows import NO_RUN, ROW, Flag, new_rows
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.files import check_annotation_size, replacing
from tracker_core.tracking.results import State
from tracker_core.tracking.runs import STEP, upgraded
from tracker_core.tracking.settings import MAX_TRACKS

SUFFIX = ".h5"
_FORMAT = "wakeline-project"
_CHUNK_ROWS = 2**14


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX and not path.is_dir()


def save_project(project: Project, path: Path, location: Path | None = None) -> None:
    """`location` is where the file will lie, if `path` is a scratch file."""
    distinct = records.DistinctRuns()
    tracks = [
        records.describe_track(track)
        | {"runs": [{"id": number, "run": distinct.add(run)} for number, run in track.runs.items()]}
        for track in project.tracks.values()
    ]
    runs = [records.describe_run(run) for run in distinct.runs]
    contents = describe_project(project, location or path) | {"tracks": tracks, "runs": runs}
    tables = {
        "contents": [np.frombuffer(json.dumps(contents).encode(), np.uint8)],
        "times": [np.array(project.clip.times, float)],
        "boxes": [np.empty(0, ROW), *(track.rows for track in project.tracks.values())],
        "steps": [np.empty(0, STEP), *(run.steps for run in distinct.runs)],
    }
    check_annotation_size(
        location or path, sum(part.nbytes for parts in tables.values() for part in parts) + 2**24
    )
    with replacing(path) as scratch, _Stream(scratch) as stream, h5py.File(stream, "w") as file:
        file.attrs.update(format=_FORMAT, version=records.VERSION, made_by=str(project.made_by))
        for name, parts in tables.items():
            _write(file, name, parts)


def maker_of(path: Path) -> str:
    """`Project.made_by` as it was when the file was saved. Empty for formats 1 to 3, or a damaged file."""
    with (
        suppress(OSError, LookupError, RuntimeError),
        path.open("rb") as stream,
        h5py.File(stream, "r") as file,
    ):
        return str(file.attrs["made_by"])
    return ""


def load_project(path: Path) -> Project:
    if not path.is_file():
        raise WakelineError(f"{path}: no such file")
    check_annotation_size(path, path.stat().st_size)
    try:
        with path.open("rb") as stream, h5py.File(stream, "r") as file:
            if file.attrs.get("format") != _FORMAT:
                raise WakelineError(f"{path}: is not a Wakeline project")
            if (version := file.attrs["version"]) > records.VERSION:
                raise WakelineError(
                    f"{path}: was saved by a newer Wakeline (format {version}); update to open it"
                )
            tables = [file[name] for name in ("contents", "boxes", "steps")] + [
                file.get("times", np.empty(0))
            ]
            check_annotation_size(path, sum(table.nbytes for table in tables))
            contents, boxes, steps, times = (table[()] for table in tables)
        return _project(path, version, json.loads(contents.tobytes()), boxes, steps, times)
    except PermissionError as error:
        raise WakelineError(f"{path}: cannot be read: {error.strerror}") from error
    except (OSError, LookupError, ValueError, TypeError, RuntimeError, OverflowError) as error:
        raise WakelineError(f"{path}: is damaged or not a Wakeline project ({error})") from error


def _project(
    path: Path,
    version: int,
    contents: records.Record,
    boxes: np.ndarray,
    steps: np.ndarray,
    times: np.ndarray,
) -> Project:
    described = contents["tracks"]
    if len(described) > MAX_TRACKS:
        raise WakelineError(f"{path}: is past the limit of {MAX_TRACKS:,} tracks")
    if version < 3:
        boxes = _filled(new_rows(boxes["frame"]), boxes)
    if version < 4:
        steps = upgraded(steps)
    if (boxes.dtype, steps.dtype) != (ROW, STEP):
        raise ValueError("a table has other columns than it should")
    project = project_from(contents, times, path)
    records.check_rows(boxes, project.clip.frames)
    run_records = contents["runs"] if version >= 4 else _gather_runs(described)
    run_steps = _cut(steps, [record["steps"] for record in run_records])
    distinct = records.DistinctRuns()
    runs = [distinct.shared(run) for run in map(records.run_from, run_records, run_steps)]
    for record, rows in zip(described, _cut(boxes, [track["boxes"] for track in described]), strict=True):
        own_runs = {each["id"]: runs[each["run"]] for each in record["runs"]}
        track = project.tracks[record["id"]] = records.track_from(record, rows, own_runs)
        if version < 3:
            _flag_doubts(track)
    return project


def _gather_runs(tracks: list[records.Record]) -> list[records.Record]:
    """Formats 1 to 3 describe each run within its track. This lists them, and gives each its position."""
    runs = [run for track in tracks for run in track["runs"]]
    for position, run in enumerate(runs):
        run["run"] = position
    return runs


class _Stream(io.FileIO):
    """A new file that raises the first error in writing only once HDF5 has closed it.

    HDF5 cannot close a file after a write has failed, and the handles left open crash the process.
    """

    def __init__(self, path: Path) -> None:
        self._error: OSError | None = None
        super().__init__(path, "w+")

    def __exit__(self, *_: object) -> None:
        self.close()
        if self._error:
            raise self._error

    def write(self, data: Any) -> int:
        whole = rest = memoryview(data).cast("B")
        try:
            while rest and not self._error:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self._error = error.with_traceback(None)  # Its frames would outlive HDF5's buffer.
        return len(whole)

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self._error = self._error or error
            return 0


def _write(file: h5py.File, name: str, parts: list[np.ndarray]) -> None:
    """Whole chunks at a time, so that saving needs no second copy of the project and reads nothing back."""
    kind, length = parts[0].dtype, sum(map(len, parts))
    chunks = (min(length, _CHUNK_ROWS),) if length else None
    table = file.create_dataset(name, (length,), kind, chunks=chunks, fletcher32=bool(length))
    waiting, written = bytearray(), 0
    for part in parts:
        waiting += part.tobytes()
        count = len(waiting) // kind.itemsize
        if written + count < length:
            count -= count % _CHUNK_ROWS
        if count:
            table[written : written + count] = np.frombuffer(waiting, kind, count)
            waiting = waiting[count * kind.itemsize :]
            written += count


def _cut(table: np.ndarray, lengths: list[int]) -> list[np.ndarray]:
    if sum(lengths) != len(table):
        raise ValueError("a table is not as long as it should be")
    return np.split(table, np.cumsum(lengths, dtype=int))[:-1]


def _filled(blank: np.ndarray, stored: np.ndarray) -> np.ndarray:
    """Earlier formats lack some of today's columns."""
    for name in stored.dtype.names or ():
        blank[name] = stored[name]
    return blank


def _flag_doubts(track: Track) -> None:
    """Formats 1 and 2 left them to be worked out from the runs."""
    rows = track.rows
    doubtful = np.isin(rows["state"], (State.PREDICTED, State.LOST))
    for number in set(rows["run"].tolist()) - {NO_RUN}:
        run, own = track.runs[number], (rows["run"] == number) & (rows["state"] != State.MANUAL)
        doubtful[own] |= run.doubtful[np.abs(rows["frame"][own] - run.steps["frame"][0])]
    rows["flags"] = doubtful * Flag.DOUBTFUL
