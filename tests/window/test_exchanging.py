import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.window.conftest import LEFT
from tests.window.test_opening import drop
from tracker_core import Box, open_clip
from tracker_core.media import clip
from wakeline.views.files.importing import ImportDialog


def test_an_import_is_previewed_keeps_free_ids_and_is_one_undo_step(at_lane, tmp_path):
    at_lane.draw(Box(10, 10, 20, 20))
    (tmp_path / "gt.txt").write_text("1,1,50,60,8,9,1,1,1\n1,2,70,60,8,9,1,1,1\n")
    drop(at_lane.window, tmp_path / "gt.txt")
    dialog = at_lane.bench.findChild(ImportDialog)
    at_lane.wait(dialog.button.isEnabled)
    assert "2 tracks" in dialog.report.text() and "--" not in dialog.report.text()
    assert len(at_lane.bench.canvas.scenery.candidates) == 2 and list(at_lane.tracks) == [1]
    dialog.origin.setCurrentIndex(2)
    at_lane.wait(dialog.button.isEnabled)
    QTest.mouseClick(dialog.button, LEFT)
    assert [at_lane.tracks[n].box_at(0) for n in (2, 3)] == [(69, 59, 8, 9), (49, 59, 8, 9)]
    at_lane.press("Ctrl+Z")
    assert list(at_lane.tracks) == [1] and not at_lane.bench.canvas.scenery.candidates


def test_an_import_brings_its_rate_asks_for_what_is_unclear_and_is_never_written_over(at_lane, tmp_path):
    file = tmp_path / "boxes.csv"
    file.write_text(text := "frame,x,y,w,h,time_s\n1,50,60,8,9,0\n2,51,60,8,9,0.1\n3,52,60,8,9,0.2\n")
    at_lane.press("Ctrl+I", file)
    dialog = at_lane.bench.findChild(ImportDialog)
    at_lane.wait(dialog.button.isEnabled)
    QTest.keyClick(dialog.first_frame, Qt.Key.Key_End)
    at_lane.wait(dialog.button.isEnabled)
    QTest.mouseClick(dialog.button, LEFT)
    assert (at_lane.tracks[1].span, at_lane.bench.document.project.fps) == (range(3), 10)
    at_lane.press("Ctrl+E", file.with_suffix(""), "Replace")
    at_lane.wait(lambda: "is a file being read" in at_lane.window.notice.text)
    assert file.read_text() == text


def test_boxes_past_the_clips_end_are_refused_in_the_preview(at_lane, tmp_path):
    (tmp_path / "gt.txt").write_text("101,1,50,60,8,9,1,1,1\n")
    at_lane.press("Ctrl+I", tmp_path / "gt.txt")
    dialog = at_lane.bench.findChild(ImportDialog)
    at_lane.wait(lambda: "reaches frame 100" in dialog.notice.text)
    assert not dialog.button.isEnabled()


@pytest.mark.parametrize(
    ("name", "inner"),
    [
        ("mot", ""),
        ("yolo", ""),
        ("cvat", ""),
        ("dota", "train"),
        ("otb", "*-1"),
        ("sv248s", "sequences/*"),
        ("uav123", "data_seq/*/*"),
    ],
)
def test_an_exported_data_set_opens_with_its_ground_truth(at_lane, lane, lane_folder, tmp_path, name, inner):
    at_lane.draw(lane.box(lane.movers[0], 0))
    at_lane.track()
    boxes = at_lane.tracks[1].rows["box"]
    at_lane.export(name, tmp_path / "set", contents=3)
    at_lane.open(next((tmp_path / "set").glob(inner)) if inner else tmp_path / "set", "Discard")
    (found,) = at_lane.tracks.values()
    assert found.rows["box"] == pytest.approx(boxes, abs=0.002)
    assert np.array_equal(at_lane.bench.document.clip.frame(57), open_clip(lane_folder).frame(57))


def test_contrast_changes_the_screen_and_no_track(at_lane, lane):
    at_lane.draw(lane.box(lane.movers[0], 0))
    at_lane.track()
    plain, screen = list(at_lane.tracks[1]), at_lane.bench.canvas.grab().toImage()
    at_lane.press("B")
    at_lane.bench.display_panel.stretch()
    assert at_lane.bench.canvas.grab().toImage() != screen
    at_lane.scrub_to(0)
    at_lane.track()
    assert list(at_lane.tracks[1]) == plain


