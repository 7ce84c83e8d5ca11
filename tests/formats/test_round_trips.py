import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tracker_core import Box, Choices, State, WakelineError, export, load
from tracker_core.annotations import editing
from tracker_core.annotations.interpolation import interpolated
from tracker_core.annotations.project import ClipFacts, Project
from tracker_core.annotations.rows import has_box, new_rows, rotate
from tracker_core.annotations.track import Track
from tracker_core.formats.catalogue import FORMATS
from tracker_core.formats.exchange import Holds
from tracker_core.formats.flat import corners, is_covered
from tracker_core.formats.recognition import recognise
from tracker_core.geometry import RotatedBox

READABLE = [name for name in FORMATS if name not in ("geojson", "kml")]
FRAMES, SIZE = 12, (12000, 5000)
LABELS = ["ship", "货船", '<b>&"=1+1', "=1+1", "a,b;c", "'-x"]


def project_of(*tracks):
    return Project(ClipFacts(Path("/nowhere/clip"), FRAMES, *SIZE), {track.id: track for track in tracks})


@st.composite
def tracks(draw, lane):
    """Each keeps to a lane of its own, so that formats without ids can tell them apart."""
    frames = sorted(draw(st.sets(st.integers(0, FRAMES - 1), min_size=1)))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    boxes = np.hstack(
        [rng.uniform(100, 102, (len(frames), 2)) + 1000 * lane, rng.uniform(4, 60, (len(frames), 2))]
    )
    rows = new_rows(frames, boxes, rng.integers(0, 4, len(frames)))
    rotate(rows, rng.uniform(1, 359, len(frames)) * draw(st.booleans()))
    rows["score"] = rng.uniform(0.1, 1, len(frames))
    attributes = draw(st.dictionaries(st.sampled_from(["type", "旗"]), st.sampled_from(LABELS)))
    return Track(
        10 * lane + draw(st.integers(1, 9)), draw(st.sampled_from(LABELS)), rows, attributes=attributes
    )


