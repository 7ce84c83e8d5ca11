import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import cv2
import pytest

from tests.cli.running import wakeline
from tests.clips import miss, number_on, write_folder, write_video
from tracker_core import Box

ROOT = Path(__file__).parents[2]


def test_track_writes_each_box_as_a_numbered_track_with_its_speed(lane, lane_folder, tmp_path, capsys):
    ship, car = lane.movers[:2]
    boxes = ["--box", lane.box(ship, 0), "--box", f"{lane.box(car, 30)}@30:5"]
    assert wakeline("track", lane_folder, *boxes, "--gsd", 2, "--fps", 10, "--out", tmp_path / "out.csv") == 0
    assert capsys.readouterr().out == ""
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [(r["track"], int(r["frame"])) for r in rows] == [("1", f) for f in range(100)] + [
        ("2", f) for f in range(5, 31)
    ]
    for row in rows:
        truth = lane.box(lane.movers[int(row["track"]) - 1], int(row["frame"]))
        assert miss(Box(*(float(row[name]) for name in "xywh")), truth) < 1.5
    assert float(rows[50]["speed_mps"]) == pytest.approx(0.9 * 10 * 2, rel=0.03)
    assert float(rows[50]["course_deg"]) == pytest.approx(90 + 11.5, abs=2)


def test_a_project_stands_for_its_clip_and_is_not_overwritten_by_itself(lane_folder, tmp_path, capsys):
    project = tmp_path / "job.h5"
    assert (
        wakeline("track", lane_folder, "--box", "45,38,32,14@0:3", "--tracker", "siammca", "--out", project)
        == 0
    )
    before = project.read_bytes()
    assert wakeline("track", project, "--box", "1,1,5,5", "--out", project) == 1
    assert project.read_bytes() == before
    assert wakeline("info", project, "--json") == 0
    facts = json.loads(capsys.readouterr().out)
    assert [facts[key] for key in ("frames", "width", "height", "fps", "tracks")] == [100, 320, 240, None, 1]


def test_frame_saves_the_exact_frame(tmp_path):
    assert wakeline("frame", write_video(tmp_path / "clip.mp4", 50), 37, "--out", tmp_path / "f.png") == 0
    assert number_on(cv2.imread(str(tmp_path / "f.png"))) == 37


def test_a_damaged_frame_is_tracked_over_and_named_unless_a_target_starts_on_it(lane, tmp_path, capsys):
    clip, out = write_folder(tmp_path / "clip", map(lane.render, range(12))), tmp_path / "out.csv"
    (clip / "0009.png").write_bytes(b"damaged")
    assert wakeline("track", clip, "--box", "45,38,32,14", "--out", out) == 0
    assert "0009.png: is damaged" in capsys.readouterr().err
    whole = out.read_text()
    assert [line.split(",")[7] for line in whole.splitlines()[8:]] == [
        "tracked",
        "predicted",
        *["tracked"] * 3,
    ]
    assert wakeline("track", clip, "--box", "45,38,32,14", "--box", "45,38,32,14@8", "--out", out) == 1
    assert out.read_text() == whole and len((tmp_path / "out.partial.csv").read_text().splitlines()) == 9


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("track absent.mp4 --box 1,1,5,5", "absent.mp4: no such file"),
        ("track . --box 1,1,5,5", "holds no frames"),
        ("track CLIP --box 1,1,0,5", "is empty"),
        ("track CLIP --box 320,1,5,5", "outside the 320×240 frame"),
        ("track CLIP --box -9,1,5,5", "outside"),
        ("track CLIP --box nan,1,5,5", "not a finite number"),
        ("track CLIP --box 1,1,5", "not of the form"),
        ("track CLIP --box 1,1,5,5@2.5", "not of the form"),
        ("track CLIP --box 1,1,5,5@0:100", "frames are 0 to 99"),
        ("track CLIP --box 1,1,5,5 --tracker kcf", "unknown tracker"),
        ("track CLIP --box 1,1,5,5 --profile huge", "unknown profile 'huge'"),
        ("train --recipe best", "unknown recipe 'best'"),
        ("train --recipe siammca-paper --tracker siammas", "is for --tracker siammca --profile paper"),
        ("train --steps 0", "needs weights"),
        ("train --data absent", "absent: no such folder"),
        ("evaluate CLIP", "no labelled frames"),
        ("evaluate CLIP --protocol xre", "unknown protocol 'xre'"),
        ("evaluate CLIP --eao-range 9:3", "not LOW:HIGH"),
        ("score out.csv absent.txt", "no such file"),
        ("score out.csv CLIP", "two files, or two folders"),
        ("score out.csv out.csv", "line 1"),
        ("score out.csv out.csv --rules got", "unknown rules"),
        ("track CLIP --box 1,1,5,5 --fps 0", "above 0"),
        ("track CLIP --box 1,1,5,5 --gsd 1", "need fps"),
        ("track CLIP --box 1,1,5,5 --weights absent", "no such weights"),
        ("track CLIP --box 1,1,5,5 --out out.xlsx", "unknown kind of file"),
        ("track CLIP --box 1,1,5,5 --out absent/out.csv", "does not exist"),
        ("track CLIP", "--box"),
        ("frame CLIP 100 --out out.png", "has no frame 100"),
        ("info out.h5", "no such file"),
        ("trakc", "no such file, folder or command"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(
    arguments, cause, lane_folder, tmp_path, monkeypatch, capfd
):
    monkeypatch.chdir(tmp_path)
    Path("out.csv").write_text("earlier")
    words = [lane_folder if word == "CLIP" else word for word in arguments.split()]
    assert (
        wakeline(*words, *(["--out", "out.csv"] if words[0] == "track" and "--out" not in words else [])) != 0
    )
    out, err = capfd.readouterr()
    assert (out, len(err.splitlines())) == ("", 1)
    assert cause in err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.csv", "earlier")]


def test_info_loads_neither_torch_nor_qt(lane_folder):
    code = "import sys, wakeline.cli as c; c.main(); sys.exit(bool({'torch', 'PySide6'} & set(sys.modules)))"
    assert (
        subprocess.run([sys.executable, "-c", code, "info", lane_folder], capture_output=True).returncode == 0
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
@pytest.mark.parametrize(
    "command", [[sys.executable, ROOT / "main.py"], [Path(sys.executable).with_name("wakeline")]]
)
def test_both_entry_points_say_when_there_is_no_display(command):
    bare = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    done = subprocess.run(command, env=bare, capture_output=True, text=True)
    assert (done.returncode, "no display" in done.stderr) == (1, True)


def test_tracking_leaves_nothing_in_the_home_folder(lane_folder, tmp_path):
    """ONNX Runtime keeps a device identifier and a queue of events there when its telemetry is on."""
    (home := tmp_path / "home").mkdir()
    command = [
        sys.executable,
        ROOT / "main.py",
        "track",
        lane_folder,
        "--box",
        "45,38,32,14@0:2",
        "--device",
        "cpu",
    ]
    subprocess.run([*command, "--out", tmp_path / "out.csv"], env={"HOME": str(home)}, check=True)
    assert list(home.iterdir()) == []
