"""Reading the CSV of VIAME and DIVE: nine fixed columns, then classes with scores, then tagged cells."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from tracker_core.annotations.rows import Flag
from tracker_core.errors import WakelineError
from tracker_core.formats.attributes import FALSE_FLAG
from tracker_core.formats.calibration import Calibration
from tracker_core.formats.cells import Cells, numeric_blocks
from tracker_core.formats.column_names import titles_note
from tracker_core.formats.exchange import Imported, Source
from tracker_core.formats.frame_rule import FrameRule
from tracker_core.formats.gathering import Gatherer, from_corners
from tracker_core.formats.label_folders import one_file
from tracker_core.formats.text import read_text, uninert
from tracker_core.geometry import Floats
from tracker_core.tracking.results import State

HIDDEN_CELL = "(atr) hidden true"
_FIXED_COLUMNS = 9
_HEAD_CHARACTERS = 200_000
_METADATA = re.compile(r'^"?# *metadata(.*)', re.MULTILINE)
_METADATA_KEY = re.compile(r"(\w+): ")
_RATE = re.compile(r'\bfps: *"*(\d+(?:\.\d+)?)')
_TIMESTAMP = re.compile(r"(\d+):(\d\d):(\d\d(?:\.\d*)?)")
_TAGGED = re.compile(r"\((atr|trk-atr|kp|poly|hole|note)\)")
_STATES = {f"(atr) state {state}": state for state in State if state is not State.LOST}


@dataclass
class _Tail:
    """What the cells after the ninth say of a box."""

    label: str = ""
    state: State = State.TRACKED
    is_hidden: bool = False
    corners: list[float] = field(default_factory=list)
    box_attributes: dict[str, str] = field(default_factory=dict)
    track_attributes: dict[str, str] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, cells: tuple[str, ...]) -> "_Tail":
        """Raises ValueError if a class's score is no number."""
        tail = cls()
        filled = [cell.replace("\xa0", " ").strip() for cell in cells if cell.strip()]
        pairs = [cell for cell in filled if not _TAGGED.match(cell)]
        given = zip(pairs[::2], [*pairs[1::2], "1"], strict=False)
        scores = {name: float(score.replace(",", ".")) for name, score in given}
        tail.label = uninert(max(scores, key=scores.__getitem__, default=""))
        if len(scores) > 1:
            tail.unread.append("the less likely classes")
        if any(score != 1 for score in scores.values()):
            tail.unread.append("the classes' own scores")
        for cell in filter(_TAGGED.match, filled):
            tail._read_tagged(cell)
        return tail

    def _read_tagged(self, cell: str) -> None:
        tag, *words = cell.split(" ", 2)
        if cell in _STATES:
            self.state = _STATES[cell]
        elif cell == HIDDEN_CELL:
            self.is_hidden = True
        elif tag == "(trk-atr)" and len(words) == 2:
            self.track_attributes[words[0]] = words[1]
        elif tag == "(atr)" and len(words) == 2:
            self.box_attributes[words[0]] = words[1]
        elif tag == "(poly)" and len(cell.split()) == 9 and not self.corners:
            self.corners = [float(word) for word in cell.split()[1:]]
        else:
            self.unread.append(f"{tag} cells")


def read_viame(source: Source) -> Imported:
    notes: list[str] = []
    path = one_file(source, ["[!.]*.csv"], notes)
    text = read_text(path)
    gatherer = Gatherer(path)
    gatherer.notes += notes
    titles: list[str] = []
    blocks = list(numeric_blocks(path, titles, text))
    gatherer.notes += titles_note(titles)
    pictures = _pictures_in(blocks, source)
    tails = [_tails_of(cells) for cells in blocks]
    names = {name for block in tails for tail, _ in block for name in tail.box_attributes}
    for cells, own in zip(blocks, tails, strict=True):
        _add(gatherer, cells, own, sorted(names))
    rate, calibration = _read_head(text[:_HEAD_CHARACTERS], gatherer, source)
    rule = FrameRule(source, gatherer.notes)
    gatherer.place(lambda numbers: _frames_of(numbers, [pictures[n] for n in numbers], rate, rule, source))
    return Imported(gatherer.tracks(), gatherer.notes, calibration=calibration)


