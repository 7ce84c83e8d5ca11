import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from tests.annotations.test_editing import conditions
from tests.clips import miss
from tests.window.conftest import LEFT, PLAIN
from tracker_core import Box
from wakeline.actions import SPECS
from wakeline.views.picture.gestures import TURN, handles
from wakeline.views.shell.key_list import KeyList
from wakeline.window import MainWindow

SHIFT, CTRL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def tracked(at_lane, lane):
    """The ship, the car, the ship at anchor and the one that leaves."""
    for mover in lane.movers:
        at_lane.draw(lane.box(mover, 0))
    at_lane.track()
    return at_lane


def select(person, *ids):
    table = person.bench.track_list.table
    for number in ids:
        row = [track.id for track in person.bench.roster.tracks].index(number)
        place = table.visualRect(table.model().index(row, 0)).center()
        QTest.mouseClick(table.viewport(), LEFT, PLAIN if number == ids[0] else CTRL, place)


def test_a_click_boxes_a_target_and_the_tool_and_class_stay(at_lane, lane):
    field = at_lane.bench.track_list.new_label
    QTest.mouseClick(field, LEFT)
    QTest.keyClicks(field, "f hull\r")  # Each of these keys is also an action's.
    at_lane.press("N")
    for mover in (lane.movers[0], lane.movers[2]):
        at_lane.click_on(lane.box(mover, 0).centre)
        box, truth = at_lane.bench.viewer.track.box_at(0), lane.box(mover, 0)
        assert miss(box, truth) < 2.5 and box.extent == pytest.approx(truth.extent, rel=0.25)
    at_lane.click_on((160, 20))
    assert "Nothing stands out" in at_lane.window.notice.text
    assert [track.label for track in at_lane.tracks.values()] == ["f hull"] * 2


def test_a_correction_is_tracked_between_its_neighbours_and_is_one_undo_step(tracked, lane):
    ship = lane.movers[0]
    select(tracked, 1)
    for frame in (30, 70):
        tracked.scrub_to(frame)
        tracked.press("K")
    tracked.scrub_to(50)
    before = list(tracked.tracks[1])
    for key in ("Shift+Down", "Shift+Down", "Alt+Shift+Right", "Ctrl+Right"):
        tracked.press(key)
    tracked.wait_for_work()
    after, old = list(tracked.tracks[1]), before[50].box
    assert after[50].box == pytest.approx((old.x + 0.25, old.y + 2, old.w + 1, old.h))
    assert (after[:31], after[70:]) == (before[:31], before[70:])
    assert after[49].box.centre[1] - lane.box(ship, 49).centre[1] > 1.2
    assert miss(after[31].box, before[31].box) < 0.6 and miss(after[69].box, before[69].box) < 0.6
    tracked.press("Ctrl+Z")
    assert list(tracked.tracks[1]) == before
    tracked.press("Ctrl+Y")
    assert list(tracked.tracks[1]) == after


def test_a_repair_joins_its_own_step_though_others_came_after(tracked):
    select(tracked, 1)
    tracked.scrub_to(50)
    before = list(tracked.tracks[1])
    tracked.press("Shift+Down")
    tracked.draw(Box(20, 200, 9, 9))
    tracked.wait_for_work()
    tracked.press("Ctrl+Z")
    assert 5 not in tracked.tracks and list(tracked.tracks[1])[60] != before[60]
    tracked.press("Ctrl+Z")
    assert list(tracked.tracks[1]) == before


def test_corrections_survive_a_run_that_is_one_undo_step(tracked):
    select(tracked, 1)
    for frame in (40, 60):
        tracked.scrub_to(frame)
        tracked.press("Shift+Up")
    tracked.wait_for_work()
    before = list(tracked.tracks[1])
    tracked.scrub_to(10)
    tracked.click("real_time")
    tracked.press("Y")
    tracked.scrub_to(80)
    tracked.press("Shift+Up")
    keyframes = [tracked.tracks[1].at(frame) for frame in (40, 60, 80)]
    tracked.wait_for_work()
    assert [tracked.tracks[1].at(frame) for frame in (40, 60, 80)] == keyframes
    tracked.press("Ctrl+Z")
    tracked.press("Ctrl+Z")
    assert list(tracked.tracks[1]) == before


