"""CVAT's XML, for video or for images, bare or zipped."""

import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from typing import IO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import defusedxml.ElementTree
import numpy as np

from tracker_core.annotations.interpolation import rows_between
from tracker_core.annotations.rows import Flag, has_box, new_rows, rotate
from tracker_core.errors import WakelineError
from tracker_core.files import check_annotation_size
from tracker_core.formats.exchange import Imported, Source
from tracker_core.formats.gathering import NO_ID, Gatherer, from_corners
from tracker_core.tracking.results import State

STATE_ATTRIBUTE = "wakeline_state"
_EDGES = itemgetter("xtl", "ytl", "xbr", "ybr")
_STATES = {str(state): state for state in State}


def read_cvat(source: Source) -> Imported:
    try:
        with ExitStack() as files:
            return _Reader(source.path).read(_elements(_opened(source.path, files)))
    except OSError as error:
        raise WakelineError(f"{source.path}: cannot be read: {error.strerror or error}") from error
    except defusedxml.DefusedXmlException:
        raise WakelineError(f"{source.path}: declares XML entities, which CVAT never does") from None
    except (SyntaxError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise WakelineError(f"{source.path}: is damaged or not XML: {error}") from error
    except (LookupError, ValueError, OverflowError) as error:
        cause = f"something lacks its {error}" if isinstance(error, KeyError) else error
        raise WakelineError(f"{source.path}: is not as CVAT writes it: {cause}") from error


def _opened(path: Path, files: ExitStack) -> IO[bytes]:
    path = path / "annotations.xml" if path.is_dir() else path
    if not zipfile.is_zipfile(path):
        check_annotation_size(path, path.stat().st_size)
        return files.enter_context(path.open("rb"))
    archive = files.enter_context(zipfile.ZipFile(path))
    members = [
        each
        for each in archive.infolist()
        if each.filename.endswith(".xml") and "__MACOSX" not in each.filename
    ]
    if len(members) != 1:
        raise WakelineError(f"{path}: holds {len(members)} XML files, and CVAT's export has one")
    check_annotation_size(path, members[0].file_size)
    return files.enter_context(archive.open(members[0]))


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
        parser.feed(block) if (block := stream.read(2**20)) else parser.close()
        for root in holder:
            whole = root[: -1 if block else None]
            del root[: len(whole)]
            yield from (element for element in whole if element.tag in ("meta", "track", "image"))
        if not block:
            return


class _Reader:
    def __init__(self, path: Path) -> None:
        self._gatherer, self._imported = Gatherer(path), Imported({})
        self._skipped: Counter[str] = Counter()
        self._unkept: set[str] = set()
        self._is_stepped = False

    def read(self, elements: Iterator[Element]) -> Imported:
        for element in elements:
            if element.tag == "meta":
                self._meta(element)
                continue
            boxes = element.findall("box")
            self._skipped.update(
                child.tag for child in element if len(boxes) < len(element) and child.tag != "box"
            )
            if boxes:
                (self._track if element.tag == "track" else self._image)(element, boxes)
        tracks, notes = self._gatherer.tracks(), self._gatherer.notes
        if self._skipped:
            notes.append(
                f"left out what is not a box: {', '.join(f'{n:,} {tag}' for tag, n in self._skipped.items())}"
            )
        if self._unkept:
            notes.append(
                f"left out attributes that are not the same all along a track: "
                f"{', '.join(sorted(self._unkept))}"
            )
        return replace(self._imported, tracks=tracks, notes=notes)

    def _meta(self, meta: Element) -> None:
        if len(meta.findall("project/tasks/task")) > 1:
            raise ValueError("it holds several tasks; export the one for this clip")
        width, height = (meta.findtext(f".//original_size/{side}") for side in ("width", "height"))
        self._imported.size = (int(width), int(height)) if width and height else None
        stop, size = meta.findtext(".//stop_frame"), meta.findtext(".//size")
        self._imported.frames = int(stop) + 1 if stop else int(size or 0)
        self._is_stepped = (meta.findtext(".//frame_filter") or "").strip() not in ("", "step=1")
        if self._is_stepped:
            self._gatherer.notes.append("the task skips frames; those between its boxes have none")

    def _rows(self, boxes: list[Element], frames: np.ndarray) -> np.ndarray:
        edges = np.array([tuple(map(float, _EDGES(box.attrib))) for box in boxes])
        rows = self._gatherer.rows(frames, from_corners(edges))
        rotate(rows, np.array([float(box.get("rotation") or 0) for box in boxes]))
        rows["flags"] = _is_set(boxes, "occluded") * Flag.HIDDEN
        return rows

    def _image(self, image: Element, boxes: list[Element]) -> None:
        rows = self._rows(boxes, np.full(len(boxes), int(image.attrib["id"])))
        rows["state"] = State.MANUAL
        self._gatherer.add(NO_ID, rows, [box.get("label", "") for box in boxes])
        self._unkept |= {each.get("name", "") for each in image.iterfind("box/attribute")}

    def _track(self, track: Element, boxes: list[Element]) -> None:
        rows = self._rows(boxes, np.array([int(box.attrib["frame"]) for box in boxes]))
        rows["state"] = np.where(_is_set(boxes, "keyframe", "1"), State.MANUAL, State.INTERPOLATED)
        states, values = np.full(len(boxes), -1), dict[str, str]()
        for row, box in enumerate(boxes):
            for attribute in box:
                name, text = attribute.get("name", ""), attribute.text or ""
                if name == STATE_ATTRIBUTE:
                    states[row] = _STATES.get(text.strip(), -1)
                elif values.setdefault(name, text) != text:
                    self._unkept.add(name)
        is_outside = _is_set(boxes, "outside")
        stated = (states >= 0) & (states != State.LOST) & (rows["state"] == State.MANUAL)
        rows["state"][stated] = states[stated]
        rows["flags"][(states == State.PREDICTED)] = Flag.DOUBTFUL
        rows[is_outside] = new_rows(rows["frame"][is_outside])
        rows["flags"][is_outside & (states != State.LOST)] = Flag.OUTSIDE
        number = int(track.attrib["id"])
        self._gatherer.add(
            number, self._filled(np.sort(rows, order="frame", kind="stable")), track.get("label", "")
        )
        self._gatherer.attributes[number] = {k: v for k, v in values.items() if v and k not in self._unkept}

    def _filled(self, rows: np.ndarray) -> np.ndarray:
        """As CVAT means them: interpolated from a box to the next, and absent from an outside one until
        then."""
        boxed = np.flatnonzero(has_box(rows))
        if not len(boxed):
            return rows
        rows = rows[boxed[0] : boxed[-1] + 1]
        missing = np.setdiff1d(np.arange(rows["frame"][0], rows["frame"][-1]), rows["frame"])
        before = rows[rows["frame"].searchsorted(missing) - 1]
        absent = before[~has_box(before)]
        absent["frame"] = missing[~has_box(before)]
        between = rows_between(rows[has_box(rows)], missing[has_box(before) & (not self._is_stepped)])
        return np.concatenate([rows, absent, between])


def _is_set(boxes: list[Element], name: str, default: str = "0") -> np.ndarray:
    return np.array([box.get(name, default) in ("1", "true", "True") for box in boxes])
