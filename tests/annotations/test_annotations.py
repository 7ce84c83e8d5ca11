import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from tests.annotations.samples import BOX, FRAMES, OTHER, run_over
from tests.clips import numbered, write_folder
from tracker_core import Settings, Target, WakelineError, open_project
from tracker_core.annotations.project_file import load_project, save_project
from tracker_core.annotations.retracking import stretches
from tracker_core.annotations.track import Track
from tracker_core.tracking.runs import Method


def test_a_run_never_replaces_a_box_placed_by_hand():
    track = Track(1).with_box(0, OTHER).with_box(10, OTHER).with_run(run_over(0, 20))
    assert [track.box_at(frame) for frame in (0, 9, 10, 11, 14)] == [OTHER, BOX, OTHER, BOX, None]
    assert track.keyframes == [0, 10]


def test_tracking_on_from_a_tracked_box_does_not_make_it_manual_and_old_runs_are_dropped():
    track = (
        Track(1).with_run(run_over(0, 20)).with_run(run_over(5, 20, OTHER)).with_run(run_over(5, 20, OTHER))
    )
    assert (track.keyframes, track.box_at(5), track.box_at(6), len(track.runs)) == ([0], BOX, OTHER, 2)


@pytest.mark.parametrize("ends", [(0, 6), (6, 0)])
def test_a_trail_is_moved_with_the_ground(ends):
    track = Track(1).with_run(run_over(*ends))
    assert track.ground_shifts(track.between(2, 5)).tolist() == [[3, 0], [2, 0], [1, 0], [0, 0]]


def test_tracking_stops_before_a_keyframe_and_goes_on_only_into_untracked_frames():
    track = Track(1).with_run(run_over(0, 15)).with_box(5, OTHER).with_box(20, OTHER)
    assert stretches(track, 2, 29) == [Target(BOX, 2, 4), Target(OTHER, 20, 29)]
    assert stretches(track, 20, 0) == [Target(OTHER, 20, 6)]
    assert stretches(track, 7, 15) == [Target(BOX, 6, 15)]  # It was lost on 7.
    assert stretches(track, 25, 0) == stretches(track, 20, 20) == []


@pytest.fixture
def saved(tmp_path):
    project, _ = open_project(write_folder(tmp_path / "job" / "clip", map(numbered, range(FRAMES))))
    project.tracks[1] = Track(1, "货船").with_run(run_over(0, 20))
    save_project(project, tmp_path / "job" / "港口.h5")
    return tmp_path / "job" / "港口.h5"


def test_a_project_finds_its_clip_after_either_kind_of_move(saved, tmp_path):
    shutil.copy(saved, tmp_path / "alone.h5")
    assert open_project(tmp_path / "alone.h5")[1].path == saved.parent / "clip"
    moved = saved.parent.rename(tmp_path / "moved")
    assert open_project(moved / saved.name)[1].path == moved / "clip"
    assert open_project(tmp_path / "alone.h5")[1].path == moved / "clip"  # By its name, a folder below.
    (moved / "clip").rename(moved / "renamed")
    with pytest.raises(WakelineError, match="no longer at"):
        open_project(tmp_path / "alone.h5")
    assert open_project(tmp_path / "alone.h5", moved / "renamed")[0].tracks[1].label == "货船"


def test_a_clip_that_has_changed_is_refused(saved):
    (saved.parent / "clip" / "0001.png").unlink()
    with pytest.raises(WakelineError, match=r"has 29 frames.*made on 30"):
        open_project(saved)


def test_newer_foreign_and_cut_files_are_refused(saved):
    whole = saved.read_bytes()
    with h5py.File(saved, "r+") as file:
        file.attrs["version"] = 99
    with pytest.raises(WakelineError, match="newer Wakeline"):
        load_project(saved)
    h5py.File(saved, "w").close()
    with pytest.raises(WakelineError, match="not a Wakeline project"):
        load_project(saved)
    for length in np.linspace(0, len(whole) - 1, 12).astype(int):
        saved.write_bytes(whole[:length])
        with pytest.raises(WakelineError, match="damaged"):
            load_project(saved)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_file_of_each_format_still_opens(version):
    project = load_project(Path(__file__).with_name(f"format-{version}.h5"))
    track = project.tracks[4]
    assert (track.label, track.keyframes, track.span, project.gsd) == ("货船", [0, 10], range(21), 0.92)
    assert [track.box_at(frame) for frame in (1, 7, 10)] == [BOX, None, OTHER]
    assert track.run_at(3).trace(3).offset == (3, 0) and track.run_at(3).trace(3).template_turn == 0
    assert track.doubtful.tolist() == [frame not in (0, 10) for frame in range(21)]
    assert track.run_at(3).method == Method(Settings("siammca", kalman=False), 0.3, "digest")


def test_format_3_keeps_what_it_added():
    project = load_project(Path(__file__).with_name("format-3.h5"))
    track = project.tracks[9]
    assert (track.colour, track.attributes, track.locked, track.reviewed) == (
        "#102030",
        {"type": "渡轮"},
        True,
        True,
    )
    assert track.at(2).rotated == (OTHER, 30)
    assert [mark.condition for mark in track] == ["manual", "hidden", "manual", "outside"]
    assert (project.clip.times[3], project.searched) == (0.12, {5, 6})
