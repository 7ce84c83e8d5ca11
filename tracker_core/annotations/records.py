"""A track as JSON and tables, which the project file and the journal both store."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from tracker_core.annotations.track import Track
from tracker_core.tracking.runs import Method, Run
from tracker_core.tracking.settings import Settings

VERSION = 3
Record = dict[str, Any]
_PLAIN_FIELDS = "label", "colour", "attributes", "locked", "shown", "reviewed", "proposed"


def describe_track(track: Track) -> Record:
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
    plain = {name: getattr(track, name) for name in _PLAIN_FIELDS}
    return {"id": track.id, "boxes": len(track.rows), "runs": runs, **plain}


def track_from(record: Record, rows: np.ndarray, steps: Iterator[np.ndarray]) -> Track:
    """It takes a table from `steps` for each of its runs."""
    runs = {}
    for run in record["runs"]:
        weights = run["settings"]["weights"]
        settings = Settings(**run["settings"] | {"weights": weights and Path(weights)})
        runs[run["id"]] = Run(Method(settings, run["threshold"], run["weights_digest"]), next(steps))
    plain = {name: record[name] for name in _PLAIN_FIELDS if name in record}
    if not re.fullmatch("(#[0-9a-fA-F]{6})?", plain.get("colour", "")):
        raise ValueError("a colour is not #rrggbb")
    return Track(record["id"], rows=rows, runs=runs, **plain)