def by_place(project):
    """Every box, by its lane and frame."""
    return {
        (int(row["box"][0] + 500) // 1000, int(row["frame"])): (track, track.rows[n : n + 1])
        for track in project.tracks.values()
        for n, row in enumerate(track.rows)
        if row["state"] != State.LOST
    }


@pytest.mark.parametrize("name", READABLE)
@given(st.integers(1, 3).flatmap(lambda count: st.tuples(*map(tracks, range(count)))))
@settings(max_examples=15)
def test_all_that_a_format_can_hold_comes_back(tmp_path_factory, name, originals):
    project, holds, out = project_of(*originals), FORMATS[name].holds, tmp_path_factory.mktemp(name)
    export(project, None, out, name)
    expected, found = by_place(project), by_place(load(out, name, size=SIZE)[0])
    assert found.keys() == expected.keys()
    for key, (track, row) in expected.items():
        own, back = found[key]
        if Holds.ROTATION in holds:
            assert np.sort(corners(back).reshape(4, 2), axis=0) == pytest.approx(
                np.sort(corners(row).reshape(4, 2), axis=0), abs=0.01
            )
        assert back["box"] == pytest.approx(row["box"], abs=0.005)
        assert not FORMATS[name].suffix or own.id == track.id
        assert Holds.CLASSES not in holds or own.label == (
            track.label.replace('"', "") if name == "dota" else track.label
        )
        assert Holds.ATTRIBUTES not in holds or own.attributes == track.attributes
        assert Holds.STATES not in holds or back["state"] == row["state"]
        assert Holds.HIDING not in holds or is_covered(back) == is_covered(row)
        assert Holds.SCORES not in holds or back["score"] == pytest.approx(row["score"], abs=1e-3)


def harbour():
    line = interpolated(
        Track(1, "ship").with_box(0, Box(10.5, 20, 30, 8)).with_box(9, Box(19.5, 20, 30, 8)), 0, 9
    )
    curve = new_rows(range(FRAMES), [(100 + n * n, 200, 9, 6.25) for n in range(FRAMES)], State.TRACKED)
    return project_of(editing.outside_toggled(line, 10, 11), Track(7, "small car", curve))


@pytest.mark.parametrize("name", READABLE)
def test_an_export_is_recognised_and_damage_to_it_gives_a_message_or_boxes(name, tmp_path):
    project = harbour()
    project.tracks[7] = project.tracks[7].with_box(3, RotatedBox(Box(109, 200, 9, 6), 20))
    export(project, None, out := tmp_path / "set", name)
    twin = {"mot-results": "mot", "viso": "mot", "yolo-obb": "yolo", "ootb": "vot"}.get(name, name)
    if name != "mot-results":
        assert recognise(out) == twin
    rng, file = (
        np.random.default_rng(0),
        max(filter(Path.is_file, out.rglob("*")), key=lambda f: f.stat().st_size),
    )
    words = re.split(rb'([\s,":<>=\[\]{}]+)', file.read_bytes())
    odd = [
        b"",
        b"nan",
        b"1e999",
        b"-1",
        b"9" * 30,
        b"\xff",
        b'"',
        b"\n",
        b",",
        b"null",
        b"[]",
        b"{}",
        b"\x00",
        b"1e-320",
        b"x",
    ]
    for _ in range(60):
        spoilt = list(words)
        for place in rng.integers(0, len(words), rng.integers(1, 4)):
            spoilt[place] = odd[rng.integers(len(odd))]
        file.write_bytes(b"".join(spoilt[: rng.choice([len(words), rng.integers(len(words))], p=[0.8, 0.2])]))
        try:
            back = load(out, rng.choice([name, None]), size=SIZE)[0]
        except WakelineError as error:
            assert "\n" not in str(error)
        else:
            boxes = np.concatenate([track.rows["box"][has_box(track.rows)] for track in back.tracks.values()])
            assert np.isfinite(boxes).all() and (boxes[:, 2:] > 0).all()


def test_cvat_keeps_keyframes_and_drops_nothing_that_it_could_not_make_again(tmp_path):
    export(harbour(), None, tmp_path / "a.xml")
    back, _, _ = load(tmp_path / "a.xml")
    export(back, None, tmp_path / "b.xml")
    first, second = ((tmp_path / name).read_text().partition("</meta>")[2] for name in ("a.xml", "b.xml"))
    assert first == second and first.count('keyframe="0"') == 8 and first.count('outside="1"') == 1
    assert editing.corrected(back.tracks[1], 9, RotatedBox(Box(19.5, 29, 30, 8))).box_at(4) == (
        14.5,
        24,
        30,
        8,
    )
    lines = (tmp_path / "a.xml").read_text().splitlines()
    (tmp_path / "c.xml").write_text("\n".join(line for line in lines if 'keyframe="0"' not in line))
    assert [list(t) for t in load(tmp_path / "c.xml")[0].tracks.values()] == [
        list(t) for t in back.tracks.values()
    ]


def test_mot_ids_survive_a_project(tmp_path):
    rows = [(1, 1), (1, 7), (1, 10), (2, 2), (2, 3), (2, 4), (9, 7)]
    (tmp_path / "gt.txt").write_text("".join(f"{frame},{number},5,5,4,4,1,1,1\n" for frame, number in rows))
    export(*load(tmp_path / "gt.txt")[:2], tmp_path / "job.h5")
    project, clip, _ = load(tmp_path / "job.h5")
    assert [mark.frame for mark in project.tracks[7] if mark.box] == [0, 8]
    export(project, clip, tmp_path / "out.txt", "mot")
    assert (tmp_path / "out.txt").read_text() == (tmp_path / "gt.txt").read_text()


def test_degenerate_rows_are_absent_frames_and_shift_nothing(tmp_path):
    lines = [f"{n},188.56,5.54,3" for n in range(1, 11)]
    lines[2], lines[4], lines[6], lines[7] = "9.98,188.56,5.54,0", "NaN,NaN,NaN,NaN", "none", "0,0,0,0"
    (tmp_path / "groundtruth.txt").write_text("\n".join(lines))
    project, _, notes = load(tmp_path / "groundtruth.txt")
    assert [(m.frame, m.box.x) for m in project.tracks[1] if m.box] == [
        (n, n + 1) for n in (0, 1, 3, 5, 8, 9)
    ]
    assert "line 3" in notes[-1]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("viso", "1,1,10.5,20,30,8,1,-1,-1,-1"),
        ("mot", "1,1,10.5,20,30,8,1,1,1"),
        ("viame", "1,frame_000000.jpg,0,10.5,20,40.5,28,1,-1,ship,1,(atr) state manual"),
        ("satsot", "10.5,20,30,8"),
        ("uav123", "11.5,21,30,8"),
        ("ootb", "10.5,20,40.5,20,40.5,28,10.5,28"),
    ],
)
def test_a_first_row_is_as_worked_out_by_hand(name, text, tmp_path):
    export(harbour(), None, tmp_path / "out.txt", name)
    lines = min(tmp_path.iterdir()).read_text().splitlines()
    assert next(line for line in lines if line[0] != "#") == text


