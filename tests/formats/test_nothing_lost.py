"""For every format: whatever a project has comes back, or the export names it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.test_round_trips import FRAMES, READABLE, SIZE, project_of
from tracker_core import State, export, load
from tracker_core.annotations.project import Zone
from tracker_core.annotations.rows import Flag, has, has_box, is_rotated, new_rows, rotate
from tracker_core.annotations.track import Track
from tracker_core.media.georeference import ControlPoint

WORDS = st.sampled_from(
    ["ship", "货船", "two words", "line\nbreak", 'a,"b";c', "=1+1", "<&>", "#1", "tab\tbed"]
)


@st.composite
def projects(draw):
    """One track, with each thing that a project can have switched on or off."""

    def maybe(value, otherwise=None):
        return value if draw(st.booleans()) else otherwise

    first = draw(st.integers(0, 3))
    rows = new_rows(range(first, FRAMES - draw(st.integers(0, 3))), (100.5, 200.25, 30, 8), State.TRACKED)
    rotate(rows, np.full(len(rows), maybe(30.0, 0.0)))
    rows["score"] = maybe(0.5, 1)
    rows["state"][0] = maybe(State.MANUAL, State.TRACKED)
    rows["state"][1] = maybe(State.PREDICTED, State.TRACKED)
    rows["flags"][2] = maybe(Flag.HIDDEN, 0)
    rows["flags"][4] = maybe(Flag.DOUBTFUL, 0)
    if draw(st.booleans()):
        rows[3] = new_rows([first + 3])[0]
        rows["flags"][3] = Flag.OUTSIDE
    label = maybe(draw(WORDS), "")
    track = Track(7, label, rows, {}, maybe("#102030", ""), draw(st.dictionaries(WORDS, WORDS, max_size=2)))
    return replace(
        project_of(replace(track, locked=draw(st.booleans()), reviewed=draw(st.booleans()))),
        fps=maybe(2.5),
        gsd=maybe(0.92),
        start=maybe("2024-05-17T09:30:00+08:00", ""),
        classes=maybe({"buoy": 0, label or "object": 2}, {}),
        zones=maybe((Zone("quay", ((0, 0), (9, 9))),), ()),
        control_points=maybe((ControlPoint(1, 1, 55, 25),), ()),
    )


def facts(project):
    """Each by the words that a note on its loss has."""
    (track,) = project.tracks.values()
    rows = track.rows

    def frames(where):
        return rows["frame"][where].tolist()

    return {
        "track ids": track.id,
        "class": track.label,
        "numbers of classes": 2 in (project.classes.get(track.label or "object"), project.classes.get("3")),
        "attributes": dict(track.attributes),
        "rotation": frames(is_rotated(rows)),
        "scores": frames(has_box(rows) & (rows["score"] < 1)),
        "placed by hand": frames(rows["state"] == State.MANUAL),
        "predicted": frames((rows["state"] == State.PREDICTED) | has(rows, Flag.HIDDEN)),
        "outside": frames(has(rows, Flag.OUTSIDE)),
        "doubtful": frames(
            has(rows, Flag.DOUBTFUL) & (rows["state"] == State.TRACKED) & (not track.reviewed)
        ),
        "reviewed": track.reviewed,
        "colours": track.colour,
        "locks": track.locked,
        "capture rate": project.rate and round(project.rate, 4),
        "ground sample distance": project.gsd,
        "start time": project.start,
        "zones": project.zones,
        "control points": project.control_points,
    }


@pytest.mark.parametrize("name", [*READABLE, "project"])
@given(projects(), st.booleans())
@settings(max_examples=20)
def test_whatever_goes_in_comes_out_or_is_named(tmp_path_factory, name, project, as_folder):
    out = tmp_path_factory.mktemp(name) / (
        "job.h5" if name == "project" else "set" if as_folder else "one.txt"
    )
    notes = " ".join(export(project, None, out, name))
    back = load(out, name, size=SIZE)[0]
    (track,), (own,) = project.tracks.values(), back.tracks.values()
    given, found = (each.rows[has_box(each.rows)] for each in (track, own))
    assert found["frame"].tolist() == given["frame"].tolist()
    assert found["box"] == pytest.approx(given["box"], abs=0.005)
    after = facts(back)
    for words, before in facts(project).items():
        assert not before or after[words] == before or words in notes, words
