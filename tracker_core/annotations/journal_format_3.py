"""Reading the journals that were written beside project format 3.

They have no checksums, so only damage that makes a track impossible can be noticed.
"""

import json
import sqlite3

import numpy as np

from tracker_core.annotations import records
from tracker_core.annotations.journal_database import DamagedError
from tracker_core.annotations.rows import NO_RUN, ROW
from tracker_core.annotations.track import Track
from tracker_core.tracking.runs import STEP_OF_FORMAT_3, upgraded

_ROWS = 0
"""The part that holds a track's rows. The others are its runs, by their numbers."""


class Format3Reader:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.header: records.Record = json.loads(self._value("SELECT record FROM project"))
        self.track_ids: list[int] = [number for (number,) in database.execute("SELECT id FROM tracks")]
        self._runs = records.DistinctRuns()

    def times(self) -> np.ndarray:
        return np.frombuffer(self._value("SELECT times FROM project"))

    def track(self, number: int, losses: list[str]) -> Track | None:
        """None if it was deleted. It is read whole or not at all, so `losses` stays as it is."""
        text = self._value("SELECT record FROM tracks WHERE id = ?", number)
        if text is None:
            return None
        record = json.loads(text)
        runs = {
            run["id"]: self._runs.shared(
                records.run_from(run, upgraded(self._table(number, run["id"], STEP_OF_FORMAT_3)))
            )
            for run in record["runs"]
        }
        rows = self._table(number, _ROWS, ROW)
        records.check_rows(rows, self.header["clip"]["frames"])
        is_complete = (record["id"], record["boxes"]) == (number, len(rows))
        is_ordered = (np.diff(rows["frame"]) > 0).all()
        if not (is_complete and is_ordered and np.isin(rows["run"], [NO_RUN, *runs]).all()):
            raise DamagedError("a track's rows do not fit its record")
        return records.track_from(record, rows, runs)

    def _value(self, query: str, *values: int) -> bytes:
        (value,) = self._database.execute(query, values).fetchone()
        return value

    def _table(self, track: int, part: int, kind: np.dtype) -> np.ndarray:
        query = "SELECT data FROM blocks WHERE track = ? AND part = ? ORDER BY block"
        return np.frombuffer(b"".join(data for (data,) in self._database.execute(query, (track, part))), kind)
