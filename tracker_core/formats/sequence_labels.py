"""Which benchmark a file of single-target labels is from, and what its sidecars add to it."""

from pathlib import Path

import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.formats.box_lines import BoxLines, read_box_lines
from tracker_core.formats.text import read_numbers

ONE_BASED = ("OTB", "TC-128", "UAV123", "GOT-10k", "LaSOT")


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


def check_lines(path: Path, lines: int, frames: int) -> None:
    if lines != frames:
        raise WakelineError(f"{path}: has {lines} lines for {frames} frames, so they cannot be paired")