def test_an_area_is_marked_cached_worked_in_and_saved(person, lane, lane_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(clip, "LARGE_PIXELS", 100)
    person.open(lane_folder)
    person.press("X")
    person.drag((20.5, 10.5), (199.5, 109.5))
    bench = person.bench
    person.wait(lambda: not bench.areas.task and bench.viewer.picture.lens.area)
    assert bench.document.area == (20, 10, 180, 100) and bench.canvas.viewport.centre == (110, 60)
    person.draw(lane.box(lane.movers[0], 0))
    person.track()
    assert person.tracks[1].box_at(99).centre == pytest.approx(lane.box(lane.movers[0], 99).centre, abs=1)
    assert np.array_equal(
        bench.viewer.picture.pyramid.levels[0], open_clip(lane_folder).frame(99)[10:110, 20:200]
    )
    person.answering(person.window.commands["save_area"].trigger, tmp_path / "area")
    person.wait_for_work()
    assert open_clip(tmp_path / "area").origin == (20, 10)
    person.window.commands["clear_cache"].trigger()
    assert "Freed 5 MB" in person.window.status.currentMessage()
    for _ in range(3):
        person.press("Ctrl+Z")
    assert bench.document.area is None


def test_a_damaged_frame_is_blank_and_named_and_playing_passes_it(person, lane_folder, tmp_path):
    (shutil.copytree(lane_folder, tmp_path / "clip") / "0002.png").write_bytes(b"")
    person.open(tmp_path / "clip")
    for frame in (1, 2):
        person.press("F")
        person.wait_for_frame(frame)
    assert "0002.png: is damaged" in person.window.notice.text


AT_SCALE = """
import sys, numpy as np, cv2
from pathlib import Path
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication
from benchmarks.driving import gaps_until, show_window
window = show_window(sys.argv[1])
window.open(Path(sys.argv[2]))
gaps_until(lambda: window.bench and window.bench.viewer.picture)
canvas, left = window.bench.canvas, Qt.MouseButton.LeftButton
canvas.camera.look_at((11992, 4992), 16)
for kind, point in (("Press", (11990, 4990)), ("Move", (11994, 4994)), ("Release", (11994, 4994))):
    at = canvas.viewport.to_canvas(point)
    kind = getattr(QMouseEvent.Type, "MouseMove" if kind == "Move" else "MouseButton" + kind)
    QApplication.sendEvent(canvas, QMouseEvent(kind, at, at, left, left, Qt.KeyboardModifier.NoModifier))
screen = canvas.grab().toImage()
ratio = screen.devicePixelRatio()
print(ratio, *window.bench.document.tracks[1].box_at(0))
for x in (11989.5, 11989.93, 11990.2, 11993.8, 11994.07, 11994.5):
    at = canvas.viewport.to_canvas((x, 4990.9)) * ratio
    colour = screen.pixelColor(int(at.x()), int(at.y()))
    print("target" if colour.red() > 250 else "line" if colour.green() > 150 else "ground")
window.bench.document.history.setClean()
window.close()
"""


@pytest.fixture(scope="module")
def whole_scene(tmp_path_factory):
    from tests.media.test_rasters import write_tiff

    pixels, folder = np.zeros((1, 5000, 12000), np.uint8), tmp_path_factory.mktemp("scene")
    pixels[0, 4990:4994, 11990:11994] = 255
    write_tiff(folder / "1.tif", pixels, tiled=True, compress="deflate")
    return folder


@pytest.mark.parametrize("factor", [1, 1.25, 1.5, 2])
def test_a_box_in_a_whole_scenes_corner_is_exact_at_any_display_scale(whole_scene, tmp_path, factor):
    environment = os.environ | {"QT_SCALE_FACTOR": str(factor)}
    done = subprocess.run(
        [sys.executable, "-c", AT_SCALE, tmp_path, whole_scene],
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    numbers, *colours = done.stdout.splitlines()
    assert list(map(float, numbers.split())) == pytest.approx([factor, 11990, 4990, 4, 4], abs=0.1)
    assert colours == ["ground", "line", "target", "target", "line", "ground"]
