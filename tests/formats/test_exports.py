from dataclasses import replace

import pytest

from tests.annotations.test_annotations import BOX, run_over
from tests.clips import numbered, write_folder
from tracker_core import Box, export, load, open_project
from tracker_core.annotations.track import Track


@pytest.fixture
def opened(tmp_path):
    project, clip = open_project(write_folder(tmp_path / "clip", map(numbered, range(10))))
    project.tracks[1] = Track(1, "=1+1, 货船").with_run(run_over(5, 8))
    return project, clip


def test_csv_has_a_row_for_each_frame_of_a_span(opened, tmp_path):
    project, clip = opened
    project.fps = 10
    project.tracks[3] = Track(3).with_box(0, Box(-0.0001, 100, 1e-3, 12000)).with_box(2, BOX)
    export(project, clip, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8").splitlines() == [
        "track,frame,x,y,w,h,score,state,label,time_s,doubtful",
        '1,5,1.25,2,3,4,0.5,manual,"\'=1+1, 货船",0.5,0',
        '1,6,1.25,2,3,4,0.5,tracked,"\'=1+1, 货船",0.6,1',
        '1,7,,,,,0.5,lost,"\'=1+1, 货船",0.7,1',
        '1,8,1.25,2,3,4,0.5,tracked,"\'=1+1, 货船",0.8,1',
        "3,0,0,100,0.001,12000,1,manual,,0,0",
        "3,1,,,,,0,lost,,0.1,1",
        "3,2,1.25,2,3,4,1,manual,,0.2,0",
    ]


def test_speed_and_course_are_over_the_ground(opened, tmp_path):
    # The box stands still while the ground moves right, so the target is going left.
    project, _ = opened
    project.fps, project.gsd, project.tracks = 10, 0.5, {1: Track(1).with_run(run_over(1, 9))}
    assert "without the clip" in export(project, None, tmp_path / "out.csv")[0]
    tails = [line.split(",")[-5:-3] for line in (tmp_path / "out.csv").read_text("utf-8").splitlines()]
    assert tails == [
        ["speed_mps", "course_deg"],
        *[["5", "270"] if n % 7 else ["", ""] for n in range(1, 10)],
    ]


def test_otb_counts_from_one_and_has_a_line_for_each_frame_of_the_clip(opened, tmp_path):
    assert export(*opened, tmp_path / "out.txt")[-1].startswith(
        "OTB cannot hold the names of classes, scores"
    )
    absent, box = "0,0,0,0", "2.25,3,3,4"
    assert (tmp_path / "out.txt").read_text().splitlines() == [absent] * 5 + [box, box, absent, box, absent]


def test_otb_gives_each_track_a_file(opened, tmp_path):
    opened[0].tracks[7] = Track(7).with_box(0, BOX)
    assert "out.1.txt to out.7.txt" in export(*opened, tmp_path / "out.txt")[0]
    assert sorted(path.name for path in tmp_path.glob("out*")) == ["out.1.txt", "out.7.txt"]


def test_our_csv_reads_back_with_a_line_break_in_an_attributes_name(opened, tmp_path):
    project, clip = opened
    project.tracks[1] = replace(project.tracks[1], attributes={"hull\nnumber": "7"})
    export(project, clip, tmp_path / "out.csv")
    assert load(tmp_path / "out.csv")[0].tracks[1].attributes == {"hull\nnumber": "7"}
