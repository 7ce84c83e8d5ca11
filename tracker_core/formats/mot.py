"""Writing MOTChallenge's ground truth and results, and VISO's variant: a row a box, with frames from 1."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tracker_core.formats.calibration import Calibration
from tracker_core.formats.classes import ClassNumbers
from tracker_core.formats.exchange import Format, Holds, Layout, Outgoing
from tracker_core.formats.flat import Flat, edges, is_covered, lines, one_line
from tracker_core.formats.gathering import IGNORED
from tracker_core.formats.mot_reading import CORNERED_CLASSES, Dialect, read_mot


def write_truth(outgoing: Outgoing) -> Layout:
    flat = Flat.of(outgoing.tracks, by_frame=True)
    classes = ClassNumbers.of(outgoing.project, first=1)
    numbers = classes.of_rows(flat)
    used = flat.each([int(track.attributes.get(IGNORED) != "true") for track in flat.tracks])
    text = lines(
        "%d,%d,%n,%n,%n,%n,%d,%d,%d\n",
        flat.rows["frame"] + 1,
        flat.ids,
        flat.rows["box"],
        used,
        numbers,
        1 - is_covered(flat.rows),
    )
    sequence_facts, rate_notes = _sequence_facts(outgoing)
    sidecars = {
        "gt/labels.txt": [f"{one_line(name)}\n" for name in classes.as_list(first=1)],
        "seqinfo.ini": sequence_facts,
    }
    notes = classes.notes
    if (numbers != 1).any():
        notes.append("TrackEval scores only class 1; --one-class writes every track as that")
    if 0 in outgoing.project.tracks:
        notes.append("track 0 keeps its id, which CVAT and Datumaro take for no track at all")
    return Layout({"gt/gt.txt": text}, sidecars, _pictures(outgoing, "img1"), notes, rate_notes)


def write_results(outgoing: Outgoing) -> Layout:
    flat = Flat.of(outgoing.tracks, by_frame=True)
    rows = flat.rows
    text = lines("%d,%d,%n,%n,%n,%n,%n,-1,-1,-1\n", rows["frame"] + 1, flat.ids, rows["box"], rows["score"])
    return Layout({f"{outgoing.name}.txt": text}, {}, _pictures(outgoing, "img1"))


def write_viso(outgoing: Outgoing) -> Layout:
    flat = Flat.of(outgoing.tracks, by_frame=True)
    template = "%d,%d,%n,%n,%n,%n,1,-1,-1,-1\n"
    boxes = flat.rows["box"]
    notes = []
    if flat.tracks and {track.label for track in flat.tracks} <= CORNERED_CLASSES:
        template = template.replace(",", " ")
        boxes = edges(boxes)
        notes.append("rows hold corners, as VISO's do for ships and planes")
    text = lines(template, flat.rows["frame"] + 1, flat.ids, boxes)
    return Layout({"gt/gt.txt": text}, {}, _pictures(outgoing, "img"), notes)


def _pictures(outgoing: Outgoing, folder: str) -> Iterator[tuple[str, int]]:
    suffix = Path(outgoing.frame_names[0]).suffix
    return ((f"{folder}/{frame + 1:06}{suffix}", frame) for frame in range(len(outgoing.frame_names)))


def _sequence_facts(outgoing: Outgoing) -> tuple[list[str], list[str]]:
    """The lines of `seqinfo.ini`, and notes on its rate.

    CVAT and Datumaro want exactly these keys, and a whole number for the rate. A comment has the exact one.
    """
    project = outgoing.project
    rate = max(round(project.rate), 1) if project.rate else 0
    facts = {
        "name": one_line(outgoing.name).replace("%", "_"),
        "imDir": "img1",
        "frameRate": rate,
        "seqLength": project.clip.frames,
        "imWidth": project.clip.width,
        "imHeight": project.clip.height,
        "imExt": Path(outgoing.frame_names[0]).suffix,
    }
    notes = []
    if not project.rate:
        notes.append("the frame rate is not known, so frameRate is 0; give --fps to set it")
    elif abs(rate - project.rate) > 1e-3:
        notes.append(
            f"frameRate must be a whole number, so the rate of {project.rate:g} fps is rounded to {rate} "
            "there; a comment in seqinfo.ini has the exact one"
        )
    keys = [f"{key}={value}\n" for key, value in facts.items()]
    return ["[Sequence]\n", *keys, f"; {Calibration.of(project)}\n"], notes


_BESIDE_THE_TRUTH = Holds.CLASSES | Holds.CALIBRATION
FORMATS = [
    Format(
        "mot",
        "MOTChallenge ground truth",
        ".txt",
        Holds.IDS | Holds.HIDING | Holds.CLASS_NUMBERS | _BESIDE_THE_TRUTH,
        partial(read_mot, dialect=Dialect.ANY),
        write_truth,
        origin_is_sure=False,
        needs_folder=_BESIDE_THE_TRUTH,
    ),
    Format(
        "mot-results",
        "MOTChallenge results",
        ".txt",
        Holds.IDS | Holds.SCORES,
        partial(read_mot, dialect=Dialect.RESULTS),
        write_results,
        origin_is_sure=False,
    ),
    Format(
        "viso",
        "VISO",
        ".txt",
        Holds.IDS,
        partial(read_mot, dialect=Dialect.VISO),
        write_viso,
        origin_is_sure=False,
    ),
]