def _read_head(head: str, gatherer: Gatherer, source: Source) -> tuple[float | None, Calibration]:
    """The rate at which the frames count, which may be lower than the video's; and the calibration."""
    metadata = "".join(_METADATA.findall(head))
    found = _RATE.search(metadata)
    rate = float(found[1]) or None if found else None
    gatherer.skip(*(f"metadata.{key}" for key in _METADATA_KEY.findall(metadata) if key != "fps"))
    try:
        calibration = Calibration.in_text(head)
    except ValueError as error:
        raise WakelineError(f"{source.path}: the comment on its rate and scale is damaged: {error}") from None
    is_timed = source.clip and source.clip.fps
    if calibration == Calibration() and not is_timed:
        calibration = Calibration(frame_rate=rate)
    return rate, calibration


def _pictures_in(blocks: list[Cells], source: Source) -> dict[int, str]:
    """The second column by frame number. It holds a picture's name, a time, or the video's name."""
    pictures: dict[int, str] = {}
    for cells in blocks:
        numbers = cells.whole_numbers(2, "frame").tolist()
        for number, name in set(zip(numbers, map(str.strip, cells.text(1)), strict=True)):
            known = pictures.get(number)
            if known and name and known != name:
                raise WakelineError(
                    f"{source.path}: frame {number} is both {known[:60]!r} and {name[:60]!r}, so the file "
                    "holds several videos; export the one for this clip"
                )
            pictures[number] = known or uninert(name)
    return pictures


def _frames_of(
    numbers: np.ndarray, names: list[str], rate: float | None, rule: FrameRule, source: Source
) -> np.ndarray:
    clip = source.clip
    if len(set(names)) < len(names) or not names:
        return rule.of_numbers(numbers, rate=rate)
    if (frames := rule.by_names(names, np.ones(len(names), bool), numbers)) is not None:
        return frames
    if not rate and clip and clip.fps and source.first_frame is None:
        seconds = _seconds_in(names)
        if seconds is not None:
            return rule.of_times(seconds)
    is_whole = bool(clip and len(names) == len(clip))
    return rule.of_numbers(rule.in_order_of_names(names, numbers, is_whole=is_whole), rate=rate)


def _seconds_in(names: list[str]) -> Floats | None:
    stamps = [found for name in names if (found := _TIMESTAMP.fullmatch(name))]
    if len(stamps) < len(names):
        return None
    return np.array([stamp.groups() for stamp in stamps], float) @ [3600, 60, 1]


def _tails_of(cells: Cells) -> list[tuple[_Tail, list[int]]]:
    """Each kind of ending, with the rows that have it. Most rows end alike."""
    alike: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for position, row in enumerate(cells.rows):
        alike[tuple(row[_FIXED_COLUMNS:])].append(position)
    tails = []
    for ending, positions in alike.items():
        try:
            tails.append((_Tail.of(ending), positions))
        except ValueError:
            cause = "after the ninth column should come classes, each with its score, and tagged cells"
            cells.refuse(positions[0], cause)
    return tails


def _add(gatherer: Gatherer, cells: Cells, tails: list[tuple[_Tail, list[int]]], names: list[str]) -> None:
    """`names` are those of all the file's attributes of boxes."""
    ids = cells.whole_numbers(0, "id")
    boxes = from_corners(cells.block(3, "left top right bottom"))
    rows = gatherer.rows(cells.whole_numbers(2, "frame"), boxes)
    rows["score"] = gatherer.scores(cells.numbers(7, "confidence", 1))
    labels = np.empty(len(cells), object)
    corners = np.full((len(cells), 8), np.nan)
    attributes = {name: np.full(len(cells), FALSE_FLAG, object) for name in names}
    for tail, positions in tails:
        labels[positions] = tail.label
        rows["state"][positions] = tail.state
        rows["flags"][positions] = Flag.HIDDEN if tail.is_hidden else 0
        corners[positions] = tail.corners or np.nan
        for name, value in tail.box_attributes.items():
            attributes[name][positions] = value
        for number in set(ids[positions].tolist()) if tail.track_attributes else ():
            gatherer.attributes[number] |= tail.track_attributes
        gatherer.skip(*tail.unread)
    if (outlined := np.isfinite(corners).all(axis=1)).any():
        quadrangles = corners[outlined].reshape(-1, 4, 2)
        rows["rotated"][outlined] = gatherer.polygon_rows(rows["frame"][outlined], quadrangles)["rotated"]
    if (cells.numbers(8, "length", -1) > 0).any():
        gatherer.skip("the targets' lengths")
    columns = {name: values.tolist() for name, values in attributes.items()}
    gatherer.add(ids, rows, labels.tolist(), cells.lines, columns)
