"""Themes, the keyboard alone, small screens, the device and the queue."""

import shutil
import weakref

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton

from tests.clips import miss, truth_lines
from tracker_core import State
from tracker_core.notices import LOG, ON_THE_CPU
from tracker_core.tracking import loading
from wakeline.views.parts import theme
from wakeline.views.parts.colours import DARK, LIGHT
from wakeline.workspace import devices


def steer_to(person, point):
    for axis, keys in enumerate((("Alt+Left", "Alt+Right"), ("Alt+Up", "Alt+Down"))):
        view = person.bench.canvas.viewport
        presses = round((point[axis] - view.centre[axis]) * view.zoom / 16)
        for _ in range(abs(presses)):
            person.press(keys[presses > 0])


def test_a_whole_job_with_the_keyboard_alone(at_lane, lane, tmp_path):
    person, ship = at_lane, lane.movers[0]
    person.press("+")
    person.press("Shift+F2")
    QTest.keyClicks(person.window.focusWidget(), "ship\r")
    steer_to(person, lane.box(ship, 0).centre)
    person.press("Ctrl+N")
    person.press("Ctrl+J")
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(person.window.tracker_choice.view(), key)
    person.track()
    found = person.tracks[1]
    assert (found.label, found.run_at(50).method.settings.tracker) == ("ship", "siammca")
    assert found.at(99).state is State.TRACKED and miss(found.box_at(99), lane.box(ship, 99)) < 5
    person.press("J")
    for point in ((100, 20), (100, 90)):
        steer_to(person, point)
        person.press("Ctrl+N")
    person.wait(lambda: person.bench.document.project.zones)
    person.press("Ctrl+E", tmp_path / "out.csv")
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 101


def test_the_start_page_and_the_scale_dialog_begin_with_the_keys_where_they_are_needed(person):
    person.press("Return")
    person.wait(lambda: person.bench and person.bench.viewer.picture)

    def answer():
        dialog = QApplication.activeModalWidget()
        for text in ("0.92\t", "10\r"):
            QTest.keyClicks(dialog.focusWidget(), text[:-1])
            QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Tab if text[-1] == "\t" else Qt.Key.Key_Return)

    QTimer.singleShot(200, answer)
    person.press("Ctrl+G")
    assert (person.bench.document.project.gsd, person.bench.document.project.fps) == (0.92, 10)


def test_a_theme_repaints_what_is_open(at_lane):
    def shades():
        bench = at_lane.bench
        parts = bench.inspector.confidence, bench.transport.timeline, bench.track_list, at_lane.window.toolbar
        return [
            each.grab().toImage().pixelColor(each.width() - 30, each.height() - 3).lightness()
            for each in parts
        ]

    try:
        at_lane.window.commands["theme_light"].trigger()
        assert min(shades()) > 190 and at_lane.window.commands["theme_light"].isChecked()
    finally:
        at_lane.window.commands["theme_dark"].trigger()
    assert max(shades()) < 70 and theme.chosen() == "dark"
    assert not at_lane.window.commands["theme_light"].isChecked()


@pytest.mark.parametrize("colours", [DARK, LIGHT])
def test_text_has_the_contrast_that_wcag_asks(colours):
    def luminance(name):
        linear = [
            c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(name).getRgbF()[:3]
        ]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    for text in (colours.text, colours.muted, colours.accent, colours.amber, colours.red, colours.violet):
        for ground in (colours.panel, colours.well):
            low, high = sorted(map(luminance, (text, ground)))
            assert high / low >= 4.5, (text, ground)


def test_everything_fits_a_laptops_screen(at_lane, lane):
    window = at_lane.window
    at_lane.draw(lane.box(lane.movers[0], 0))
    window.tracker_choice.setCurrentIndex(1)
    at_lane.track()
    window.notice.inform("A message")
    window.resize(1366, 690)
    QApplication.processEvents()
    assert (window.width(), window.height()) == (1366, 690)
    assert not window.toolbar.findChild(QToolButton, "qt_toolbar_ext_button").isVisible()


def test_the_chosen_device_is_used_and_a_retreat_is_shown(at_lane, lane, monkeypatch):
    asked, load, window = [], loading.load_matcher, at_lane.window
    monkeypatch.setattr(devices, "_present", lambda: {"cpu": "CPU", "cuda:1": "A GPU"})
    monkeypatch.setattr(devices, "_chosen", "auto")

    def pretending(settings, device, downloading=None):
        asked.append(device)
        return load(settings, "cpu", downloading)

    monkeypatch.setattr(loading, "load_matcher", pretending)
    window._switch_device("cpu")
    at_lane.wait(window.status.device.isEnabled)
    window.commands["device"].trigger()
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(window.status.device.view(), key)
    at_lane.wait(window.status.device.isEnabled)
    asked.clear()
    window.commands["cancel"].trigger()
    at_lane.draw(lane.box(lane.movers[0], 0))
    at_lane.click("track")
    at_lane.wait_for_work()
    assert asked == ["cuda:1"]
    window.status.device.show_in_use("cuda:1")
    LOG.warning("The GPU ran out of memory, %s", ON_THE_CPU)
    assert "out of memory" in window.notice.text and window.status.device.currentText() == "Device: CPU"


def test_the_queue_tracks_a_folder_names_a_bad_clip_and_opens_a_result(person, lane, lane_folder, tmp_path):
    for name in ("good", "<b>bare"):
        shutil.copytree(lane_folder, tmp_path / "clips" / name / "img")
    (tmp_path / "clips" / "good" / "groundtruth.txt").write_text(truth_lines(lane, 0))
    person.press("Ctrl+Shift+B")
    queue = person.window.queue

    def run():
        QTest.mouseClick(queue.start_button, Qt.MouseButton.LeftButton)
        person.wait(lambda: queue.task is None)
        rows = map(queue.clips.topLevelItem, range(queue.clips.topLevelItemCount()))
        return {row.text(0): row.text(1) for row in rows}

    assert run() == {} and "Choose the folder" in queue.notice.text
    QTest.keyClicks(queue.folder, f'"{tmp_path / "clips"}"')
    assert run() == {"good": "done", "<b>bare": "failed"}
    assert run() == {"good": "skipped", "<b>bare": "failed"}
    queue.clips.setFocus()
    queue.clips.setCurrentItem(queue.clips.findItems("good", Qt.MatchFlag.MatchExactly)[0])
    QTest.keyClick(queue.clips, Qt.Key.Key_Return)
    person.wait(lambda: person.bench)
    assert person.tracks[1].span == range(100) and queue.task is None


def test_undoing_a_correction_that_has_been_repaired_leaves_nothing_busy(at_lane, lane):
    at_lane.draw(lane.box(lane.movers[0], 0))
    at_lane.track()
    at_lane.track("Shift+Left")
    at_lane.press("Ctrl+Z")
    assert not at_lane.bench.is_busy


def test_a_closed_clip_is_let_go_of(at_lane, lane):
    at_lane.draw(lane.box(lane.movers[0], 0))
    at_lane.track()
    held = [weakref.ref(each) for each in (at_lane.bench.document.clip, at_lane.tracks[1])]
    at_lane.press("Ctrl+W", "Discard")
    at_lane.wait(lambda: not any(each() for each in held))