def test_split_merge_swap_trim_and_marks_from_the_keyboard(tracked):
    original = {number: list(track) for number, track in tracked.tracks.items()}
    select(tracked, 1)
    tracked.scrub_to(50)
    tracked.press("Alt+M")
    assert (tracked.tracks[1].span, tracked.tracks[5].span) == (range(50), range(50, 100))
    select(tracked, 1, 5)
    tracked.press("M")
    assert list(tracked.tracks[1]) == original[1] and 5 not in tracked.tracks
    tracked.press("0")
    tracked.click_on(tracked.tracks[3].box_at(50).centre, CTRL)
    tracked.press("S")
    assert list(tracked.tracks[1]) == original[1][:50] + original[3][50:]
    tracked.press("Ctrl+Z")
    select(tracked, 1)
    timeline = tracked.bench.transport.timeline
    start, end = (QPoint(round(timeline.x_of(frame)), 10) for frame in (10, 14))
    QTest.mousePress(timeline.viewport(), LEFT, SHIFT, start)
    QTest.mouseMove(timeline.viewport(), end)
    QTest.mouseRelease(timeline.viewport(), LEFT, SHIFT, end)
    tracked.press("Q")
    for frame, key in ((20, "["), (25, "]"), (25, "I"), (90, "O"), (5, "Alt+[")):
        tracked.scrub_to(frame)
        tracked.press(key)
    assert conditions(tracked.tracks[1]) == "t" * 5 + "h" * 5 + "t" * 6 + "i" * 4 + "t" * 65 + "o" * 10


def test_tracking_keeps_to_the_marked_frames_and_all_tracks_go_on_from_their_own_ends(at_lane, lane):
    at_lane.draw(lane.box(lane.movers[0], 0))
    at_lane.scrub_to(20)
    at_lane.press("]")
    at_lane.track()
    assert at_lane.tracks[1].span == range(21)
    at_lane.press("Esc")
    at_lane.scrub_to(60)
    at_lane.draw(lane.box(lane.movers[2], 60))
    at_lane.track("Ctrl+Return")
    assert [track.span for track in at_lane.tracks.values()] == [range(100), range(60, 100)]
    at_lane.track("Ctrl+Shift+Return")
    assert at_lane.tracks[2].span == range(100)


def test_locked_tracks_refuse_edits_and_hidden_or_filtered_ones_cannot_be_reached(tracked):
    select(tracked, 1)
    tracked.press("L")
    before, place = list(tracked.tracks[1]), tracked.tracks[3].box_at(99).centre
    for key in ("Del", "Shift+Left", "O"):
        tracked.press(key)
        assert "is locked" in tracked.window.notice.text and list(tracked.tracks[1]) == before
    select(tracked, 3)
    tracked.press("F2", "tanker")
    tracked.press("H")
    assert 3 not in [track.id for track, _ in tracked.bench.canvas.scenery.boxes_in(Box.around(place, 9, 9))]
    tracked.press("Ctrl+F")
    QTest.keyClicks(tracked.window.focusWidget(), "TANK\r")
    tracked.press("Ctrl+A")
    tracked.press("Del")
    assert list(tracked.tracks) == [1, 2, 4]


def test_a_box_is_rotated_by_its_knob_resized_along_itself_and_tracked_so(at_lane, lane):
    at_lane.draw(Box.around(lane.box(lane.movers[0], 0).centre, 31, 9))
    box, viewport = at_lane.tracks[1].box_at(0), at_lane.bench.canvas.viewport
    outline = viewport.rectangle(box)
    at_lane.drag(handles(outline)[TURN].toPoint(), outline.center().toPoint() + QPoint(-20, 100))
    at_lane.press("Ctrl+Right")
    (w, h), angle = at_lane.tracks[1].at(0).rotated.box[2:], at_lane.tracks[1].at(0).rotated.angle
    assert (w, h, angle) == pytest.approx((box.w + 1, box.h, 11.3), abs=0.9)
    at_lane.track()
    assert at_lane.tracks[1].at(80).rotated.angle == pytest.approx(11.3, abs=4)
    at_lane.press("Shift+A")
    assert at_lane.tracks[1].at(80).rotated is None
    at_lane.press("A")
    assert at_lane.tracks[1].at(80).rotated.angle == pytest.approx(np.degrees(0.2), abs=2)


