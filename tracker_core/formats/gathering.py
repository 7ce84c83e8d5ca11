"""From a file's rows, in any order, to tracks."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from tracker_core.annotations.rows import ROW, Flag, has_box, new_rows
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.geometry import Floats, centres
from tracker_core.media.clip import MAX_FRAMES, MAX_SIDE
from tracker_core.tracking.results import State
from tracker_core.tracking.settings import MAX_TRACKS

NO_ID = -1
_FARTHEST = 4 * MAX_SIDE
_SQUARE = 0.5
"""Pixels by which a corner may miss a rectangle's."""


class Gatherer:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.notes: list[str] = []
        self.attributes: dict[int, dict[str, str]] = {}
        self._classes: dict[str, int] = {}
        self._ids, self._rows, self._labels = [np.empty(0, int)], [np.empty(0, ROW)], [np.empty(0, int)]
        self._lines = [np.empty(0, int)]
        self._crooked = 0

    def rows(self, frames: np.ndarray, boxes: Floats) -> np.ndarray:
        """New rows for seen boxes."""
        if len(frames) and not 0 <= frames.min() <= frames.max() < MAX_FRAMES:
            bad = frames.min() if frames.min() < 0 else frames.max()
            raise WakelineError(
                f"{self._path}: frame {bad}, counted from 0, is not between 0 and the limit of {MAX_FRAMES:,}"
            )
        if (np.abs(boxes) > _FARTHEST).any():
            raise WakelineError(f"{self._path}: has a box far past the limit of {MAX_SIDE:,} px a side")
        return new_rows(frames, boxes, State.TRACKED)

    def polygon_rows(self, frames: np.ndarray, corners: Floats) -> np.ndarray:
        """From (n, 4, 2) corners. The first edge gives the angle."""
        low, high = corners.min(axis=1), corners.max(axis=1)
        rows = self.rows(frames, np.hstack([low, high - low]))
        a, b, c, d = (corners[:, :, 0] + 1j * corners[:, :, 1]).T
        along, across = (b - a + c - d) / 2, (d - a + c - b) / 2
        angle = np.angle(along)
        turned = across * np.exp(-1j * angle)
        self._crooked += int(
            ((np.abs(a + c - b - d) > 4 * _SQUARE) | (np.abs(turned.real) > 2 * _SQUARE)).sum()
        )
        is_turned = (np.abs(np.sin(2 * angle)) > 1e-5) & (np.abs(turned.imag) > 0)
        rows["rotated"][is_turned] = np.column_stack([np.abs(along), np.abs(turned.imag), np.degrees(angle)])[
            is_turned
        ]
        return rows

    def add(
        self,
        ids: np.ndarray | int,
        rows: np.ndarray,
        labels: Sequence[str] | str = "",
        lines: np.ndarray | int = 0,
    ) -> None:
        """A box whose id is `NO_ID` is linked to its neighbours."""
        names = {labels} if isinstance(labels, str) else set(labels)
        codes = {name: self._classes.setdefault(name.strip(), len(self._classes)) for name in sorted(names)}
        own = codes[labels] if isinstance(labels, str) else np.fromiter(map(codes.__getitem__, labels), int)
        for store, values in ((self._ids, ids), (self._labels, own), (self._lines, lines)):
            store.append(np.broadcast_to(values, len(rows)))
        self._rows.append(rows)

    def tracks(self, names: Mapping[str, str] | None = None) -> dict[int, Track]:
        """`names` are the classes that the labels stand for."""
        ids, rows, labels, lines = map(np.concatenate, (self._ids, self._rows, self._labels, self._lines))
        self._clear_the_empty(rows, lines)
        if (bare := (ids == NO_ID) & has_box(rows)).any():
            ids[bare] = _linked(rows[bare], labels[bare]) + max(ids.max(), 0) + 1
            self.notes.append(
                f"{bare.sum():,} box(es) have no track ids; those of a class that overlap from one frame to "
                f"the next were joined, into {len(np.unique(ids[bare])):,} track(s)"
            )
        order = np.lexsort((rows["frame"], ids))
        order = order[ids[order] != NO_ID]
        order = self._without_repeats(order, ids, rows, lines)
        numbers, starts = np.unique(ids[order], return_index=True)
        if len(numbers) > MAX_TRACKS:
            raise WakelineError(
                f"{self._path}: has {len(numbers):,} tracks, past the limit of {MAX_TRACKS:,}"
            )
        classes, tracks, mixed = [(names or {}).get(name, name) for name in self._classes], {}, 0
        for number, own in zip(numbers.tolist(), np.split(order, starts)[1:], strict=True):
            mixed += bool((labels[own] != labels[own[-1]]).any())
            if has_box(own_rows := rows[own]).any():
                tracks[number] = Track(
                    number, classes[labels[own[-1]]], own_rows, attributes=self.attributes.get(number, {})
                )
        for count, note in (
            (mixed, "track(s) change class, and have that of their last box"),
            (len(numbers) - len(tracks), "track(s) without a box were left out"),
            (self._crooked, "outline(s) are not rectangles, and became the nearest ones"),
        ):
            self.notes += [f"{count:,} {note}"] if count else []
        return tracks

    def _clear_the_empty(self, rows: np.ndarray, lines: np.ndarray) -> None:
        empty = has_box(rows) & ~((rows["box"][:, 2:] > 0).all(axis=1) & np.isfinite(rows["box"]).all(axis=1))
        if (odd := empty & np.nan_to_num(rows["box"]).any(axis=1)).any():
            where = f", first on line {lines[odd][0]}" if lines[odd][0] else ""
            self.notes.append(f"{odd.sum():,} box(es) with no area count as absent{where}")
        rows[empty] = new_rows(rows["frame"][empty])

    def _without_repeats(
        self, order: np.ndarray, ids: np.ndarray, rows: np.ndarray, lines: np.ndarray
    ) -> np.ndarray:
        repeats = np.flatnonzero((np.diff(ids[order]) == 0) & (np.diff(rows["frame"][order]) == 0)) + 1
        again, before = order[repeats], order[repeats - 1]
        differs = (np.nan_to_num(rows["box"][again]) != np.nan_to_num(rows["box"][before])).any(axis=1)
        if differs.any():
            row = again[differs][0]
            where = f"line {lines[row]}: " if lines[row] else ""
            raise WakelineError(
                f"{self._path}: {where}track {ids[row]} already has another box on that frame"
            )
        return np.delete(order, repeats)


