"""What the project file stores once, what it still opens, and how it fails."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import h5py
import pytest

from tests.annotations.samples import contents, full_project, run_over
from tracker_core.annotations import editing
from tracker_core.annotations.project_file import load_project, save_project
from tracker_core.annotations.track import Track

HERE = Path(__file__).parent
LONG = 600


def long_project(*tracks):
    project = full_project()
    clip = replace(project.clip, frames=LONG, times=())
    return replace(project, clip=clip, tracks={track.id: track for track in tracks})


def in_ten_parts():
    parts = [Track(1).with_run(run_over(0, LONG - 1))]
    for number in range(2, 11):
        parts[-1:] = editing.split(parts[-1], (number - 1) * LONG // 10, number)
    return parts


def runs_of(project):
    return {run for track in project.tracks.values() for run in track.runs.values()}


def stored_steps(project, path):
    save_project(project, path)
    assert contents(load_project(path)) == contents(project)
    with h5py.File(path) as file:
        return len(file["steps"])


def assert_is_the_full_project(project):
    expected = full_project()
    assert contents(project) == contents(expected)
    assert replace(project, clip=None, tracks={}) == replace(expected, clip=None, tracks={})
    for name in ("path", "frames", "width", "height", "times", "origin", "georeference"):
        assert getattr(project.clip, name) == getattr(expected.clip, name)
    assert len(runs_of(project)) == 2


@pytest.mark.parametrize("name", ["format-3-full.h5", "format-4.h5"])
def test_a_stored_project_opens_whole_and_saves_whole(name, tmp_path):
    project = load_project(HERE / name)
    assert_is_the_full_project(project)
    save_project(project, tmp_path / "again.h5")
    assert_is_the_full_project(load_project(tmp_path / "again.h5"))


@pytest.mark.parametrize("shift", [0, 5], ids=["shared", "equal copies"])
def test_the_run_of_a_split_track_is_stored_once_and_shared_again(shift, tmp_path):
    project = long_project(*(part.moved(shift, shift) for part in in_ten_parts()))
    assert stored_steps(project, tmp_path / "job.h5") == LONG
    assert len(runs_of(load_project(tmp_path / "job.h5"))) == 1


def test_runs_that_differ_only_in_the_middle_are_both_stored(tmp_path):
    other = run_over(0, 20)
    other.steps["score"][10] = 0.25
    project = long_project(Track(1).with_run(run_over(0, 20)), Track(2).with_run(other))
    assert stored_steps(project, tmp_path / "job.h5") == 42


def test_merging_the_parts_of_a_track_gives_back_its_one_run():
    first, *others = in_ten_parts()
    for other in others:
        first = editing.merged(first, other)
    assert contents(long_project(first)) == contents(long_project(Track(1).with_run(run_over(0, LONG - 1))))


@pytest.mark.parametrize("starts", [range(0, LONG, 30), range(LONG - 1, 0, -30)], ids=["forward", "backward"])
def test_tracking_again_and_again_piles_up_no_steps(starts, tmp_path):
    track, end = Track(1), LONG - 1 - starts[0]
    for start in starts:
        track = track.with_run(run_over(start, end))
    assert stored_steps(long_project(track), tmp_path / "job.h5") < 2 * LONG
    assert all(track.run_at(frame).trace(frame).template_frame in starts for frame in range(LONG))
    assert track.ground_shifts(track.rows)[0].tolist() == [LONG - 1, 0]


FILL_THE_DISK = """
import gc, resource, sys
from pathlib import Path
from tracker_core import WakelineError
from tracker_core.annotations.project_file import load_project, save_project

path = Path(sys.argv[1])
old, project = path.read_bytes(), load_project(path)
for limit in [*range(0, 4096, 97), *range(4096, len(old), 1009), len(old) - 1]:
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
    try:
        save_project(project, path)
    except WakelineError as error:
        print(error)
    else:
        print("saved")
    assert path.read_bytes() == old and list(path.parent.iterdir()) == [path]
gc.collect()
resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
save_project(project, path)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits")
def test_a_disk_that_fills_at_any_point_gives_one_message_and_keeps_the_old_file(tmp_path):
    project, path = long_project(*in_ten_parts()), tmp_path / "job.h5"
    save_project(project, path)
    done = subprocess.run([sys.executable, "-c", FILL_THE_DISK, path], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert set(done.stdout.splitlines()) == {f"{path}: could not be written: File too large"}
    assert contents(load_project(path)) == contents(project)