def test_the_queue_leads_to_the_bridge_and_not_to_a_ship_that_has_left(tracked):
    bench = tracked.bench
    tracked.press("Right")
    tracked.wait_for_frame(bench.viewer.frame)
    assert bench.viewer.track.id == 2 and 55 < bench.viewer.frame < 85
    assert bench.canvas.viewport.centre == pytest.approx(bench.viewer.track.box_at(bench.viewer.frame).centre)
    sheet = bench.review.sheet
    tracked.wait(lambda: len(sheet.crops.images) >= len(sheet.marks) > 8)
    tracked.press("Return")
    assert "Nothing doubtful" in tracked.window.notice.text
    QTest.mouseClick(sheet, LEFT, PLAIN, sheet.tile(5).center().toPoint())
    assert bench.viewer.frame == sheet.marks[5].frame > 0
    tracked.press("Shift+Return")
    assert tracked.tracks[2].reviewed and bench.viewer.track.id == 3


def test_proposals_are_accepted_or_rejected_and_only_then_exported(at_lane, lane, tmp_path):
    at_lane.draw(lane.box(lane.movers[0], 0))
    at_lane.track()
    at_lane.track("Ctrl+D")
    proposed = [track for track in at_lane.tracks.values() if track.proposed]
    for mover in (lane.movers[1], lane.movers[3]):
        assert min(miss(track.box_at(15), lane.box(mover, 15)) for track in proposed) < 4
    assert len(proposed) == 2  # Neither the ship that is tracked already, nor the one at anchor.
    at_lane.press("Ctrl+E", tmp_path / "out.csv")
    assert "Left out 2 proposal" in at_lane.window.notice.text
    for key in ("Tab", "Return", "Del"):
        at_lane.press(key)
    assert [(track.id, track.proposed) for track in at_lane.tracks.values()] == [(1, False), (2, False)]


def test_the_view_follows_the_target_or_the_ground_and_shows_motion(tracked, lane):
    canvas, viewer = tracked.bench.canvas, tracked.bench.viewer
    select(tracked, 1)
    tracked.press("6")
    for frame in (10, 60):
        tracked.scrub_to(frame)
        assert canvas.viewport.centre == pytest.approx(tracked.tracks[1].box_at(frame).centre)
    for key in "670":
        tracked.press(key)
    tracked.wait(lambda: viewer.picture.lens.steady)
    places = []
    for frame in (0, 99):
        tracked.scrub_to(frame)
        places.append(canvas.viewport.to_canvas(lane.box(lane.movers[2], frame).centre))
    assert (places[0] - places[1]).manhattanLength() / canvas.viewport.zoom < 0.4
    tracked.press("8")
    tracked.wait(lambda: viewer.picture.motion)
    glow = viewer.picture.motion[1].max(axis=2) > 160
    x, y = map(round, lane.box(lane.movers[1], 99).centre)
    assert glow[y, x] and glow.mean() < 0.02


def test_the_overview_leads_through_what_is_unsearched_and_the_project_remembers(at_lane, tmp_path):
    at_lane.press("+")
    views = 0
    while "all of the frame" not in at_lane.window.notice.text:
        at_lane.press("G")
        views += 1
    assert 3 < views < 12
    at_lane.press("Ctrl+S", tmp_path / "job.h5")
    at_lane.open(tmp_path / "job.h5")
    assert len(at_lane.bench.document.project.searched) == 48**2


def test_no_two_actions_share_a_key():
    keys = [key.toString() for spec in SPECS if spec.keys for key in QKeySequence.listFromString(spec.keys)]
    assert all(keys) and len(keys) == len(set(keys))


def test_keys_are_rebound_and_they_and_the_layout_persist(at_lane):
    at_lane.press("5")
    at_lane.press("F1")
    keys = at_lane.window.findChild(KeyList)
    keys.select("next")
    QTest.keyClick(keys.editor, Qt.Key.Key_Right)
    assert "Next Doubtful" in keys.remark.text()
    keys.close()
    at_lane.press("Right")
    at_lane.wait_for_frame(1)
    at_lane.bench.setSizes([320, 700, 400])
    sizes = at_lane.bench.sizes()
    at_lane.open(at_lane.bench.document.clip.path)
    assert at_lane.bench.sizes() == sizes
    later = MainWindow()
    assert later.commands["next"].shortcuts() == [QKeySequence("Right")]
    assert not later.commands["next_doubt"].shortcuts() and not later.commands["magnifier"].isChecked()
    later.close()
