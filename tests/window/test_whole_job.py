import csv

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.clips import miss
from tracker_core import Box, State, Target, open_clip, track
from tracker_core.tracking.matching.matches import MasMatch, McaMatch, probability
from tracker_core.tracking.settings import TRACKERS, Settings
from tracker_core.training.renderer.harbour import harbour


def boxes_in(path):
    rows = csv.DictReader(path.read_text("utf-8").splitlines())
    return [(Box(*(float(row[name]) for name in "xywh")), row["state"], row["label"]) for row in rows]


@pytest.mark.parametrize("tracker", TRACKERS)
def test_open_draw_track_correct_save_reopen_and_export(at_lane, lane, lane_folder, tmp_path, tracker):
    person, ship = at_lane, lane.movers[0]
    if tracker == "siammca":
        QTest.keyClick(person.window.tracker_choice, Qt.Key.Key_Down)
    person.draw(lane.box(ship, 0))
    drawn = person.tracks[1].box_at(0)
    assert drawn == pytest.approx(lane.box(ship, 0), abs=0.5)
    person.click("track")
    person.wait(lambda: not person.bench.tracking.is_active)
    by_library = track(open_clip(lane_folder), [Target(drawn)], Settings(tracker)).tracks[1]
    assert list(person.tracks[1]) == list(by_library)

    # From frame 60 on, the track is to be on the anchored ship: no tracker would go there by itself.
    person.window.commands["repair"].trigger()
    person.scrub_to(60)
    person.drag(person.tracks[1].box_at(60).centre, lane.box(lane.movers[2], 60).centre)
    corrected = person.tracks[1].box_at(60)
    person.track()
    retracked = list(person.tracks[1])
    person.press("Ctrl+Z")
    assert (person.tracks[1].box_at(60), person.tracks[1].at(61)) == (corrected, by_library.at(61))
    person.press("Ctrl+Z")
    assert list(person.tracks[1]) == list(by_library)
    person.press("Ctrl+Shift+Z")
    person.press("Ctrl+Y")
    person.press("F2", "<b>货船</b>")

    person.press("Ctrl+S", tmp_path / "job")
    person.press("Ctrl+W")
    assert person.bench is None
    person.open(tmp_path / "job.h5")
    assert list(person.tracks[1]) == retracked
    person.scrub_to(41)
    person.wait(lambda: person.bench.inspector.match)
    match = person.bench.inspector.match
    assert isinstance(match, MasMatch if tracker == "siammas" else McaMatch)
    assert match.region.centre == pytest.approx(lane.box(ship, 41).centre, abs=1.5)
    assert probability(match.logits.max()) == pytest.approx(retracked[41].score, abs=1e-4)

    person.press("Ctrl+E", tmp_path / "out.csv")
    exported = boxes_in(tmp_path / "out.csv")
    assert [state for _, state, _ in exported] == ["manual"] + ["tracked"] * 59 + ["manual"] + [
        "tracked"
    ] * 39
    assert {label for *_, label in exported} == {"<b>货船</b>"}
    for frame, (box, *_) in enumerate(exported):
        assert miss(box, lane.box(lane.movers[0 if frame < 60 else 2], frame)) < 2
    person.export("otb", tmp_path / "out.txt")
    otb = np.loadtxt(tmp_path / "out.txt", delimiter=",")
    assert np.allclose(otb - (1, 1, 0, 0), [box for box, *_ in exported], atol=0.002)


@pytest.mark.parametrize("tracker", TRACKERS)
def test_the_demo_takes_a_ship_under_its_cloud_and_out_again(person, tracker):
    QTest.mouseClick(person.window.page.demo_button, Qt.MouseButton.LeftButton)
    person.wait(lambda: person.bench and person.bench.viewer.picture)
    assert "rendered" in person.window.notice.text
    person.window.tracker_choice.setCurrentIndex(TRACKERS.index(tracker))
    person.click("real_time")
    person.track()
    scene = harbour()
    for found, mover in zip(person.tracks.values(), scene.movers, strict=False):
        assert found.at(359).state is State.TRACKED
        assert miss(found.box_at(359), scene.box(mover, 359)) < 5
    assert {person.tracks[1].at(frame).state for frame in range(155, 175)} == {State.PREDICTED}
