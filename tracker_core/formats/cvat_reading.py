"""Reading CVAT's XML, for video or for images."""

from collections import Counter
from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import IO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import defusedxml.ElementTree
import numpy as np
from natsort import natsorted

from tracker_core.annotations.interpolation import rows_between
from tracker_core.annotations.rows import Flag, has_box, rotate
from tracker_core.errors import WakelineError
from tracker_core.files import check_annotation_size, record_read
from tracker_core.formats.attributes import columns_of
from tracker_core.formats.classes import class_table
from tracker_core.formats.cvat_meta import Task
from tracker_core.formats.exchange import Imported, Source
from tracker_core.formats.frame_rule import FrameRule
from tracker_core.formats.gathering import NO_ID, Gatherer, from_corners, mark_outside
from tracker_core.formats.label_folders import splits_note
from tracker_core.media.clip import check_length
from tracker_core.tracking.results import State

STATE_ATTRIBUTE = "wakeline_state"
_EDGES = itemgetter("xtl", "ytl", "xbr", "ybr")
_STATES = {str(state): state for state in State}
_READ_FIELDS = {
    "box": {
        *("frame", "label", "xtl", "ytl", "xbr", "ybr", "rotation"),
        *("outside", "occluded", "keyframe", "group_id", "track_id"),
    },
    "track": {"id", "label", "group_id", "task_id"},
    "image": {"id", "name", "width", "height", "task_id"},
}
_USUAL_VALUES = {None, "", "0", "manual", "semi-auto", "default"}
"""Of `z_order`, `source` and `subset`. They say nothing that a project would lose."""


def cvat_files(path: Path) -> list[Path]:
    """A file itself, or a folder's file for each split."""
    if not path.is_dir():
        return [path]
    return natsorted(path.glob("annotations.xml")) or natsorted(path.glob("[!.]*.xml"))


def read_cvat(source: Source) -> Imported:
    reader = _Reader(source)
    files = cvat_files(source.path)
    path = source.path
    try:
        for path in files:
            check_annotation_size(path, path.stat().st_size)
            record_read(path)
            with path.open("rb") as stream:
                reader.read(_elements(stream))
        imported = reader.result()
    except OSError as error:
        raise WakelineError(f"{path}: cannot be read: {error.strerror or error}") from error
    except defusedxml.DefusedXmlException:
        raise WakelineError(f"{path}: declares XML entities, which CVAT never does") from None
    except (SyntaxError, RuntimeError) as error:
        raise WakelineError(f"{path}: is damaged or not XML: {error}") from error
    except (LookupError, ValueError, OverflowError) as error:
        cause = f"something lacks its {error}" if isinstance(error, KeyError) else error
        raise WakelineError(f"{path}: is not as CVAT writes it: {cause}") from error
    imported.notes += splits_note([file.name for file in files])
    return imported