def hide(rows: np.ndarray, where: np.ndarray) -> None:
    """For a format that says no more than that a target is covered: its box there is a guess."""
    rows["state"][where], rows["flags"][where] = State.PREDICTED, Flag.HIDDEN


def from_corners(edges: Floats) -> Floats:
    return np.hstack([edges[:, :2], edges[:, 2:] - edges[:, :2]])


def _linked(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Numbers from 0: each box goes with the nearest on the next frame that has any, if the two overlap."""
    from scipy.sparse import coo_array, csgraph
    from scipy.spatial import KDTree

    step = np.unique(rows["frame"], return_inverse=True)[1]
    places = np.column_stack([centres(rows["box"]), (step + labels * (MAX_FRAMES + 1)) * 4.0 * _FARTHEST])
    tree = KDTree(places, balanced_tree=False, compact_nodes=False)
    distances, nearest = tree.query(
        places + np.array([0, 0, 4.0 * _FARTHEST]), distance_upper_bound=_FARTHEST, workers=-1
    )
    earlier = np.flatnonzero(np.isfinite(distances))
    sizes = rows["box"][:, 2:]
    reach = np.minimum(sizes[earlier], sizes[nearest[earlier]])
    earlier = earlier[(np.abs(places[earlier] - places[nearest[earlier]])[:, :2] < reach).all(axis=1)]
    earlier = earlier[distances[earlier].argsort(kind="stable")]
    earlier = earlier[np.unique(nearest[earlier], return_index=True)[1]]
    links = coo_array((np.ones(len(earlier), bool), (earlier, nearest[earlier])), (len(rows), len(rows)))
    return np.asarray(csgraph.connected_components(links, directed=False)[1], np.int64)
