"""A typed rate, a scale and control points survive every conversion."""

import csv

import numpy as np
import pytest

from tests.cli.running import wakeline
from tests.clips import numbered, project_with_path, write_folder, write_video
from tests.formats.others import pictures, written
from tracker_core import Box, WakelineError, export, load, open_clip, open_project, save_area
from tracker_core.annotations.project import Zone
from tracker_core.media.georeference import ControlPoint

PATH = [(40 + 0.6 * n, 70) for n in range(20)]


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("video") / "clip.mp4", 20)


def column(path, name):
    return np.array([float(row[name]) for row in csv.DictReader(path.read_text().splitlines())])


@pytest.mark.parametrize("name", ["csv", "coco", "cvat", "viame", "mot"])
@pytest.mark.parametrize("rate", [10, 2.5])
@pytest.mark.parametrize("by_way_of_a_project", [False, True])
def test_a_typed_rate_outlasts_the_videos_own(name, rate, by_way_of_a_project, video, tmp_path, capsys):
    clip, source = open_clip(video), tmp_path / "set"
    export(project_with_path(clip, PATH, fps=rate), clip, source, name)
    if by_way_of_a_project:
        source = tmp_path / "no clip.h5"
        assert wakeline("convert", tmp_path / "set", source) == 0
        assert open_project(source, video)[0].fps == rate
    assert wakeline("convert", source, tmp_path / "out.csv", "--clip", video, "--gsd", 0.92) == 0
    assert column(tmp_path / "out.csv", "time_s") == pytest.approx(np.arange(20) / rate)
    assert f"{rate:g} fps, as typed" in (said := capsys.readouterr().err) and "0.92 m/px, as typed" in said


@pytest.mark.parametrize("name", ["csv", "coco", "cvat", "viame", "mot"])
def test_the_videos_own_rate_never_comes_back_as_typed(name, video, tmp_path):
    clip = open_clip(video)
    export(project_with_path(clip, PATH), clip, tmp_path / "set", name)
    for project, _, _ in (load(tmp_path / "set"), load(tmp_path / "set", clip=video)):
        assert (project.fps, project.rate) == (None, pytest.approx(25))


@pytest.mark.parametrize("name", ["csv", "coco", "cvat", "viame", "mot"])
def test_a_typed_rate_over_missing_frames_comes_back_with_or_without_the_clip(name, tmp_path):
    clip = open_clip(pictures(tmp_path / "clip", [f"{n:04}.png" for n in range(27) if n % 4 != 3][:20]))
    original = project_with_path(clip, PATH, fps=10)
    export(original, clip, tmp_path / "set", name)
    for own_clip in (clip.path, None):
        assert load(tmp_path / "set", clip=own_clip)[0].times() == pytest.approx(original.times())


def test_another_tools_rate_serves_a_folder_of_frames_without_being_called_typed(tmp_path):
    clip = write_folder(tmp_path / "seq" / "img1", map(numbered, range(3)))
    written(tmp_path / "seq" / "gt" / "gt.txt", "1,1,5,5,9,9,1,1,1\n")
    written(tmp_path / "seq" / "seqinfo.ini", "[Sequence]\nframeRate=30\n")
    export(*load(tmp_path / "seq", clip=clip)[:2], tmp_path / "job.h5")
    project = open_project(tmp_path / "job.h5")[0]
    assert (project.fps, project.rate) == (None, pytest.approx(30))


def test_the_times_of_a_csv_survive_a_retyped_header(video, tmp_path):
    (tmp_path / "a.csv").write_text("Frame,X,Y,W,H,Time (s)\n0,1,1,5,5,0\n5,2,1,5,5,0.5\n")
    assert load(tmp_path / "a.csv", clip=video)[0].fps == 10


def test_tracking_a_projects_clip_takes_its_rate_and_scale(video, tmp_path):
    clip = open_clip(video)
    export(project_with_path(clip, PATH, fps=10, gsd=2.0), clip, tmp_path / "job.h5")
    assert (
        wakeline(
            "track", tmp_path / "job.h5", "--box", "10,12,20,20@0:3", "--gsd", 0.9, "--out", tmp_path / "b.h5"
        )
        == 0
    )
    result = open_project(tmp_path / "b.h5")[0]
    assert (result.fps, result.gsd) == (10, 0.9)


@pytest.mark.parametrize(("rate", "stated", "note"), [(None, 0, "not known"), (2.5, 2, "2.5 fps is rounded")])
def test_mot_neither_invents_a_rate_nor_rounds_one_in_silence(rate, stated, note, tmp_path):
    clip = open_clip(write_folder(tmp_path / "clip", map(numbered, range(20))))
    assert note in " ".join(export(project_with_path(clip, PATH, fps=rate), clip, tmp_path / "set", "mot"))
    assert f"frameRate={stated}\n" in (tmp_path / "set" / "seqinfo.ini").read_text()
    assert load(tmp_path / "set")[0].rate == rate


def test_control_points_and_zones_keep_their_place_in_an_area_and_back(tmp_path):
    clip = open_clip(write_folder(tmp_path / "scene", [numbered(0)] * 20))
    points = ControlPoint(10, 10, 55.0, 25.0), ControlPoint(150, 90, 55.0014, 24.9993)
    project = project_with_path(
        clip, PATH, fps=10, control_points=points, zones=(Zone("quay", ((40, 60), (40, 90))),)
    )
    export(project, clip, tmp_path / "whole.csv")
    save_area(project, clip, Box(30, 50, 64, 40), tmp_path / "area")
    area = tmp_path / "area" / "tracks.h5"
    assert wakeline("convert", area, tmp_path / "area.csv") == 0
    assert wakeline("convert", area, tmp_path / "back.csv", "--clip", clip.path) == 0
    for name in ("lon", "lat"):
        for file in ("area.csv", "back.csv"):
            assert column(tmp_path / file, name) == pytest.approx(
                column(tmp_path / "whole.csv", name), abs=2e-6
            )
    assert load(area, clip=clip.path)[0].zones == project.zones


def test_a_project_is_refused_on_a_clip_of_another_size(video, tmp_path):
    clip = open_clip(video)
    export(project_with_path(clip, PATH), clip, tmp_path / "job.h5")
    larger = write_folder(tmp_path / "larger", [numbered(0, 320, 192)] * 20)
    with pytest.raises(WakelineError, match=r"160×96.*320×192"):
        load(tmp_path / "job.h5", clip=larger)
