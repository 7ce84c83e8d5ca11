"""The project file. Its layout is in docs/formats.md."""

import io
import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from tracker_core.annotations.project import ClipFacts, Project
from tracker_core.annotations.track import ROW, Track
from tracker_core.errors import WakelineError
from tracker_core.files import MAX_ANNOTATION_BYTES, replacing
from tracker_core.tracking.results import State
from tracker_core.tracking.runs import STEP, Method, Run
from tracker_core.tracking.settings import MAX_TRACKS, Settings

SUFFIX = ".h5"
_FORMAT, _VERSION = "wakeline-project", 2


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX and not path.is_dir()


def save_project(project: Project, path: Path) -> None:
    tracks = list(project.tracks.values())
    clip = asdict(project.clip) | {
        "path": str(project.clip.path),
        "relative": _relative(project.clip.path, path),
    }
    contents = {
        "clip": clip,
        "fps": project.fps,
        "gsd": project.gsd,
        "tracks": [_describe(t) for t in tracks],
    }
    tables = {
        "contents": np.frombuffer(json.dumps(contents).encode(), np.uint8),
        "boxes": np.concatenate([np.empty(0, ROW), *(track.rows for track in tracks)]),
        "steps": np.concatenate([np.empty(0, STEP), *(run.steps for t in tracks for run in t.runs.values())]),
    }
    # Built in memory: HDF5 leaves a file that it could not finish locked and half open.
    snapshot = io.BytesIO()
    with h5py.File(snapshot, "w") as file:
        file.attrs.update(format=_FORMAT, version=_VERSION)
        for name, table in tables.items():
            file.create_dataset(name, data=table, fletcher32=bool(len(table)))
    _check_size(path, snapshot.getbuffer().nbytes)
    with replacing(path) as scratch:
        scratch.write_bytes(snapshot.getbuffer())


def load_project(path: Path) -> Project:
    if not path.is_file():
        raise WakelineError(f"{path}: no such file")
    _check_size(path, path.stat().st_size)
    try:
        with path.open("rb") as stream, h5py.File(stream, "r") as file:
            if file.attrs.get("format") != _FORMAT:
                raise WakelineError(f"{path}: is not a Wakeline project")
            if (version := file.attrs["version"]) > _VERSION:
                raise WakelineError(
                    f"{path}: was saved by a newer Wakeline (format {version}); update to open it"
                )
            tables = [file[name] for name in ("contents", "boxes", "steps")]
            _check_size(path, sum(table.nbytes for table in tables))
            contents, boxes, steps = (table[()] for table in tables)
        return _project(path, json.loads(contents.tobytes()), boxes.astype(ROW), _with_todays_fields(steps))
    except PermissionError as error:
        raise WakelineError(f"{path}: cannot be read: {error.strerror}") from error
    except (OSError, KeyError, ValueError, TypeError, RuntimeError, OverflowError) as error:
        raise WakelineError(f"{path}: is damaged or not a Wakeline project ({error})") from error


def _with_todays_fields(stored: np.ndarray) -> np.ndarray:
    """Format 1 had no `template_turn`, since it turned no template."""
    steps = np.zeros(len(stored), STEP)
    for name in set(STEP.fields or ()) - ({"template_turn"} - set(stored.dtype.names or ())):
        steps[name] = stored[name]
    return steps


def _describe(track: Track) -> dict[str, Any]:
    runs = [
        {
            "id": number,
            "steps": len(run.steps),
            "threshold": run.method.threshold,
            "weights_digest": run.method.weights_digest,
            "settings": asdict(settings := run.method.settings)
            | {"weights": settings.weights and str(settings.weights.absolute())},
        }
        for number, run in track.runs.items()
    ]
    return {"id": track.id, "label": track.label, "boxes": len(track.rows), "runs": runs}


def _project(path: Path, contents: dict[str, Any], boxes: np.ndarray, steps: np.ndarray) -> Project:
    if len(contents["tracks"]) > MAX_TRACKS:
        raise WakelineError(f"{path}: is past the limit of {MAX_TRACKS:,} tracks")
    clip = contents["clip"]
    facts = ClipFacts(_find_clip(path, clip), clip["frames"], clip["width"], clip["height"])
    if ((boxes["frame"] < 0) | (boxes["frame"] >= facts.frames) | (boxes["state"] > max(State))).any():
        raise ValueError("a box has a frame or a state that does not exist")
    project = Project(facts, fps=contents["fps"], gsd=contents["gsd"])
    for track in contents["tracks"]:
        runs = {}
        for run in track["runs"]:
            weights = run["settings"]["weights"]
            settings = Settings(**run["settings"] | {"weights": weights and Path(weights)})
            own, steps = np.split(steps, [run["steps"]])
            runs[run["id"]] = Run(Method(settings, run["threshold"], run["weights_digest"]), own)
        rows, boxes = np.split(boxes, [track["boxes"]])
        project.tracks[track["id"]] = Track(track["id"], track["label"], rows, runs)
    return project


def _relative(clip: Path, project: Path) -> str | None:
    try:
        return Path(os.path.relpath(clip.resolve(), project.resolve().parent)).as_posix()
    except ValueError:  # On another drive.
        return None


def _find_clip(project: Path, clip: dict[str, Any]) -> Path:
    """Where it lay in relation to the project, in case the two moved together; else where it was."""
    if clip["relative"] is not None and (beside := project.resolve().parent / clip["relative"]).exists():
        return beside.resolve()
    return Path(clip["path"])


def _check_size(path: Path, size: int) -> None:
    if size > MAX_ANNOTATION_BYTES:
        raise WakelineError(f"{path}: is past the limit of 1 GiB for a project")
