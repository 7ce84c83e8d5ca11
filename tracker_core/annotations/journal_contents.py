"""How a project's changed tracks are laid out in a journal's blocks, and read back as far as they are whole.

The header names the block of each track's record. A record names the blocks of its rows and of its runs.
Equal blocks are one block, so a shared run is stored once, and a run that grows writes only its end.
"""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tracker_core.annotations import records
from tracker_core.annotations.journal_database import DamagedError, Reader, Transaction
from tracker_core.annotations.records import Record
from tracker_core.annotations.rows import NO_RUN, ROW, has_box
from tracker_core.annotations.track import Track
from tracker_core.tracking.runs import STEP, Run

_BLOCK_BYTES = 2**14


class _Stored(NamedTuple):
    key: int
    """Of the block that holds its record."""
    blocks: frozenset[int]
    """All that it needs, that one included."""


class ContentsWriter:
    """Remembers what it has stored, so that a track or run that has not changed is not hashed again."""

    def __init__(self) -> None:
        self._stored: WeakKeyDictionary[Track | Run, _Stored] = WeakKeyDictionary()

    def write(
        self, transaction: Transaction, header: Record, times: np.ndarray, tracks: Mapping[int, Track | None]
    ) -> None:
        """Replace all that the journal holds. A track that has been deleted is None."""
        stored = {number: self._store(transaction, track) for number, track in tracks.items() if track}
        keys = [(number, stored[number].key if number in stored else None) for number in tracks]
        time_keys = [transaction.put(block.tobytes()) for block in _blocks(times)]
        used = set(time_keys).union(*(each.blocks for each in stored.values()))
        transaction.set_header(json.dumps(header | {"times": time_keys, "tracks": keys}).encode(), used)

    def _store(self, transaction: Transaction, item: Track | Run) -> _Stored:
        known = self._stored.get(item)
        if known and known.blocks <= transaction.keys:
            return known
        if isinstance(item, Run):
            keys = [transaction.put(block.tobytes()) for block in _blocks(item.steps)]
            record = records.describe_run(item) | {"blocks": keys}
        else:
            record, keys = self._describe_track(transaction, item)
        key = transaction.put(json.dumps(record).encode())
        self._stored[item] = _Stored(key, frozenset([key, *keys]))
        return self._stored[item]

    def _describe_track(self, transaction: Transaction, track: Track) -> tuple[Record, list[int]]:
        """Its record, and the keys of all the blocks that the record leads to."""
        runs = {number: self._store(transaction, run) for number, run in track.runs.items()}
        blocks = [
            (transaction.put(block.tobytes()), int(block["frame"][0]), int(block["frame"][-1]))
            for block in _blocks(track.rows)
        ]
        record = records.describe_track(track)
        record |= {"blocks": blocks, "runs": [(number, run.key) for number, run in runs.items()]}
        return record, [key for key, _, _ in blocks] + [key for run in runs.values() for key in run.blocks]


class ContentsReader:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.header: Record = json.loads(reader.header())
        self._keys: dict[int, int | None] = dict(self.header["tracks"])
        self._runs: dict[int, Run] = {}

    @property
    def track_ids(self) -> list[int]:
        return list(self._keys)

    def times(self) -> np.ndarray:
        return self._table(self.header["times"], np.dtype(float))

    def track(self, number: int, losses: list[str]) -> Track | None:
        """None if it was deleted. Parts that are damaged are left out, and named in `losses`."""
        key = self._keys[number]
        if key is None:
            return None
        record = json.loads(self._reader.block(key))
        parts, gaps = [np.empty(0, ROW)], []
        for block, first, last in record["blocks"]:
            try:
                parts.append(self._table([block], ROW))
            except DamagedError:
                gaps.append(f"the boxes of track {number} on frames {first} to {last}")
        rows = np.concatenate(parts)
        if gaps and not has_box(rows).any():
            raise DamagedError("no box is whole")
        losses += gaps
        runs = {}
        for run_number, run_key in record["runs"]:
            try:
                runs[run_number] = self._run(run_key)
            except DamagedError:
                rows["run"][rows["run"] == run_number] = NO_RUN
        if len(runs) < len(record["runs"]):
            losses.append(f"the inspector's maps for track {number}")
        return records.track_from(record, rows, runs).with_rows(rows)

    def _run(self, key: int) -> Run:
        if key not in self._runs:
            record = json.loads(self._reader.block(key))
            self._runs[key] = records.run_from(record, self._table(record["blocks"], STEP))
        return self._runs[key]

    def _table(self, keys: Iterable[int], kind: np.dtype) -> np.ndarray:
        return np.frombuffer(b"".join(map(self._reader.block, keys)), kind)


def _blocks(table: np.ndarray) -> list[np.ndarray]:
    length = _BLOCK_BYTES // table.itemsize
    return [table[start : start + length] for start in range(0, len(table), length)]
