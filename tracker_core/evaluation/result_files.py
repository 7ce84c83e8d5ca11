"""A tracker's results, where and as the field's toolkits look for them."""

from pathlib import Path

from tracker_core.evaluation.running import Outcome
from tracker_core.files import write_text
from tracker_core.formats.box_lines import box_lines
from tracker_core.formats.text import decimal


def write_results(folder: Path, outcome: Outcome, protocol: str, layout: str) -> None:
    """`folder` is the tracker's own. Pixels count as they do in the data set."""
    name, origin = outcome.reference.name, outcome.reference.origin
    if protocol in ("sre", "tre"):
        for start, result in outcome.results:
            write_text(
                folder / protocol / f"{name}_{start.name}.txt", box_lines(result.boxes[start.row :], origin)
            )
        return
    result = outcome.results[0][1]
    if protocol == "vot":
        boxes, times = (folder / "baseline" / name / f"{name}_{end}.txt" for end in ("001", "time"))
    elif layout == "GOT-10k":
        boxes, times = (folder / name / f"{name}_{end}.txt" for end in ("001", "time"))
    else:
        boxes, times = folder / f"{name}.txt", folder / "times" / f"{name}_time.txt"
    write_text(boxes, box_lines(result.boxes, origin, outcome.codes))
    write_text(times, f"{outcome.seconds / outcome.steps:.8f}\n" * len(result))
    if protocol == "ope" and result.confidences is not None:
        lines = "".join(f"{decimal(value, 6)}\n" for value in result.confidences.tolist())
        write_text(boxes.with_name(f"{boxes.stem}_confidence.value"), lines)
