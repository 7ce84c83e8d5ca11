import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.clips import number_on, write_folder, write_video
from tracker_core import Box
from wakeline.views.picture.gestures import handles


def scroll(canvas, at, notches):
    buttons, plain = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    turn = QPoint(0, 120 * notches)
    QApplication.sendEvent(
        canvas, QWheelEvent(at, at, QPoint(), turn, buttons, plain, Qt.ScrollPhase.NoScrollPhase, False)
    )


def test_stepping_scrubbing_typing_and_playing_show_exact_frames(person, tmp_path):
    person.open(write_video(tmp_path / "clip.mp4", 90, options={"g": "40", "bf": "3"}))
    viewer = person.bench.viewer
    shown = []
    viewer.changed.connect(lambda: shown.append((viewer.picture.index, number_on(viewer.picture.frame))))
    for key, frame in [
        ("F", 1),
        ("V", 11),
        ("D", 10),
        ("End", 89),
        ("F", 89),
        ("D", 88),
        ("C", 78),
        ("Home", 0),
    ]:
        person.press(key)
        person.wait_for_frame(frame)
    person.scrub_to(41)
    number = person.bench.transport.number
    person.press("`")
    QTest.keyClicks(number, "81\r")
    person.wait_for_frame(81)
    person.press("Space")
    person.wait(lambda: not viewer.is_playing)
    assert shown[-1] == (89, 89)
    assert all(index == painted for index, painted in shown)


def test_zoom_keeps_the_point_under_the_pointer_and_shows_square_pixels(person, tmp_path):
    image = np.random.default_rng(0).integers(0, 256, (1100, 2300, 3), np.uint8)
    person.open(write_folder(tmp_path / "clip", [image]))
    canvas = person.bench.canvas
    at = canvas.viewport.to_canvas((1500, 400))
    scroll(canvas, at, 20)
    assert canvas.viewport.to_frame(at) == pytest.approx((1500, 400))
    person.drag(QPoint(300, 300), QPoint(260, 320), Qt.MouseButton.MiddleButton)
    assert canvas.viewport.to_frame(at + QPointF(-40, 20)) == pytest.approx((1500, 400))
    screen = canvas.grab().toImage()
    for dx, dy in [(0.1, 0.1), (0.9, 0.1), (0.5, 0.9)]:
        colour = screen.pixelColor(person.on_canvas((1500 + dx, 400 + dy)) * screen.devicePixelRatio())
        assert colour.getRgb()[2::-1] == tuple(image[400, 1500])
    person.draw(Box(1500, 400, 2.5, 3))
    assert person.tracks[1].box_at(0) == pytest.approx((1500, 400, 2.5, 3), abs=0.05)


def test_a_tiny_box_is_moved_by_a_drag_and_resized_by_its_handles(at_lane):
    at_lane.draw(Box(100, 100, 2, 2))
    drawn = at_lane.tracks[1].box_at(0)
    at_lane.drag((100, 100), (110, 95))
    moved = at_lane.tracks[1].box_at(0)
    assert moved == pytest.approx(drawn.moved(10, -5), abs=0.5)
    viewport = at_lane.bench.canvas.viewport
    handle = handles(viewport.rectangle(moved))[-1, -1].toPoint()
    at_lane.drag(handle, handle - QPoint(30, 12))
    dx, dy = 30 / viewport.zoom, 12 / viewport.zoom
    assert at_lane.tracks[1].box_at(0) == pytest.approx(
        (moved.x - dx, moved.y - dy, moved.w + dx, moved.h + dy)
    )


def test_a_click_makes_nothing_and_empty_or_outside_boxes_are_explained(at_lane):
    at_lane.drag((50, 50), (50, 50))
    assert at_lane.window.notice.text == ""
    at_lane.drag((50, 50), (80, 50))
    assert "is empty" in at_lane.window.notice.text
    at_lane.press("-")
    at_lane.draw(Box(-60, 20, 30, 30))
    assert "outside" in at_lane.window.notice.text
    assert not at_lane.tracks
    at_lane.draw(Box(5, 20, 30, 30))
    kept = at_lane.tracks[1].box_at(0)
    at_lane.drag(kept.centre, (-60, 30))
    assert at_lane.tracks[1].box_at(0) == kept


def test_each_overlay_draws_and_can_be_switched(at_lane, lane):
    at_lane.draw(lane.box(lane.movers[1], 0))
    at_lane.track()
    at_lane.scrub_to(50)  # Under the bridge, with the rings out.
    at_lane.wait(lambda: at_lane.bench.viewer.match)
    for key in "234":
        before = at_lane.bench.canvas.grab().toImage()
        at_lane.press(key)
        assert at_lane.bench.canvas.grab().toImage() != before
