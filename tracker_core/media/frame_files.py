"""Telling a folder's frames from the stray files beside them."""

from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

from natsort import natsorted, ns

from tracker_core.errors import WakelineError
from tracker_core.media.frame_numbers import legacy_pattern_of, pattern_of, time_order
from tracker_core.media.name_hashes import without_hashes
from tracker_core.wording import counted

IMAGE_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"})
TIFF_SUFFIXES = frozenset({".tif", ".tiff"})
FRAME_FOLDERS = "img", "img1", "color", "images"
"""Where benchmarks keep a sequence's frames."""


def find_frames(folder: Path, *, legacy: bool = False) -> tuple[list[Path], list[str]]:
    """The frames in order, and notes on what was left out. A benchmark's subfolder is looked into.

    The `legacy` order, which projects of formats 1 to 3 have, knows no signs, decimals, dates or hashes.
    """
    images = max(
        (images_in(each) for each in (folder, *(folder / name for name in FRAME_FOLDERS)) if each.is_dir()),
        key=len,
        default=[],
    )
    if not images:
        raise WakelineError(f"{folder}: holds no frames (JPEG, PNG, BMP or TIFF files)")
    stems = {path: path.stem for path in images}
    if not legacy and (plain := without_hashes(list(stems.values()))) != list(stems.values()):
        stems = dict(zip(images, plain, strict=True))
        images = natsorted(images, key=stems.__getitem__, alg=ns.IGNORECASE)
    pattern = legacy_pattern_of if legacy else pattern_of
    frames = _main_sequence(folder, images, lambda path: pattern(stems[path]))
    if frames is None:
        return images, []
    if not legacy:
        frames = [frames[index] for index in time_order([stems[path] for path in frames])]
    if len(frames) == len(images):
        return frames, []
    strays = sorted(set(images) - set(frames))
    count = counted(len(strays), "image")
    return frames, [f"left out {count} not named like the frames, such as {strays[0].name}"]


def images_in(folder: Path) -> list[Path]:
    try:
        files = [path for path in folder.iterdir() if path.suffix.lower() in IMAGE_SUFFIXES]
    except OSError as error:
        raise WakelineError(f"{folder}: cannot be read: {error.strerror}") from error
    # A leading dot marks the resource forks that macOS leaves beside each picture.
    files = [path for path in files if not path.name.startswith(".") and not path.is_dir()]
    return natsorted(files, key=lambda path: (path.stem, path.suffix), alg=ns.IGNORECASE)


def _main_sequence(folder: Path, images: list[Path], pattern: Callable[[Path], str]) -> list[Path] | None:
    """The largest family of names that differ only in their numbers. None if there is no numbering."""
    families: dict[str, list[Path]] = defaultdict(list)
    for path in images:
        families[pattern(path)].append(path)
    largest, *others = sorted(families.values(), key=len, reverse=True)
    if len(largest) == 1 or len(largest) < len(others):
        return None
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