def _elements(stream: IO[bytes]) -> Iterator[Element]:
    """Entities can only be declared before the root, so the careful, slow parser need read no further."""
    _, root = next(defusedxml.ElementTree.iterparse(stream, ("start",)))
    if root.tag != "annotations":
        raise ValueError(f"its root is <{root.tag[:40]}>, not <annotations>")
    stream.seek(0)
    # The tree is gathered as it grows. Hearing of each element, as iterparse does, would take twice as long.
    builder = ElementTree.TreeBuilder()
    holder, parser = builder.start("holder", {}), ElementTree.XMLParser(target=builder)
    while True:
        block = stream.read(2**20)
        if block:
            parser.feed(block)
        else:
            parser.close()
        for root in holder:
            whole = root[: -1 if block else None]
            del root[: len(whole)]
            yield from whole
        if not block:
            return


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._gatherer = Gatherer(source.path)
        self._task = Task()
        self._other_shapes: Counter[str] = Counter()
        self._pictures: dict[int, tuple[str, bool]] = {}
        """The name of each image, and whether it has boxes, by its number."""
        self._last_number = 0
        self._ids_repeat = False
        """Datumaro numbers the images of each split from 0."""
        self._sizes: set[tuple[int, int]] = set()

    def read(self, elements: Iterator[Element]) -> None:
        for element in elements:
            if element.tag == "meta":
                self._task = Task.of(element, self._source, self._gatherer.notes)
                self._gatherer.skip(*self._task.unread)
            elif element.tag not in ("track", "image"):
                self._gatherer.skip(*{element.tag} - {"version"})
            elif self._task.id in (None, element.get("task_id")):
                self._read_shapes(element)

    def result(self) -> Imported:
        task, notes = self._task, self._gatherer.notes
        rule = FrameRule(self._source, notes)
        frames = task.frames.stop if task.frames else None
        if self._pictures:
            numbers = np.array(sorted(self._pictures))
            placed = self._frames_of_pictures(rule, numbers)
            frames = max(frames or 0, int(placed.max()) + 1)
            self._gatherer.place(lambda given: self._looked_up(given, numbers, placed))
        else:
            self._gatherer.place(lambda given: rule.of_task_numbers(given, task.frames))
        if task.frames and task.frames.step > 1:
            notes.append(f"the task shows one frame in {task.frames.step}; the others have no boxes")
        if self._other_shapes:
            counts = ", ".join(f"{count:,} {tag}" for tag, count in self._other_shapes.items())
            notes.append(f"left out what is not a box: {counts}")
        if len(self._sizes) > 1:
            notes.append(f"its pictures have {len(self._sizes):,} different sizes, unlike a clip's frames")
        return Imported(
            self._gatherer.tracks(),
            notes,
            size=task.size or (self._sizes.pop() if len(self._sizes) == 1 else None),
            frames=frames,
            calibration=task.calibration,
            classes=class_table(dict(enumerate(task.labels)), 0, notes),
        )

    def _frames_of_pictures(self, rule: FrameRule, numbers: np.ndarray) -> np.ndarray:
        names = [self._pictures[number][0] for number in numbers.tolist()]
        labelled = np.array([self._pictures[number][1] for number in numbers.tolist()])
        if self._ids_repeat:
            return rule.of_pictures(names, labelled)
        if (frames := rule.by_names(names, labelled, numbers)) is not None:
            return frames
        return rule.of_task_numbers(rule.in_order_of_names(names, numbers, is_whole=True), self._task.frames)

    @staticmethod
    def _looked_up(given: np.ndarray, numbers: np.ndarray, frames: np.ndarray) -> np.ndarray:
        if not np.isin(given, numbers).all():
            raise ValueError("it has both tracks and images, and they are on different frames")
        return frames[numbers.searchsorted(given)]

    def _read_shapes(self, holder: Element) -> None:
        boxes = holder.findall("box")
        if len(boxes) < len(holder):
            self._other_shapes.update(child.tag for child in holder if child.tag != "box")
        self._name_the_unread(holder.tag, [holder])
        self._name_the_unread("box", boxes)
        if holder.tag == "image":
            self._add_image(holder, boxes)
        elif boxes:
            self._add_track(holder, boxes)

    def _name_the_unread(self, tag: str, elements: Sequence[Element]) -> None:
        for name in sorted(set[str]().union(*(each.attrib for each in elements)) - _READ_FIELDS[tag]):
            if not _USUAL_VALUES.issuperset(each.get(name) for each in elements):
                self._gatherer.skip(f"{tag}.{name}")

    def _add_image(self, image: Element, boxes: list[Element]) -> None:
        number = int(image.attrib["id"]) - self._task.offset
        if number in self._pictures:
            self._ids_repeat = True
            number = self._last_number + 1
        self._last_number = max(self._last_number, number)
        self._pictures[number] = image.get("name", ""), bool(boxes)
        if image.get("width") and image.get("height"):
            self._sizes.add((int(image.attrib["width"]), int(image.attrib["height"])))
        if not boxes:
            return
        attributes = _attributes_of(boxes)
        rows = _described(self._shapes(boxes, np.full(len(boxes), number)), boxes, attributes)
        given_ids = attributes.pop("track_id", None) or [box.get("track_id", "") for box in boxes]
        ids = np.array([int(float(text)) if text else NO_ID for text in given_ids])
        attributes["group_id"] = [box.get("group_id", "") for box in boxes]
        self._gatherer.add(ids, rows, [box.get("label", "") for box in boxes], attributes=attributes)

    def _add_track(self, track: Element, boxes: list[Element]) -> None:
        number = int(track.attrib["id"])
        boxes.sort(key=lambda box: int(box.attrib["frame"]))
        frames = np.array([int(box.attrib["frame"]) for box in boxes]) - self._task.offset
        attributes = _attributes_of(boxes)
        stored = self._shapes(boxes, frames)
        rows = _described(stored, boxes, attributes)
        implied = self._implied(rows, stored)
        # Outside boxes before the first box and after the last are no part of the track.
        shown = np.concatenate([each["frame"][has_box(each)] for each in (rows, implied)])
        first, last = (shown.min(), shown.max()) if len(shown) else (frames[0], frames[0])
        own = slice(*frames.searchsorted([first, last + 1]))
        label = track.get("label", "")
        columns = {name: values[own] for name, values in attributes.items()}
        self._gatherer.add(number, rows[own], label, attributes=columns)
        self._gatherer.add(number, implied[(implied["frame"] > first) & (implied["frame"] <= last)], label)
        if group := track.get("group_id"):
            self._gatherer.attributes[number]["group_id"] = group

    def _shapes(self, boxes: list[Element], frames: np.ndarray) -> np.ndarray:
        """Rows with the boxes' places, which outside boxes have too."""
        edges = np.array([tuple(map(float, _EDGES(box.attrib))) for box in boxes])
        rows = self._gatherer.rows(frames, from_corners(edges))
        rotate(rows, np.array([float(box.get("rotation") or 0) for box in boxes]))
        return rows

    def _implied(self, rows: np.ndarray, shapes: np.ndarray) -> np.ndarray:
        """The rows that CVAT shows without storing them.

        It interpolates from a box to the next, even to an outside one; shows nothing from an outside box
        until the next; and holds the last box until the task ends.
        """
        first, last = rows["frame"][[0, -1]].tolist()
        task = self._task.frames
        stop = self._stop_of(rows) if has_box(rows)[-1] else last
        check_length(self._source.path, stop)
        missing = np.setdiff1d(np.arange(first, stop, task.step if task else 1), rows["frame"])
        before = rows[rows["frame"].searchsorted(missing) - 1]
        shown = has_box(before)
        between = rows_between(shapes, missing[shown])
        between["flags"] = before["flags"][shown] & Flag.HIDDEN.value
        absent = before[~shown]
        absent["frame"] = missing[~shown]
        return np.concatenate([absent, between])

    def _stop_of(self, rows: np.ndarray) -> int:
        """One past the last frame on which CVAT shows a track that has no closing box."""
        task, clip = self._task.frames, self._source.clip
        last = int(rows["frame"][-1])
        if not task:
            return len(clip) if clip else last
        # CVAT exports a lone shape as a track, and leaves out its closing box on the task's last frame.
        is_lone_shape = len(rows) == 1 and len(task) > 2 and last == task[-2]
        if is_lone_shape:
            return last
        is_a_shorter_video = clip and clip.kind == "video" and last < len(clip) < task.stop and task.step == 1
        return len(clip) if clip and is_a_shorter_video else task.stop


