"""From a file's rows, in any order, to tracks."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from tracker_core.annotations.rows import ROW, Flag, has_box, new_rows
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.files import MAX_ANNOTATION_BYTES
from tracker_core.formats.attributes import FALSE_FLAG, BoxAttributes, Columns
from tracker_core.formats.picture_names import NOT_IN_CLIP
from tracker_core.geometry import Floats, centres
from tracker_core.media.clip import MAX_FRAMES, MAX_SIDE
from tracker_core.tracking.results import State
from tracker_core.tracking.settings import MAX_TRACKS
from tracker_core.wording import counted, listed

NO_ID = -1
IGNORED = "ignored"
"""The attribute, with the value `true`, of a track that scorers are to pass over."""
_FARTHEST = 4 * MAX_SIDE
_MOST_ROWS = MAX_ANNOTATION_BYTES // ROW.itemsize
_SQUARE = 0.5
"""Pixels by which a corner may miss a rectangle's."""


class Gatherer:
    """Collects a file's boxes and makes tracks of them, with notes on whatever cannot be kept."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.notes: list[str] = []
        self.attributes: dict[int, dict[str, str]] = defaultdict(dict)
        """Those that the file gives to whole tracks, by id."""
        self._classes: dict[str, int] = {}
        self._ids = [np.empty(0, int)]
        self._rows = [np.empty(0, ROW)]
        self._labels = [np.empty(0, int)]
        self._lines = [np.empty(0, int)]
        self._count = 0
        self._box_attributes = BoxAttributes()
        self._unread: dict[str, None] = {}
        self._crooked = 0

    def skip(self, *fields: str) -> None:
        """Record fields, columns or flags of the file for which a project has no place."""
        self._unread.update(dict.fromkeys(field[:60] for field in fields))

    def rows(self, frames: np.ndarray, boxes: Floats) -> np.ndarray:
        """New rows for seen boxes. Their frames may be the file's own numbers, until `place` is called."""
        self._check_frames(frames, MAX_FRAMES + 1)  # Some formats count from 1.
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
        attributes: Columns | None = None,
    ) -> None:
        """A box whose id is `NO_ID` is linked to its neighbours."""
        names = {labels} if isinstance(labels, str) else set(labels)
        codes = {name: self._classes.setdefault(name.strip(), len(self._classes)) for name in sorted(names)}
        own = codes[labels] if isinstance(labels, str) else np.fromiter(map(codes.__getitem__, labels), int)
        for store, values in ((self._ids, ids), (self._labels, own), (self._lines, lines)):
            store.append(np.broadcast_to(values, len(rows)))
        self._rows.append(rows)
        self._box_attributes.add(self._count, attributes or {})
        self._count += len(rows)
        if self._count > _MOST_ROWS:
            raise WakelineError(f"{self._path}: its tracks are past the limit of 1 GiB for a project")

    def place(self, find_frames: Callable[[np.ndarray], np.ndarray]) -> None:
        """Turn the file's own numbers into frames. `find_frames` gets each number once, in rising order."""
        rows = np.concatenate(self._rows)
        numbers, positions = np.unique(rows["frame"].astype(np.int64), return_inverse=True)
        frames = find_frames(numbers)
        self._check_frames(frames, MAX_FRAMES)
        rows["frame"] = frames[positions]
        self._rows = [rows]

    def tracks(self, names: Mapping[str, str] | None = None) -> dict[int, Track]:
        """`names` are the classes that the labels stand for."""
        ids, rows, labels, lines = map(np.concatenate, (self._ids, self._rows, self._labels, self._lines))
        self._clear_the_empty(rows, lines)
        in_clip = rows["frame"] != NOT_IN_CLIP
        self._link_the_bare(ids, rows, labels, in_clip)
        order = np.lexsort((rows["frame"], ids))
        order = order[(in_clip & (ids != NO_ID))[order]]
        order = self._without_repeats(order, ids, rows, lines)
        numbers, starts = np.unique(ids[order], return_index=True)
        if len(numbers) > MAX_TRACKS:
            raise WakelineError(
                f"{self._path}: has {len(numbers):,} tracks, past the limit of {MAX_TRACKS:,}"
            )
        classes = [(names or {}).get(name, name) for name in self._classes]
        from_boxes, changing = self._box_attributes.by_track(ids, in_clip & has_box(rows))
        tracks = {}
        mixed = 0
        for number, own in zip(numbers.tolist(), np.split(order, starts)[1:], strict=True):
            mixed += bool((labels[own] != labels[own[-1]]).any())
            own_rows = rows[own]
            if has_box(own_rows).any():
                attributes = from_boxes.get(number, {}) | self.attributes.get(number, {})
                tracks[number] = Track(number, classes[labels[own[-1]]], own_rows, attributes=attributes)
        self.count(int((has_box(rows) & ~in_clip).sum()), "box", "left out {} on pictures not in the clip")
        self.count(mixed, "track", "the class changes along {}; the last box's is kept")
        self.count(len(numbers) - len(tracks), "track", "left out {} without a box")
        self.count(self._crooked, "outline", "took the nearest rectangles for {}: they are not rectangles")
        if changing:
            self.notes.append(f"left out attributes where they change along a track: {listed(changing, 40)}")
        if self._unread:
            self.notes.append(f"not kept: {listed(self._unread, 60)}")
        return tracks

    def count(self, count: int, noun: str, note: str) -> None:
        """Add a note if the count is not zero. `{}` in it stands for the count with its noun."""
        if count:
            self.notes.append(note.format(counted(count, noun)))

    def count_partly_visible(self, visibility: Floats) -> None:
        partly = int(((visibility > 0) & (visibility < 1)).sum())
        self.count(partly, "box", "the visibility of {} is between 0 and 1; such boxes count as seen")

    def scores(self, values: Floats) -> Floats:
        """A project's scores, from 0 to 1, for a file's. Files give -1 for none."""
        if ((values > 1) | ((values < 0) & (values != -1))).any():
            self.skip("scores outside 0 to 1")
        return np.where(values == -1, 1, values.clip(0, 1))

    def _check_frames(self, frames: np.ndarray, stop: int) -> None:
        wrong = frames[((frames < 0) | (frames >= stop)) & (frames != NOT_IN_CLIP)]
        if len(wrong):
            raise WakelineError(
                f"{self._path}: frame {wrong[0]} is not between 0 and the limit of {MAX_FRAMES:,} frames"
            )

    def _link_the_bare(
        self, ids: np.ndarray, rows: np.ndarray, labels: np.ndarray, in_clip: np.ndarray
    ) -> None:
        """Give ids to the boxes that have none."""
        bare = (ids == NO_ID) & has_box(rows) & in_clip
        if bare.any():
            ids[bare] = _linked(rows[bare], labels[bare]) + max(ids.max(), 0) + 1
            self.notes.append(
                f"no track ids are given for {counted(int(bare.sum()), 'box')}; those of a class that "
                "overlap from one frame to the next were joined, into "
                + counted(len(np.unique(ids[bare])), "track")
            )

    def _clear_the_empty(self, rows: np.ndarray, lines: np.ndarray) -> None:
        empty = has_box(rows) & ~((rows["box"][:, 2:] > 0).all(axis=1) & np.isfinite(rows["box"]).all(axis=1))
        if (odd := empty & np.nan_to_num(rows["box"]).any(axis=1)).any():
            where = f", first on line {lines[odd][0]}" if lines[odd][0] else ""
            self.count(int(odd.sum()), "box", "took {} with no area as absent" + where)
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
        self.count(len(repeats), "row", "left out {} that the file has twice")
        return np.delete(order, repeats)


def hide(rows: np.ndarray, where: np.ndarray) -> None:
    """For a format that says no more than that a target is covered: its box there is a guess."""
    rows["state"][where], rows["flags"][where] = State.PREDICTED, Flag.HIDDEN


def mark_outside(rows: np.ndarray, where: np.ndarray) -> None:
    """For boxes that stand only for the target's not being in the picture."""
    rows[where] = new_rows(rows["frame"][where])
    rows["flags"][where] = Flag.OUTSIDE


def flag_column(is_set: np.ndarray) -> list[str]:
    """A flag of some boxes as the values of an attribute."""
    return np.where(is_set, "true", FALSE_FLAG).tolist()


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