def test_what_is_left_out_or_cannot_be_held_is_reported(tmp_path):
    project = harbour()
    assert "8 predicted or interpolated" in export(project, None, tmp_path / "a", "yolo")[-1]
    assert "track ids" in " ".join(export(project, None, tmp_path / "b", "dota"))
    assert "left out 8 boxes" in export(project, None, tmp_path / "c.csv", choices=Choices(only_seen=True))[0]
    assert load(tmp_path / "c.csv")[0].tracks[1].box_at(4) is None
    with pytest.raises(WakelineError, match="nothing to export; left out 2 track"):
        export(project, None, tmp_path / "d.csv", choices=Choices(only_reviewed=True))


def test_a_failed_export_leaves_nothing_and_a_full_folder_is_never_replaced(tmp_path):
    def fail(done, total):
        raise OSError(28, "")

    for name, out in (("yolo", "set"), ("otb", "out.txt"), ("coco", "out.json")):
        with pytest.raises(WakelineError, match="No space left"):
            export(harbour(), None, tmp_path / out, name, progress=fail)
    assert not list(tmp_path.iterdir())
    (tmp_path / "mine.txt").touch()
    with pytest.raises(WakelineError, match="exists already"):
        export(harbour(), None, tmp_path, "yolo")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><annotations>&b;</annotations>', "entities"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.txt", "2000000,1,1,1,4,4,1,1,1", "limit of 1,000,000"),
        ("a.txt", "".join(f"1,{n},1,1,4,4,1,1,1\n" for n in range(10_001)), "limit of 10,000"),
        ("a.txt", "0,1,1,1,4,4,1,1,1", "counts frames from 1"),
        ("a.txt", "1,1,n/a,1,4,4,1,1,1\n2,1,1,1,4,4,1,1,1", "line 1: left is 'n/a'"),
        ("a.txt", "0 0.5 0.5 0.1 0.1", "give --clip or --size"),
        ("a.txt", "n/a,1,1,1,4,4,1,1,1\n2,1,1,1,4,4,1,1,1", "line 1: frame is 'n/a'"),
        ("a.txt", ",1,1,1,4,4,1,1,1\n2,1,1,1,4,4,1,1,1", "line 1: frame is ''"),
        (
            "a.json",
            '{"images":[{"id":1,"file_name":"0.jpg"}],"annotations":[{"image_id":1,"bbox":[null,1,4,4]}]}',
            "lacks a number",
        ),
    ],
    ids=range(10),
)
def test_what_cannot_be_read_is_named(name, text, cause, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(WakelineError, match=cause):
        load(tmp_path / name)
