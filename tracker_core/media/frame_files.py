"""Telling a folder's frames from the stray files beside them."""

import re
from collections import Counter, defaultdict
from pathlib import Path

from natsort import natsorted, ns

from tracker_core.errors import WakelineError

IMAGE_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"})
TIFF_SUFFIXES = frozenset({".tif", ".tiff"})
FRAME_FOLDERS = "img", "img1", "color", "images"
"""Where benchmarks keep a sequence's frames."""
_NUMBER = re.compile(r"\d+")


def find_frames(folder: Path) -> tuple[list[Path], list[str]]:
    """The frames in order, and notes on what was left out. A benchmark's subfolder is looked into."""
    images = max(
        (images_in(each) for each in (folder, *(folder / name for name in FRAME_FOLDERS)) if each.is_dir()),
        key=len,
        default=[],
    )
    if not images:
        raise WakelineError(f"{folder}: holds no frames (JPEG, PNG, BMP or TIFF files)")
    frames = _main_sequence(folder, images)
    notes = []
    if strays := sorted(set(images) - set(frames)):
        notes.append(f"left out {len(strays)} image(s) not named like the frames, such as {strays[0].name}")
    if missing := _missing_numbers(frames):
        notes.append(f"the file names skip {missing} number(s); frames are counted without gaps")
    return frames, notes


def images_in(folder: Path) -> list[Path]:
    try:
        files = [path for path in folder.iterdir() if path.suffix.lower() in IMAGE_SUFFIXES]
    except OSError as error:
        raise WakelineError(f"{folder}: cannot be read: {error.strerror}") from error
    # A leading dot marks the resource forks that macOS leaves beside each picture.
    files = [path for path in files if not path.name.startswith(".") and not path.is_dir()]
    return natsorted(files, key=lambda path: (path.stem, path.suffix), alg=ns.IGNORECASE)


def _main_sequence(folder: Path, images: list[Path]) -> list[Path]:
    """The largest family of names that differ only in their numbers."""
    families: dict[str, list[Path]] = defaultdict(list)
    for path in images:
        families[_NUMBER.sub("#", path.stem.lower())].append(path)
    largest, *others = sorted(families.values(), key=len, reverse=True)
    if len(largest) == 1 or len(largest) < len(others):
        return images  # No numbering to go by.
    # Of two files with one name, the frame is the one in the usual format.
    usual = Counter(path.suffix.lower() for path in largest)
    chosen = {path.stem: path for path in sorted(largest, key=lambda path: usual[path.suffix.lower()])}
    others = sorted([*others, [path for path in largest if chosen[path.stem] != path]], key=len, reverse=True)
    largest = [path for path in largest if chosen[path.stem] == path]
    if 2 * len(others[0]) > len(largest):
        raise WakelineError(
            f"{folder}: holds two sequences of frames, one with {largest[0].name} and one with "
            f"{others[0][0].name}; move one to another folder"
        )
    return largest


def _missing_numbers(frames: list[Path]) -> int:
    first, last = (_NUMBER.findall(path.stem) for path in (frames[0], frames[-1]))
    if len(first) != 1 or len(last) != 1:
        return 0
    return max(int(last[0]) - int(first[0]) + 1 - len(frames), 0)
