"""Writing CVAT for video 1.1."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tracker_core.annotations.interpolation import rows_between
from tracker_core.annotations.rows import Flag, has, has_box, shapes
from tracker_core.annotations.track import Track
from tracker_core.formats.calibration import Calibration
from tracker_core.formats.classes import ClassNumbers
from tracker_core.formats.cvat_meta import CALIBRATION_TAG
from tracker_core.formats.cvat_reading import STATE_ATTRIBUTE, read_cvat
from tracker_core.formats.exchange import Format, Holds, Layout, Outgoing
from tracker_core.formats.flat import UNLABELLED, edges, is_covered, lines, state_names, texts
from tracker_core.formats.picture_names import video_frame_name
from tracker_core.formats.text import xml_text
from tracker_core.tracking.results import State

_BOX = (
    '    <box frame="%d" outside="%d" occluded="%d" keyframe="%d" xtl="%n" ytl="%n" xbr="%n" ybr="%n"%s '
    'z_order="0">'
    f'<attribute name="{STATE_ATTRIBUTE}">%s</attribute>%s</box>\n'
)


def write(outgoing: Outgoing) -> Layout:
    pictures = (
        (f"images/{video_frame_name(frame)}{Path(name).suffix}", frame)
        for frame, name in enumerate(outgoing.frame_names)
    )
    numbers = sorted(outgoing.project.classes.values())
    has_gaps = bool(numbers) and numbers[-1] - numbers[0] >= len(numbers)
    notes = ["CVAT cannot hold the numbers of classes, only their order"] if has_gaps else []
    return Layout({"annotations.xml": _text(outgoing)}, pictures=pictures, notes=notes)


def _text(outgoing: Outgoing) -> Iterator[str]:
    clip = outgoing.project.clip
    classes = ClassNumbers.of(outgoing.project, first=0, as_list=False)
    names: dict[str, dict[str, None]] = {label: {} for label in classes.numbers}
    for track in outgoing.tracks:
        names[track.label or UNLABELLED].update(dict.fromkeys(track.attributes))
    yield f"""<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <meta>
    <task>
      <name>{xml_text(outgoing.name)}</name>
      <size>{clip.frames}</size>
      <mode>interpolation</mode>
      <start_frame>0</start_frame>
      <stop_frame>{clip.frames - 1}</stop_frame>
      <frame_filter></frame_filter>
      <labels>
"""
    for label, attributes in names.items():
        declared = [
            _declared(STATE_ATTRIBUTE, list(map(str, State))),
            *(_declared(name, []) for name in attributes),
        ]
        yield f"        <label><name>{xml_text(label)}</name>"
        yield f"<attributes>{''.join(declared)}</attributes></label>\n"
    yield f"""      </labels>
      <original_size><width>{clip.width}</width><height>{clip.height}</height></original_size>
    </task>
    <{CALIBRATION_TAG}>{Calibration.of(outgoing.project)}</{CALIBRATION_TAG}>
  </meta>
"""
    for track in outgoing.tracks:
        source = (
            "manual"
            if set(track.rows["state"].tolist()).isdisjoint((State.TRACKED, State.PREDICTED))
            else "semi-auto"
        )
        yield f'  <track id="{track.id}" label="{xml_text(track.label or UNLABELLED)}" source="{source}">\n'
        yield from _boxes(track, clip.frames)
        yield "  </track>\n"
    yield "</annotations>\n"


def _declared(name: str, values: list[str]) -> str:
    kind, choices = "select" if values else "text", "\n".join(values)
    return (
        f"<attribute><name>{xml_text(name)}</name><mutable>{bool(values)}</mutable><input_type>{kind}</input_type>"
        f"<default_value>{''.join(values[:1])}</default_value><values>{choices}</values></attribute>"
    )


def _boxes(track: Track, frames: int) -> Iterator[str]:
    """An outside box begins each gap, and ends the track: CVAT would hold the last box until the end."""
    rows = track.rows[has_box(track.rows)]
    ends = rows[np.diff(rows["frame"], append=frames) > 1]
    ends["frame"] += 1
    is_lost = np.isin(ends["frame"], track.rows["frame"][~has(track.rows, Flag.OUTSIDE)])
    ends["state"], ends["flags"] = (
        np.where(is_lost & (ends["frame"] < rows["frame"][-1]), State.LOST, State.MANUAL),
        0,
    )
    order = np.concatenate([rows["frame"], ends["frame"]]).argsort()
    table, is_outside = np.concatenate([rows, ends])[order], order >= len(rows)
    is_key = np.concatenate([_must_be_stored(rows), np.ones(len(ends), bool)])[order]
    shown = table.copy()
    shown["state"] = State.TRACKED
    shape = shapes(shown)
    rotation = (
        np.where(shape[:, 4] != 0, texts(' rotation="%n"', shape[:, 4] % 360), "")
        if shape[:, 4].any()
        else np.full(len(table), "")
    )
    fixed = "".join(
        f'<attribute name="{xml_text(k)}">{xml_text(v)}</attribute>' for k, v in track.attributes.items()
    )
    columns = (
        table["frame"],
        is_outside,
        is_covered(table),
        is_key,
        edges(shape),
        rotation,
        state_names(table),
    )
    return lines(_BOX, *columns, np.full(len(table), fixed, object))


def _must_be_stored(rows: np.ndarray) -> np.ndarray:
    """CVAT drops all but keyframes as it imports. Only what it would interpolate just as it is may go."""
    gaps = np.diff(rows["frame"]) > 1
    stored = (rows["state"] != State.INTERPOLATED) | np.append(gaps, True) | np.append(True, gaps)
    stored |= np.append(False, np.diff(is_covered(rows)))
    line = rows_between(rows[stored], rows["frame"])
    is_off = (np.abs(shapes(line) - shapes(rows)) > 0.01).any(axis=1)
    between = np.cumsum(stored)
    return stored | np.isin(between, between[is_off])


FORMAT = Format(
    "cvat", "CVAT for video", ".xml", ~(Holds.SCORES | Holds.TIMES | Holds.REVIEW), read_cvat, write
)
