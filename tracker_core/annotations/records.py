"""Tracks and runs as JSON and tables, which the project file and the journal both store."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from tracker_core.annotations.track import Track
from tracker_core.tracking.results import State
from tracker_core.tracking.runs import Method, Run
from tracker_core.tracking.settings import Settings

VERSION = 4
Record = dict[str, Any]
_PLAIN_FIELDS = "label", "colour", "attributes", "locked", "shown", "reviewed", "proposed"


class DistinctRuns:
    """A list that holds equal runs once, whether they are one object or copies."""

    def __init__(self) -> None:
        self.runs: list[Run] = []
        self._alike: defaultdict[tuple[Method, int, bytes], list[int]] = defaultdict(list)

    def add(self, run: Run) -> int:
        """Returns the run's position in the list."""
        # The two ends tell nearly all runs apart, which spares hashing every step.
        ends = run.steps[:1].tobytes() + run.steps[-1:].tobytes()
        alike = self._alike[run.method, len(run.steps), ends]
        for position in alike:
            known = self.runs[position]
            if known is run or known.steps.tobytes() == run.steps.tobytes():
                return position
        alike.append(len(self.runs))
        self.runs.append(run)
        return alike[-1]

    def shared(self, run: Run) -> Run:
        """The first run added that equals this one."""
        return self.runs[self.add(run)]


def describe_run(run: Run) -> Record:
    """All but the table of its steps."""
    method = run.method
    weights = method.settings.weights
    return {
        "steps": len(run.steps),
        "threshold": method.threshold,
        "weights_digest": method.weights_digest,
        "settings": asdict(method.settings) | {"weights": weights and str(weights.absolute())},
    }


def run_from(record: Record, steps: np.ndarray) -> Run:
    if len(steps) != record["steps"]:
        raise ValueError("a run is not as long as it should be")
    weights = record["settings"]["weights"]
    settings = Settings(**record["settings"] | {"weights": weights and Path(weights)})
    return Run(Method(settings, record["threshold"], record["weights_digest"]), steps)


def describe_track(track: Track) -> Record:
    """All but its runs and the table of its rows."""
    plain = {name: getattr(track, name) for name in _PLAIN_FIELDS}
    return {"id": track.id, "boxes": len(track.rows), **plain}


def track_from(record: Record, rows: np.ndarray, runs: Mapping[int, Run]) -> Track:
    plain = {name: record[name] for name in _PLAIN_FIELDS if name in record}
    if not re.fullmatch("(#[0-9a-fA-F]{6})?", plain.get("colour", "")):
        raise ValueError("a colour is not #rrggbb")
    return Track(record["id"], rows=rows, runs=runs, **plain)


def check_rows(rows: np.ndarray, frames: int) -> None:
    """`frames` is the clip's length."""
    if ((rows["frame"] < 0) | (rows["frame"] >= frames) | (rows["state"] > max(State))).any():
        raise ValueError("a box has a frame or a state that does not exist")
