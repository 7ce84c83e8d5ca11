"""The files beside a picture or a video that give its place or its times."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

FACTS_FILE = "wakeline-clip.json"
"""Beside the frames of an area that was saved as a clip: its place in the scene, and its frames' times."""
_PLAIN_ENDINGS: tuple[str, ...] = "_rpc.txt", ".rpb", ".rpc", ".tab", ".prj"
_SIDE_FILE = re.compile(
    r"(.+?)(\.aux\.xml|_rpc\.txt|\.rpb|\.rpc|\.tab|\.prj|\.wld|\.\w{2,4}w)", re.IGNORECASE
)


class SideFiles:
    """Finds side files. Each folder is listed once, however many pictures it holds."""

    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, dict[str, Path]]] = {}

    def of(self, picture: Path) -> dict[str, Path]:
        """A picture's side files by their endings in lower case. Any world file is under ".wld"."""
        folder = picture.parent
        if folder not in self._listings:
            self._listings[folder] = _list_side_files(folder)
        listing = self._listings[folder]
        if not listing:
            return {}
        beside = listing.get(picture.stem, {})
        found = {ending: beside[ending] for ending in _PLAIN_ENDINGS if ending in beside}
        kind = picture.suffix[1:].lower()
        for ending in (f".{kind[:1]}{kind[-1:]}w", f".{kind}w", ".wld"):
            if ending in beside:
                found.setdefault(".wld", beside[ending])
        if auxiliary := listing.get(picture.name, {}).get(".aux.xml"):
            found[".aux.xml"] = auxiliary
        return found

    def of_all(self, pictures: Iterable[Path]) -> list[Path]:
        return [file for picture in pictures for file in self.of(picture).values()]


def facts_file_of(first_frame: Path) -> Path | None:
    path = first_frame.with_name(FACTS_FILE)
    return path if path.is_file() else None


def _list_side_files(folder: Path) -> dict[str, dict[str, Path]]:
    """The files that may be side files, by the start of their names and then by their endings."""
    try:
        names = os.listdir(folder)  # noqa: PTH208  # A Path for each of a million frames takes seconds.
    except OSError:
        return {}
    listing: dict[str, dict[str, Path]] = defaultdict(dict)
    for name in names:
        if match := _SIDE_FILE.fullmatch(name):
            listing[match[1]][match[2].lower()] = folder / name
    return listing
