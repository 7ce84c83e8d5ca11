"""Which benchmark a file of single-target labels is from, and what its sidecars add to it."""

from pathlib import Path

import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.formats.box_lines import BoxLines, read_box_lines
from tracker_core.formats.text import read_numbers
from tracker_core.media.clip import MAX_FRAMES

ONE_BASED = ("OTB", "TC-128", "UAV123", "GOT-10k", "LaSOT")
START_SUFFIX = ".first_frame"
"""Added to the name of a file of labels, for the file that gives the frame of its first line."""
OTB_FIRST_FRAMES = {"david": 299, "diving": 0, "football1": 0, "freeman3": 0, "freeman4": 0}
"""Sequences that have more pictures than labels."""
_UNREAD_BESIDE = "nlp.txt", "meta_info.ini", "attrs.txt", "*_att.txt", "*.tag", "*.label"
_UNREAD_SUFFIXES = ".poly", ".attr", ".abs"


def layout_of(labels: Path) -> str:
    """Going by the file's name and by what lies beside it."""
    folder = labels.absolute().parent
    if labels.name.startswith("groundtruth_rect"):
        return "OTB"
    if labels.name == f"{folder.name}_gt.txt":
        return "TC-128"
    if folder.parent.name == "anno" and folder.name.startswith("UAV"):
        return "UAV123"
    if labels.suffix == ".rect":
        return "SV248S"
    if labels.name != "groundtruth.txt":
        return "plain"
    if (folder / "absence.label").exists() or folder.name.startswith("GOT-10k"):
        return "GOT-10k"
    if (folder / "full_occlusion.txt").exists() or (folder / "nlp.txt").exists():
        return "LaSOT"
    if (folder.parent / "OOTB.json").exists() or (folder.parent / "anno" / f"{folder.name}.txt").exists():
        return "OOTB"
    if (folder.parent / "SatSOT.json").exists():
        return "SatSOT"
    is_vot = any(
        path.exists() for path in (folder / "color", folder / "sequence", folder.parent / "list.txt")
    )
    return "VOT" if is_vot and not (folder / "img").is_dir() else "plain"


def is_plain_labels(path: Path) -> bool:
    """Whether a file is named as those of a plain data set are, which count pixels from 0."""
    is_named_so = path.name == "groundtruth.txt" or path.absolute().parent.name == "tracks"
    return is_named_so and layout_of(path) == "plain"


def origin_of(labels: Path) -> int:
    return int(layout_of(labels) in ONE_BASED)


def read_labels(labels: Path, layout: str) -> BoxLines:
    """In the file's own pixel origin."""
    found, folder = read_box_lines(labels), labels.parent
    flags = {
        "GOT-10k": {folder / "absence.label": True, folder / "cover.label": False},
        "LaSOT": {folder / "full_occlusion.txt": True, folder / "out_of_view.txt": True},
        "SV248S": {labels.with_suffix(".state"): True},
    }
    for path, set_when_hidden in flags.get(layout, {}).items():
        if path.exists():
            values = np.array(read_numbers(path), bool)
            check_lines(path, len(values), len(found.series))
            found = found._replace(series=found.series.hiding(values == set_when_hidden))
    return found


def declared_start(labels: Path) -> int | None:
    """The frame of a file's first line, if our own export, TC-128 or OTB says."""
    folder = labels.absolute().parent
    own = labels.with_name(labels.name + START_SUFFIX)
    for path, counts_from in ((own, 0), (folder / f"{folder.name}_frames.txt", 1)):
        if path.is_file():
            numbers = read_numbers(path)
            if not numbers or not 0 <= numbers[0] - counts_from < MAX_FRAMES:
                raise WakelineError(f"{path}: should begin with the number of a frame")
            return int(numbers[0]) - counts_from
    return OTB_FIRST_FRAMES.get(folder.name.lower()) if layout_of(labels) == "OTB" else None


def unread_sidecars(labels: Path) -> list[str]:
    """The names of the files beside a benchmark's labels that hold what a project has no place for."""
    if layout_of(labels) == "plain":
        return []
    files = [file for pattern in _UNREAD_BESIDE for file in sorted(labels.parent.glob(pattern))]
    files += filter(Path.is_file, map(labels.with_suffix, _UNREAD_SUFFIXES))
    names = [file.name for file in files if file.name != "absence.label"]
    return ["the degrees of cover in cover.label" if name == "cover.label" else name for name in names]


def check_lines(path: Path, lines: int, frames: int) -> None:
    if lines != frames:
        raise WakelineError(f"{path}: has {lines} lines for {frames} frames, so they cannot be paired")
