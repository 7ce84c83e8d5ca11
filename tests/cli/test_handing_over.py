"""`detect`, `convert`, `crop`, `render` and `report`."""

import csv
import shutil
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.analysis.test_measuring import NAME
from tests.clips import miss
from tracker_core import Target, export, load, open_clip, track
from wakeline.cli import main


def run(*arguments):
    return main(list(map(str, arguments)))


@pytest.fixture(scope="module")
def job(lane, lane_folder, tmp_path_factory):
    clip, path = open_clip(lane_folder), tmp_path_factory.mktemp("job") / "job.h5"
    project = track(clip, [Target(lane.box(mover, 0)) for mover in lane.movers[:3]], fps=10, gsd=0.92)
    project.tracks[1] = replace(project.tracks[1], label=NAME, attributes={"<i>": "<script>"})
    project.tracks[2] = replace(project.tracks[2], label="=1+1")
    export(project, clip, path)
    return path


def test_detect_finds_what_moves_in_a_region(lane, lane_folder, tmp_path):
    assert run("detect", lane_folder, "--region", "0,0,200,120", "--out", tmp_path / "found.csv") == 0
    (found,) = load(tmp_path / "found.csv")[0].tracks.values()
    assert max(miss(found.box_at(frame), lane.box(lane.movers[0], frame)) for frame in range(100)) < 5


def test_convert_reports_its_losses_and_needs_neither_torch_nor_qt(job, tmp_path):
    script = (
        "import sys; from wakeline.cli import main; main(); print({'torch', 'PySide6'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "convert", job, tmp_path / "gt.txt", "--to", "mot"],
        capture_output=True,
        text=True,
    )
    assert done.stdout == "set()\n" and "cannot hold the names of classes" in done.stderr
    assert run("convert", tmp_path / "gt.txt", tmp_path / "back.csv") == 0
    assert load(tmp_path / "back.csv")[0].tracks[2].rows["box"] == pytest.approx(
        load(job)[0].tracks[2].rows["box"], abs=1e-3
    )


def test_a_saved_area_exports_in_the_scenes_pixels(job, tmp_path):
    assert run("crop", job, "--area", "30,10,200,100", "--out", tmp_path / "area") == 0
    assert run("convert", tmp_path / "area" / "tracks.h5", tmp_path / "out.csv", "--in-scene") == 0
    assert load(tmp_path / "out.csv")[0].tracks[1].rows["box"] == pytest.approx(
        load(job)[0].tracks[1].rows["box"], abs=1e-3
    )


def test_a_video_and_a_still_show_the_same_box_on_its_target(job, lane, tmp_path):
    assert run("render", job, "--out", tmp_path / "a.mp4", "--frames", "10:29", "--maps") == 0
    assert run("render", job, "--out", tmp_path / "a.png", "--frames", "20", "--maps") == 0
    video, still = open_clip(tmp_path / "a.mp4"), cv2.imread(str(tmp_path / "a.png"))
    assert (len(video), video.width, video.height, video.fps) == (20, 960, 720, pytest.approx(10))
    assert np.abs(video.frame(10).astype(int) - still).mean() < 3
    x, y, w, _ = np.multiply(lane.box(lane.movers[1], 20), 3).round().astype(int)
    assert np.abs(still[y - 5 : y + 2, x + w // 2].astype(int) - (0x4D, 0xD8, 0xFF)).max(axis=1).min() < 70


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_a_name_stays_text_in_the_report_in_a_browser(job, tmp_path):
    page = tmp_path / "a.html"
    assert run("report", job, "--out", page) == 0
    browser = [
        "chromium",
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        f"--user-data-dir={tmp_path}/b",
    ]
    dom = subprocess.run(
        [*browser, "--dump-dom", page.as_uri()], capture_output=True, text=True, timeout=90
    ).stdout
    assert dom.count('&lt;b&gt;&amp;"=1+1') >= 2 and not any(tag in dom for tag in ("<b>", "<i>", "<script"))


def test_the_report_stands_alone_and_says_what_it_rests_on(job, tmp_path):
    assert run("report", job, "--out", tmp_path / "a.html", "--units", "m/s") == 0
    page = (tmp_path / "a.html").read_text("utf-8")
    assert page.count('src="data:') == page.count("src=") > 20 and "<b>" not in page
    assert "10 fps, as typed" in page and "0.92 m/px, as typed" in page and "<td>8.2" in page


def test_a_spreadsheet_gets_no_formula(job, tmp_path):
    assert run("convert", job, tmp_path / "a.csv") == 0
    assert {row["label"] for row in csv.DictReader((tmp_path / "a.csv").read_text().splitlines())} == {
        NAME,
        "'=1+1",
        "",
    }


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("render JOB --out a.avi", "must end in .mp4"),
        ("render JOB --out a.mp4 --inset 9", "no track 9"),
        ("render JOB --out a.png --frames 100", "has no frame 100"),
        ("report JOB --out a.html --units mph", "unknown units"),
        ("convert JOB a.kml", "is not georeferenced"),
        ("convert JOB a.txt --to pascal", "unknown format"),
        ("detect JOB --out a.csv --region 1,2,3,4", "needs 32 px"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_file(job, tmp_path, monkeypatch, capsys, command, cause):
    monkeypatch.chdir(tmp_path)
    assert run(*(job if word == "JOB" else word for word in command.split())) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and not list(tmp_path.iterdir())
