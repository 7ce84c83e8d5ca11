"""Scores of tracks whose faults are known, and the command."""

import json

import numpy as np
import pytest

from benchmarks.robustness import command
from benchmarks.robustness.case import ListedCase, LoadedCase
from benchmarks.robustness.scoring import score_track
from tests.conftest import shared
from tracker_core import Box, Settings, State, Target
from tracker_core.annotations.rows import Flag, new_rows
from tracker_core.annotations.series import Series
from tracker_core.annotations.track import Track
from tracker_core.media.in_memory import MemoryClip

BOXES = np.array([[2.0 * frame, 10, 6, 6] for frame in range(30)])


def score(rows, first=0, last=None):
    """The target is hidden on frames 10 to 13, and outside from 27."""
    frames = np.arange(30)
    hidden = (frames >= 10) & (frames <= 13)
    outside = frames >= 27
    truth = Series(np.where((hidden | outside)[:, None], np.nan, BOXES), hidden)
    target = Target(Box(*BOXES[first]), first, last)
    clip = MemoryClip("blank", np.zeros((30, 40, 80, 3), np.uint8))
    case = LoadedCase(clip, [target], {"car": truth}, outside={"car": outside})
    return score_track(ListedCase("case", "group", lambda: case), case, "car", target, Track(1, rows=rows))


def perfect_rows():
    return new_rows(range(30), BOXES, State.TRACKED)


def test_wrong_flagged_and_absent_frames_are_counted():
    rows = perfect_rows()
    rows["box"][20:24, 1] += 6
    rows["flags"][22:26] = Flag.DOUBTFUL
    rows["state"][10:13] = State.PREDICTED
    scored = score(rows[:28])
    assert scored.precision_5 == pytest.approx(19 / 23)
    assert (scored.wrong, scored.wrong_flagged, scored.good, scored.good_flagged) == (4, 2, 19, 2)
    assert (scored.absent, scored.absent_tracked) == (7, 2)
    assert scored.wrong_stretches == [(20, 23)]


def test_a_track_that_ends_early_is_wrong_and_unflagged_from_there():
    scored = score(perfect_rows()[:20])
    assert (scored.wrong, scored.wrong_flagged) == (7, 0)


@pytest.mark.parametrize(("until", "recovered"), [(16, True), (17, False)])
def test_a_target_must_be_tracked_on_the_third_clear_frame(until, recovered):
    rows = perfect_rows()
    rows["state"][10:until] = State.PREDICTED
    assert score(rows).recoveries == [recovered]
    assert score(rows, first=26, last=0).recoveries == [True]


def test_settings_are_overridden_by_name():
    chosen = command.settings_from("siammca", ["kalman=False", "profile=compact"])
    assert chosen == Settings("siammca", "compact", kalman=False)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--set speed=1", "NAME=VALUE"),
        ("--set kalman=no", "true or false"),
        ("--tracker csrt", "unknown tracker"),
        ("trafic", "unknown suite"),
        ("quick --sealed", "sealed part"),
        ("ferries --sealed", "sealed part"),
        ("quick --only nothing", "no case matches"),
    ],
)
def test_bad_arguments_are_refused(words, cause):
    with pytest.raises(SystemExit, match=cause):
        command.main(words.split())


def test_the_command_prints_a_table_and_writes_each_track(tmp_path, capsys):
    shared("stills")
    command.main(["quick", "--only", "open-water-01", "--json", str(tmp_path / "scores.json")])
    tracks = json.loads((tmp_path / "scores.json").read_text())["suites"]["quick"]
    precision = np.mean([each["precision_5"] for each in tracks])
    assert precision > 0.8
    assert f"| open-water | {len(tracks)} | {precision:.3f} |" in capsys.readouterr().out
