import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from tests.annotations.samples import BOX, OTHER, run_over
from tracker_core import Box, Settings, State, Target, WakelineError
from tracker_core.annotations import editing, repair
from tracker_core.annotations.interpolation import interpolated
from tracker_core.annotations.retracking import has_left
from tracker_core.annotations.review import review_queue, with_encounters
from tracker_core.annotations.rows import new_rows
from tracker_core.annotations.track import Track
from tracker_core.geometry import RotatedBox
from tracker_core.tracking.results import Step, Trace
from tracker_core.tracking.runs import Method, Recording


def run_along(frames, place, unseen=(), size=(4, 4)):
    recording = Recording(Method(Settings(), 0.3, "digest"))
    for frame in frames:
        state = State.MANUAL if frame == frames[0] else State.PREDICTED if frame in unseen else State.TRACKED
        box = Box.around(place(frame), *size)
        trace = Trace((0, 0), box, (0, 0), (1, 0, 1), box.centre, box, frames[0], 0, False, False)
        recording.add(
            Step(frame, box, 0.1 if frame in unseen else 0.99, state, trace, 0.9 if frame in unseen else 0)
        )
    return recording.run()


def along(y):
    return lambda frame: (frame, y)


def conditions(track):
    return "".join(mark.condition[0] for mark in track)


@given(st.floats(0.5, 90), st.floats(0.5, 90), st.floats(-360, 360))
def test_a_rotated_box_is_enclosed_as_shapely_encloses_it(w, h, angle):
    left, top, right, bottom = shapely.affinity.rotate(shapely.box(5, 7, 5 + w, 7 + h), angle).bounds
    assert RotatedBox(Box(5, 7, w, h), angle).upright == pytest.approx(
        (left, top, right - left, bottom - top)
    )


def test_interpolated_boxes_follow_a_moved_keyframe_and_turn_the_short_way():
    track = (
        Track(1)
        .with_box(0, RotatedBox(Box(0, 0, 8, 2), 170))
        .with_box(10, RotatedBox(Box(10, 0, 8, 2), -170))
    )
    track = interpolated(track, 0, 10)
    assert track.at(5).rotated == (pytest.approx((5, 0, 8, 2)), 180)
    track = editing.corrected(track, 10, RotatedBox(Box(10, 20, 8, 2), -170))
    assert (track.box_at(5).centre, conditions(track)) == (pytest.approx((9, 11)), "m" + "i" * 9 + "m")


def test_a_keyframe_that_is_unmade_gives_way_to_the_line():
    track = interpolated(Track(1).with_box(0, BOX).with_box(4, OTHER).with_box(8, BOX), 0, 8)
    track = editing.keyframe_toggled(track, 4)
    assert {mark.box for mark in track} == {BOX}
    assert editing.keyframe_toggled(track, 2).keyframes == [0, 2, 8]
    with pytest.raises(WakelineError, match="only box"):
        editing.keyframe_toggled(Track(1).with_box(0, BOX), 0)


def test_no_run_replaces_hidden_or_outside_frames_until_the_target_is_back():
    run = run_along(range(10), along(5))
    track = editing.outside_toggled(editing.hidden_toggled(Track(1).with_run(run), 2, 3), 6, 9)
    assert conditions(track.with_run(run)) == "mthhttoooo"
    assert track.box_at(3).centre == pytest.approx((3, 5))
    assert conditions(editing.corrected(track, 8, RotatedBox(BOX)).with_run(run)) == "mthhttoomt"
    assert conditions(editing.outside_toggled(editing.hidden_toggled(track, 2, 3), 6, 9)) == "mtiitt"


