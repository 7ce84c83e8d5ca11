import pytest
from PySide6.QtCore import Qt

from tests.clips import miss, write_folder
from tracker_core import State
from tracker_core.tracking.engine import Engine


@pytest.fixture
def under_way(at_lane, lane):
    """A run at playback speed, some way in."""
    at_lane.draw(lane.box(lane.movers[0], 0))
    at_lane.click("real_time")
    at_lane.press("Ctrl+T")
    at_lane.wait(lambda: at_lane.bench.viewer.picture.index > 8)
    return at_lane


def test_a_run_shows_live_maps_pauses_resumes_and_stops(under_way, qtbot):
    person, bench = under_way, under_way.bench
    assert bench.inspector.match.region.centre == pytest.approx(
        bench.viewer.track.box_at(bench.viewer.picture.index).centre, abs=2
    )
    person.press("P")
    qtbot.wait(150)
    paused_at = len(person.tracks[1].span)
    qtbot.wait(200)
    assert len(person.tracks[1].span) == paused_at == person.window.status.progress.value()
    person.press("P")
    person.wait(lambda: len(person.tracks[1].span) > paused_at)
    person.click("stop")
    kept = person.tracks[1].span
    qtbot.wait(200)
    assert person.tracks[1].span == kept != range(100)
    person.press("Ctrl+Z")
    assert person.tracks[1].span == range(1)


def test_pressing_track_again_does_not_restart_the_run(under_way):
    under_way.press("Ctrl+T")
    under_way.click("real_time")
    under_way.wait(lambda: not under_way.bench.tracking.is_active)
    assert (under_way.tracks[1].span, len(under_way.tracks[1].runs)) == (range(100), 1)


def test_resuming_after_a_correction_tracks_on_from_it(under_way, lane):
    person, anchored = under_way, lane.movers[2]
    person.press("P")
    person.scrub_to(5)
    person.draw(lane.box(anchored, 5), Qt.KeyboardModifier.ShiftModifier)
    person.click("real_time")
    person.track("P")
    assert all(miss(person.tracks[1].box_at(frame), lane.box(anchored, frame)) < 2 for frame in range(5, 100))


def test_a_box_placed_ahead_of_a_run_survives_it_and_is_undone_before_it(under_way, lane):
    person = under_way
    person.scrub_to(90)
    person.draw(lane.box(lane.movers[2], 90), Qt.KeyboardModifier.ShiftModifier)
    placed = person.tracks[1].at(90)
    person.click("real_time")
    person.wait(lambda: not person.bench.tracking.is_active)
    assert (person.tracks[1].at(90), person.bench.viewer.frame) == (placed, 90)
    person.press("Ctrl+Z")
    assert (person.tracks[1].keyframes, person.tracks[1].span) == ([0], range(100))
    person.press("Ctrl+Z")
    assert person.tracks[1].span == range(1)


def test_undo_during_a_run_takes_back_the_run_and_redo_returns_it(under_way):
    under_way.press("Ctrl+Z")
    assert (under_way.bench.tracking.is_active, under_way.tracks[1].span) == (False, range(1))
    under_way.press("Ctrl+Y")
    assert len(under_way.tracks[1].span) > 8


def test_deleting_a_running_track_can_be_undone_with_what_was_found(under_way):
    under_way.press("Del")
    under_way.wait(lambda: not under_way.bench.tracking.is_active)
    assert not under_way.tracks
    under_way.press("Ctrl+Z")
    assert len(under_way.tracks[1].span) > 8


def test_closing_during_a_run_offers_to_save_what_was_found(under_way, tmp_path):
    under_way.press("Ctrl+W", "Cancel")
    assert under_way.bench is not None
    under_way.press("Ctrl+W", "Save", tmp_path / "kept.h5")
    under_way.open(tmp_path / "kept.h5")
    assert len(under_way.tracks[1].span) > 8


def test_all_new_boxes_are_tracked_together_and_backward_too(at_lane, lane):
    at_lane.scrub_to(30)
    for mover in lane.movers[:3]:
        at_lane.draw(lane.box(mover, 30))
    at_lane.track("Ctrl+Shift+T")
    for found, mover in zip(at_lane.tracks.values(), lane.movers[:3], strict=True):
        assert found.span == range(31)
        assert miss(found.box_at(0), lane.box(mover, 0)) < 2


def test_a_damaged_frame_is_named_and_tracked_over(person, lane, tmp_path):
    folder = write_folder(tmp_path / "clip", map(lane.render, range(12)))
    (folder / "0009.png").write_bytes(b"damaged")
    person.open(folder)
    person.draw(lane.box(lane.movers[0], 0))
    person.track()
    assert "0009.png: is damaged" in person.window.notice.text
    assert [mark.state for mark in person.tracks[1]] == [State.MANUAL] + [State.TRACKED] * 7 + [
        State.PREDICTED
    ] + [State.TRACKED] * 3


def test_a_fault_in_the_worker_is_shown(at_lane, lane, monkeypatch):
    monkeypatch.setattr(Engine, "run", lambda _: 1 / 0)
    at_lane.draw(lane.box(lane.movers[0], 0))
    at_lane.track()
    assert "Unexpected ZeroDivisionError" in at_lane.window.notice.text
    assert at_lane.tracks[1].span == range(1)


def test_tracking_without_a_box_says_so(at_lane):
    at_lane.press("Ctrl+T")
    assert "no box on this frame" in at_lane.window.notice.text
