"""Edits, undo and saving while background work is under way, with real keys and the real tracker."""

import threading

import pytest

from tests.annotations.samples import contents
from tracker_core.annotations.journal import Leftover
from tracker_core.annotations.project_file import load_project
from wakeline.workspace import devices, repairs, reviewing, surveying, tracking_worker


@pytest.fixture
def gate(person, monkeypatch):
    """While it is cleared, background work waits before its first frame."""
    gate = threading.Event()
    gate.set()

    def matcher_for(*arguments):
        gate.wait()
        return devices.matcher_for(*arguments)

    for module in (repairs, reviewing, tracking_worker):
        monkeypatch.setattr(module, "matcher_for", matcher_for)
    yield gate
    gate.set()


@pytest.fixture
def drawn(at_lane, lane, gate):
    at_lane.draw(lane.box(lane.movers[0], 0))
    return at_lane


@pytest.fixture
def corrected(drawn, gate):
    """A track of 31 frames with a box dragged on frame 15, whose repair has begun and is held back."""
    drawn.scrub_to(30)
    drawn.press("]")
    drawn.track()
    drawn.press("Esc")
    drawn.scrub_to(15)
    gate.clear()
    drawn.uncorrected = list(drawn.tracks[1])
    x, y = drawn.tracks[1].box_at(15).centre
    drawn.drag((x, y), (x, y + 3))
    drawn.wait(lambda: drawn.bench.repairs.task)
    return drawn


def let_through(person, gate):
    gate.set()
    person.wait_for_work()


def is_repaired(person):
    return person.tracks[1].box_at(16) != person.uncorrected[16].box


def test_undoing_a_rename_leaves_the_repair_that_arrived_under_it(corrected, gate):
    person = corrected
    person.press("F2", "ferry")
    let_through(person, gate)
    repaired = list(person.tracks[1])
    assert is_repaired(person) and person.tracks[1].label == "ferry"
    for key, label, boxes in [
        ("Ctrl+Z", "", repaired),
        ("Ctrl+Z", "", person.uncorrected),
        ("Ctrl+Y", "", repaired),
        ("Ctrl+Y", "ferry", repaired),
    ]:
        person.press(key)
        assert (person.tracks[1].label, list(person.tracks[1])) == (label, boxes)


def test_a_track_marked_reviewed_before_its_repair_arrives_stays_so(corrected, gate):
    corrected.press("Shift+Return")
    let_through(corrected, gate)
    assert is_repaired(corrected) and corrected.tracks[1].reviewed


def test_undo_cancels_a_repair_and_redo_begins_it_again(corrected, gate):
    corrected.press("Ctrl+Z")
    let_through(corrected, gate)
    assert list(corrected.tracks[1]) == corrected.uncorrected
    corrected.track("Ctrl+Y")
    assert is_repaired(corrected)


def test_a_repair_that_arrives_after_saving_is_unsaved_work(corrected, gate, tmp_path):
    person, document = corrected, corrected.bench.document
    person.press("F2", "ferry")
    person.press("Ctrl+S", path := tmp_path / "job.h5")
    assert "•" not in person.window.windowTitle()
    let_through(person, gate)
    person.press("Ctrl+Z")
    person.press("Ctrl+Y")
    assert "•" in person.window.windowTitle()
    assert contents(load_project(path)) != contents(document.project)
    keeper = person.bench.keeper
    person.wait(lambda: keeper._journal._recorded == document.project)
    restored = Leftover(keeper._journal.file, path, path, 0, (), False).restore()
    assert contents(restored) == contents(document.project)


@pytest.mark.parametrize(("key", "name"), [("Ctrl+T", "Track"), ("Ctrl+D", "Find Movers")])
def test_undo_before_the_first_result_cancels_the_work_and_nothing_else(drawn, gate, key, name):
    before, commands = drawn.tracks[1], drawn.window.commands
    gate.clear()
    drawn.press(key)
    assert commands["undo"].text() == f"Undo {name}"
    drawn.press("Ctrl+Z")
    let_through(drawn, gate)
    assert drawn.tracks == {1: before}
    assert (commands["undo"].text(), commands["redo"].isEnabled()) == ("Undo Draw Box", False)


def test_proposals_arrive_under_the_edits_made_while_they_were_sought(drawn, gate):
    gate.clear()
    drawn.press("Ctrl+D")
    drawn.press("F2", "ferry")
    let_through(drawn, gate)
    proposals = [track.id for track in drawn.tracks.values() if track.proposed]
    drawn.press("Ctrl+Z")
    assert proposals and (drawn.tracks[1].label, list(drawn.tracks)) == ("", [1, *proposals])
    drawn.press("Ctrl+Z")
    assert list(drawn.tracks) == [1]


def test_a_line_has_its_undo_step_while_the_drift_is_measured(drawn, gate, monkeypatch):
    survey, document = surveying.Survey, drawn.bench.document
    monkeypatch.setattr(surveying, "Survey", lambda *args, **more: gate.wait() and survey(*args, **more))
    gate.clear()
    for x in (20, 40, 60):
        drawn.press("J")
        drawn.drag((x, 100), (x, 150))
    drawn.press("Ctrl+Z")
    drawn.press("F2", "ferry")
    gate.set()
    drawn.wait(lambda: len(document.project.zones) == 2 and drawn.bench.surveying.is_current)
    drawn.press("Ctrl+Z")
    assert [zone.name for zone in document.project.zones] == ["Line 1", "Line 2"]
    assert drawn.tracks[1].label == ""