def test_split_merge_and_swap_carry_each_box_with_its_run():
    one, other = Track(1).with_run(run_over(0, 20)), Track(2).with_run(run_over(20, 0, OTHER))
    head, tail = editing.split(one, 9, 3)
    assert (head.span, tail.span, list(editing.merged(head, tail))) == (range(9), range(9, 21), list(one))
    first, second = editing.swapped(one, other, 9)
    assert [track.box_at(frame) for track in (first, second) for frame in (8, 9)] == [BOX, OTHER, OTHER, BOX]
    assert (first.run_at(8), first.run_at(9)) == (one.run_at(8), other.run_at(9))
    with pytest.raises(WakelineError, match="both have a keyframe on frame 0"):
        editing.merged(one, other.with_box(0, OTHER))


@pytest.mark.parametrize("course", [0, 30, 45, 90, 200])
def test_a_box_is_rotated_to_the_course_with_the_length_of_its_hull(course):
    cos, sin = math.cos(math.radians(course)), math.sin(math.radians(course))
    size = math.hypot(40 * cos, 14 * sin), math.hypot(40 * sin, 14 * cos)
    track = Track(1).with_run(run_along(range(40), lambda frame: (frame * cos, frame * sin), size=size))
    box, angle = editing.along_course(track, 0, 39).at(20).rotated
    assert (box.w, box.h, angle % 360) == pytest.approx((40, 14, course), abs=1.1)


def test_a_repair_reaches_only_the_neighbouring_keyframes_and_spares_imported_boxes():
    track = Track(1).with_run(run_over(0, 29)).with_box(10, OTHER).with_box(20, OTHER)
    assert repair.plan(track, {20}) == [
        (Target(OTHER, 10, 20), Target(OTHER, 20, 10)),
        (Target(OTHER, 20, 29),),
    ]
    imported = Track(1, rows=new_rows(range(30), BOX, State.TRACKED))
    assert repair.plan(imported.with_box(10, OTHER), {10}) == []


def test_each_end_of_a_repair_keeps_its_own_side_of_a_gap_that_defeats_both():
    gap = range(40, 60)
    forward = run_along(range(101), lambda frame: (frame, 5 if frame < 60 else 50), gap)
    backward = run_along(range(100, -1, -1), lambda frame: (frame, 5 if frame >= 40 else 90), gap)
    track = Track(1).with_run(forward).with_box(100, Box.around((100, 5), 4, 4))
    mended = repair.repaired(track, [forward, backward])
    assert np.allclose([mark.box.centre for mark in mended], [(frame, 5) for frame in range(101)])
    assert conditions(mended) == "m" + "t" * 36 + "p" * 26 + "t" * 37 + "m"


def test_a_repair_finds_where_a_confident_run_slid_off():
    forward = run_along(range(101), lambda frame: (frame, 5 + max(frame - 15, 0)))
    track = Track(1).with_run(forward).with_box(100, Box.around((100, 5), 4, 4))
    mended = repair.repaired(track, [forward, run_along(range(100, -1, -1), along(5))])
    assert max(abs(mark.box.centre[1] - 5) for mark in mended) < 2.5
    assert not mended.doubtful.any()


def test_a_track_that_goes_over_the_edge_has_left_only_in_that_direction():
    track = Track(1).with_run(run_along(range(80), lambda frame: (20 + frame, 50)))
    assert has_left(track, (100, 100), backward=False)
    assert not has_left(track, (100, 100), backward=True)
    assert not has_left(track, (200, 100), backward=False)


def test_the_queue_has_losses_first_then_encounters_then_gaps():
    runs = [
        run_along(range(100), along(200), range(30, 35)),
        run_along(range(100), along(50)),
        run_along(range(100), lambda frame: (frame, frame)),
        run_along(range(100), along(300), range(90, 100)),
    ]
    tracks = with_encounters({n: Track(n).with_run(run) for n, run in enumerate(runs, 1)}, {})
    queue = review_queue(tracks.values())
    assert [(doubt.track, doubt.frame) for doubt in queue] == [(4, 90), (2, 60), (3, 60), (1, 34)]
    assert review_queue([editing.checked(tracks[1], queue[-1].first, queue[-1].last)]) == []