def _described(shapes: np.ndarray, boxes: list[Element], attributes: dict[str, Sequence[str]]) -> np.ndarray:
    """The rows with their states and flags. It takes our own attribute out of `attributes`."""
    rows = shapes.copy()
    rows["flags"] = _is_set(boxes, "occluded") * Flag.HIDDEN
    is_key = _is_set(boxes, "keyframe", "1")
    rows["state"] = np.where(is_key, State.MANUAL, State.INTERPOLATED)
    words = attributes.pop(STATE_ATTRIBUTE, [""] * len(boxes))
    states = np.array([_STATES.get(word.strip(), -1) for word in words])
    stated = (states >= 0) & (states != State.LOST) & is_key
    rows["state"][stated] = states[stated]
    rows["flags"][states == State.PREDICTED] = Flag.DOUBTFUL
    is_outside = _is_set(boxes, "outside")
    mark_outside(rows, is_outside)
    rows["flags"][is_outside & (states == State.LOST)] = 0
    return rows


def _attributes_of(boxes: Sequence[Element]) -> dict[str, Sequence[str]]:
    return columns_of([{each.get("name", ""): each.text for each in box} for box in boxes])


def _is_set(boxes: list[Element], name: str, default: str = "0") -> np.ndarray:
    return np.array([box.get(name, default) in ("1", "true", "True") for box in boxes])
