"""What a header row says of the columns, in formats whose columns go by position."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from tracker_core.errors import WakelineError
from tracker_core.formats.text import is_comment, read_start
from tracker_core.wording import listed

_SPELLINGS = {
    "frame": "frame frameid frameindex framenumber frameno",
    "id": "id track trackid targetid objectid",
    "left": "x left bbleft bboxleft x1 xmin xtl tlx",
    "top": "y top bbtop bboxtop y1 ymin ytl tly",
    "width": "w width bbwidth bboxwidth",
    "height": "h height bbheight bboxheight",
    "right": "right x2 xmax xbr brx",
    "bottom": "bottom y2 ymax ybr bry",
    "centre x": "cx xc xcenter xcentre centerx centrex",
    "centre y": "cy yc ycenter ycentre centery centrey",
}
_MEANINGS = {word: meaning for meaning, words in _SPELLINGS.items() for word in words.split()}
_SIZED = ["left", "top", "width", "height"]
_CORNERED = ["left", "top", "right", "bottom"]
_CORNER = re.compile(r"([xy]_?\d)?")
_FEWEST_NAMES = 3
"""A line with fewer known names is a title."""


def check_box_header(path: Path, titles: Sequence[str]) -> bool:
    """Refuse a header that does not say x, y, w, h or two corners. Returns whether it says corners."""
    return _check(path, titles, [])


def check_mot_header(path: Path, titles: Sequence[str]) -> bool:
    """As `check_box_header`, for rows that begin with a frame and an id."""
    return _check(path, titles, ["frame", "id"])


def titles_note(titles: Sequence[str]) -> list[str]:
    quoted = (repr(title[:40]) for title in titles)
    return [f"passed over the text above the first row: {listed(quoted, 3)}"] if titles else []


def _check(path: Path, titles: Sequence[str], leading: list[str]) -> bool:
    comments = takewhile(is_comment, read_start(path).splitlines())
    header = [*comments, *titles][-1:]
    if not header:
        return False
    line = header[0].lower().lstrip("# ")
    cells = re.split("[,;\t|]", line) if re.search("[,;\t|]", line) else line.split()
    meanings = [_MEANINGS.get(re.sub(r"\(.*\)|[\W_]", "", cell)) for cell in cells]
    if sum(meaning is not None for meaning in meanings) < _FEWEST_NAMES:
        return False
    # A line of a single target holds nothing after its box, unless it is more corners.
    has_others = not leading and not all(_CORNER.fullmatch(cell.strip(' "')) for cell in cells[4:])
    for box in () if has_others else (_SIZED, _CORNERED):
        wanted = leading + box
        if all(given in (None, name) for given, name in zip(meanings, wanted, strict=False)):
            return box is _CORNERED
    raise WakelineError(
        f"{path}: its header is {header[0][:60]!r}, but the columns must be {', '.join(leading + _SIZED)}"
    )
