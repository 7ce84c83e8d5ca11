"""Choosing, loading, comparing and fine-tuning trackers."""

import time

import pytest
import torch
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tracker_core.networks.profiles import PROFILES
from tracker_core.networks.weights import NETWORKS
from wakeline.workspace import fine_tuning
from wakeline.workspace.comparing import Against
from wakeline.workspace.tracking_worker import TrackingWorker


def click(widget, place=None):
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=place or QPoint(8, widget.height() // 2))


def run(person, panel):
    click(panel.start_button)
    person.qtbot.waitUntil(lambda: panel.task is None, timeout=120_000)


def column(table, number):
    return [table.topLevelItem(row).text(number) for row in range(table.topLevelItemCount())]


@pytest.fixture
def with_ship(at_lane, lane):
    at_lane.draw(lane.box(lane.movers[0], 0))
    return at_lane


def test_a_paper_size_tracker_runs_with_its_maps(with_ship):
    person, choice = with_ship, with_ship.window.tracker_choice
    QTest.keyClick(choice, Qt.Key.Key_End)
    assert choice.currentText() == "SiamMCA · paper size"
    person.press("Ctrl+T")
    person.wait(lambda: len(person.tracks[1].rows) > 3 and person.bench.inspector.match)
    person.press("Ctrl+.")
    assert person.bench.inspector.match.logits.shape == (17, 17)
    assert not person.bench.inspector.crops.motion.isVisible()


def test_loaded_weights_are_offered_and_wrong_ones_refused(with_ship, tmp_path):
    person, window = with_ship, with_ship.window
    state = NETWORKS["siammca"](PROFILES["siammca"]["siamfc"]).state_dict()
    torch.save(state, tmp_path / "<b>fc.pth")
    del state["backbone.conv2.0.bias"]
    torch.save(state, tmp_path / "part.pth")
    person.press("Ctrl+Shift+W", tmp_path / "part.pth")
    person.wait(lambda: "missing: backbone.conv2.0.bias" in window.notice.text)
    person.press("Ctrl+Shift+W", tmp_path / "<b>fc.pth")
    person.wait(lambda: window.tracker_choice.currentText() == "SiamMCA · <b>fc")
    assert window.tracker_choice.count() == 5
    assert (person.bench.tracking.settings.tracker, person.bench.tracking.settings.weights.name) == (
        "siammca",
        "<b>fc.pth",
    )


def test_trackers_are_compared_with_each_other_and_the_project_is_untouched(with_ship):
    with_ship.press("Ctrl+K")
    panel = with_ship.bench.compare_panel
    run(with_ship, panel)
    assert column(panel.table, 0) == ["SiamMCA · channel attention"]
    assert float(column(panel.table, 2)[0]) > 0.9
    assert len(with_ship.tracks[1].rows) == 1
    click(panel.choices.against[Against.PROJECT])
    run(with_ship, panel)
    assert "Track a target first" in panel.notice.text


def test_trackers_and_tracks_are_compared_with_ground_truth(with_ship, lane_set, tmp_path):
    person = with_ship
    person.track()
    person.press("Ctrl+K")
    panel = person.bench.compare_panel
    person.answering(lambda: click(panel.choices.load_button), lane_set / "lane/tracks/ship.txt")
    run(person, panel)
    assert column(panel.table, 0) == [
        "SiamMAS · multi-scale",
        "SiamMCA · channel attention",
        "This project's tracks",
    ]
    assert min(map(float, column(panel.table, 1))) > 0.6
    assert len(person.bench.canvas.scenery.guests) == 4
    along = panel.plots.along
    click(
        along.viewport(), along.mapFromScene(along.getViewBox().mapViewToScene(QPoint(40, 1))) + QPoint(0, 9)
    )
    person.wait_for_frame(40)
    person.answering(lambda: click(panel.export_button), tmp_path)
    assert "This project's tracks" in next(tmp_path.glob("*-comparison/summary.md")).read_text("utf-8")
    QTest.keyClick(panel, Qt.Key.Key_Escape)
    assert not person.bench.canvas.scenery.guests


def test_fine_tuning_can_be_stopped_and_ends_by_offering_a_tracker(with_ship, lane, tmp_path, monkeypatch):
    monkeypatch.setattr(fine_tuning, "weights_folder", lambda: tmp_path / "weights")
    monkeypatch.setattr("wakeline.views.jobs.fine_tune._EFFORTS", {"Brief": 0.1, "Usual": 0.02})
    person = with_ship
    person.press("Ctrl+Shift+F")
    panel = person.bench.fine_tune_panel
    run(person, panel)
    assert "too few boxes" in panel.notice.text
    person.draw(lane.box(lane.movers[2], 0))
    person.track()
    click(panel.start_button)
    person.qtbot.waitUntil(lambda: bool(panel.task.detail and panel.task.detail.losses), timeout=120_000)
    run(person, panel)
    assert [path.suffix for path in (tmp_path / "weights").iterdir()] == [".checkpoint"]
    assert not panel.use_button.isEnabled()
    run(person, panel)
    assert column(panel.table, 0) == ["before", "after"]
    assert len(panel.training.getData()[0]) == 16
    click(panel.use_button)
    weights = person.bench.tracking.settings.weights
    assert weights.parent == tmp_path / "weights" and weights.with_suffix(".md").exists()
    person.press("Home")
    person.wait_for_frame(0)
    person.track()
    assert person.tracks[2].run_at(50).method.settings.weights == weights


def test_closing_the_clip_ends_a_comparison(with_ship):
    with_ship.press("Ctrl+K")
    panel = with_ship.bench.compare_panel
    click(panel.start_button)
    with_ship.press("Ctrl+W", "Discard")
    assert with_ship.bench is None


def test_a_download_shows_its_progress_and_can_be_stopped(with_ship, monkeypatch):
    def endless(progress):
        while True:
            progress(25_000_000, 102_000_000)
            time.sleep(0.01)

    monkeypatch.setattr("tracker_core.networks.imagenet._fetch", endless)
    monkeypatch.setattr("tracker_core.tracking.loading._models", {})
    person = with_ship
    for _ in range(2):
        QTest.keyClick(person.window.tracker_choice, Qt.Key.Key_Down)
    person.press("Ctrl+T")
    person.wait(lambda: "25 of 102 MB" in person.window.status.currentMessage())
    person.press("Ctrl+.")
    person.wait(lambda: not any(each.isRunning() for each in person.bench.findChildren(TrackingWorker)))
    assert (person.window.notice.text, len(person.tracks[1].rows)) == ("", 1)
