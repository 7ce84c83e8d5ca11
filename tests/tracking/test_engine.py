import dataclasses
import math
import threading

import numpy as np
import pytest

from tests.clips import miss, straight, write_folder
from tracker_core import Box, Settings, State, Target, TrackingCutShortError, open_clip, track
from tracker_core.media.folder import FolderClip
from tracker_core.tracking.engine import Engine
from tracker_core.tracking.loading import load_matcher
from tracker_core.tracking.matching.matches import probability
from tracker_core.tracking.replay import Replay
from tracker_core.tracking.runs import Recording
from tracker_core.tracking.settings import TRACKERS

SHIP, CAR, ANCHORED, LEAVING = range(4)


@pytest.fixture(scope="module", params=TRACKERS)
def tracked(request, lane, lane_folder):
    """Settings, and the engine's results for all four movers."""
    settings = Settings(request.param)
    targets = [Target(lane.box(mover, 0)) for mover in lane.movers]
    return settings, list(Engine(open_clip(lane_folder), targets, load_matcher(settings, "cpu")).run())


def steps_of(tracked, mover):
    return [result.steps[mover] for result in tracked[1]]


def misses(lane, mover, steps):
    return [miss(step.box, lane.box(lane.movers[mover], step.frame)) for step in steps]


@pytest.mark.parametrize("mover", [SHIP, ANCHORED])
def test_ships_under_way_and_at_anchor_are_held(tracked, lane, mover):
    steps = steps_of(tracked, mover)
    assert [step.state for step in steps] == [State.MANUAL] + [State.TRACKED] * 99
    assert max(misses(lane, mover, steps)) < 1.5
    assert steps[-1].box[2:] == pytest.approx(steps[0].box[2:], rel=0.15)


def test_a_car_is_predicted_under_a_bridge_and_seen_after_it(tracked, lane):
    steps = steps_of(tracked, CAR)
    hidden, after = steps[45:57], steps[67:]
    assert {step.state for step in hidden} == {State.PREDICTED}
    assert hidden[-1].trace.covariance[0] > hidden[0].trace.covariance[0]
    assert max(misses(lane, CAR, hidden)) < 4
    assert {step.state for step in after} == {State.TRACKED}
    assert max(misses(lane, CAR, after)) < 1.5


def test_a_ship_that_leaves_the_frame_is_finished(tracked, lane, lane_folder):
    assert {(step.state, step.box) for step in steps_of(tracked, LEAVING)[55:]} == {(State.LOST, None)}
    target = Target(lane.box(lane.movers[LEAVING], 0))
    found = track(open_clip(lane_folder), [target], tracked[0], device="cpu").tracks[1]
    assert 30 < len(found.span) <= 55
    assert all(mark.box for mark in found)


def test_a_target_is_tracked_alone_as_it_is_among_others(tracked, lane, lane_folder):
    alone = track(open_clip(lane_folder), [Target(lane.box(lane.movers[CAR], 0))], tracked[0], device="cpu")
    assert [alone.tracks[1].run_at(0).trace(frame).estimate for frame in range(lane.frames)] == [
        step.trace.estimate for step in steps_of(tracked, CAR)
    ]


@pytest.mark.parametrize("mover", [SHIP, CAR, LEAVING])
def test_any_frames_maps_can_be_computed_again(tracked, lane_folder, mover):
    settings, results = tracked
    recording = Recording(load_matcher(settings, "cpu").method)
    for step in steps_of(tracked, mover):
        recording.add(step)
    replay = Replay(open_clip(lane_folder), recording.run(), "cpu")
    for frame in np.random.default_rng(0).permutation(recording.run().finish).tolist():
        live, again = results[frame].matches[mover](), replay.match(frame)
        assert np.abs(again.search.astype(int) - live.search).max() <= 1, frame
        assert np.allclose(again.logits, live.logits, atol=0.02), frame


def test_the_score_is_the_maps_own(tracked):
    for result in tracked[1][1:]:
        assert result.steps[SHIP].score == pytest.approx(
            probability(result.matches[SHIP]().logits.max()), abs=0.01
        )


def test_all_nine_scale_pairs_are_tried_by_default_and_one_when_switched_off(lane, lane_folder):
    def pairs_tried(settings):
        engine = Engine(
            open_clip(lane_folder), [Target(lane.box(lane.movers[SHIP], 0), 0, 20)], load_matcher(settings)
        )
        return {int(np.isfinite(result.matches[0]().pair_logits).sum()) for result in engine.run()}

    assert (pairs_tried(Settings()), pairs_tried(Settings(multi_scale=False))) == ({1, 9}, {1})


@pytest.mark.parametrize("tracker", TRACKERS)
def test_the_partition_search_finds_a_ship_that_the_prediction_does_not(lane, tmp_path, tracker):
    # It is gone from frame 20, and comes back on frame 70 far from where it was heading.
    progress = np.concatenate([500 + 0.5 * np.arange(20), np.full(50, -900), 585 + 0.5 * np.arange(30)])
    ship = dataclasses.replace(lane.movers[SHIP], route=straight((60, 45)), progress=progress, wake_length=0)
    scene = dataclasses.replace(lane, movers=[ship])
    clip = open_clip(write_folder(tmp_path / "clip", map(scene.render, range(100))))

    def first_seen_again(**switches):
        project = track(clip, [Target(scene.box(ship, 0))], Settings(tracker, **switches))
        marks = list(project.tracks[1])[70:]
        return min(
            (
                m.frame
                for m in marks
                if m.state is State.TRACKED and miss(m.box, scene.box(ship, m.frame)) < 2
            ),
            default=100,
        )

    assert first_seen_again() < first_seen_again(partition_search=False)


SWITCHES = {field.name for field in dataclasses.fields(Settings) if field.default is True}


# The other three need a loss or a neighbour, and have tests of their own.
@pytest.mark.parametrize("switch", sorted(SWITCHES - {"partition_search", "rivals", "exclusion"}))
def test_each_part_can_be_switched_off(lane, lane_folder, switch):
    tracker = "siammca" if switch in ("channel_attention", "level_fusion") else "siammas"
    clip, targets = open_clip(lane_folder), [Target(lane.box(lane.movers[CAR], 20), 20, 50)]
    on, off = (
        track(clip, targets, Settings(tracker, **{switch: value})).tracks[1] for value in (True, False)
    )
    assert miss(off.box_at(30), lane.box(lane.movers[CAR], 30)) < 2
    assert on.run_at(30).steps.tobytes() != off.run_at(30).steps.tobytes()


def test_spans_run_both_ways_and_only_their_frames_are_decoded(lane, lane_folder):
    class Watched(FolderClip):
        def _read(self, index):
            read.append(index)
            return super()._read(index)

    read, ship = [], lane.movers[SHIP]
    spans = [(5, 12), (10, 15), (80, 82), (60, 50), (99, 99)]
    project = track(
        Watched(lane_folder), [Target(lane.box(ship, first), first, last) for first, last in spans]
    )
    assert read == [*range(5, 16), 80, 81, 82, 99, *range(60, 49, -1)]
    for found, (first, last) in zip(project.tracks.values(), spans, strict=True):
        assert (found.span, found.keyframes) == (range(min(first, last), max(first, last) + 1), [first])
        assert miss(found.box_at(last), lane.box(ship, last)) < 1.5


@pytest.mark.parametrize("tracker", TRACKERS)
def test_extreme_boxes_stay_finite_and_positive(lane_folder, tracker):
    boxes = [
        (5, 5, 300, 4),
        (100, 100, 2.5, 3),
        (200, 150, 1, 40),
        (0, 0, 320, 240),
        (0, 0, 6, 6),
        (314, 234, 6, 6),
    ]
    boxes += [(-5, -5, 6, 6), (9, 9, 0.01, 0.01), (0, 100, 320, 0.5), (-160, -120, 640, 480)]
    project = track(open_clip(lane_folder), [Target(Box(*box), 0, 25) for box in boxes], Settings(tracker))
    for found in project.tracks.values():
        assert found.span == range(len(found.span)) and len(found.run_at(0).steps) >= len(found.span)
        assert all(m.box is None or (all(map(math.isfinite, m.box)) and min(m.box[2:]) > 0) for m in found)


@pytest.mark.parametrize("shape", [(1, 1), (3, 200), (40, 40)])
def test_blank_and_tiny_frames_do_not_break_it(tmp_path, shape):
    clip = open_clip(write_folder(tmp_path / "blank", [np.zeros((*shape, 3), np.uint8)] * 12))
    assert track(clip, [Target(Box(0, 0, 1, 1))]).tracks[1].span == range(12)


def test_a_target_that_starts_on_a_damaged_frame_keeps_what_came_before_and_leaves_no_thread(lane, tmp_path):
    folder = write_folder(tmp_path / "clip", map(lane.render, range(12)))
    (folder / "0009.png").write_bytes(b"")
    with pytest.raises(TrackingCutShortError, match=r"0009\.png") as caught:
        track(open_clip(folder), [Target(lane.box(lane.movers[SHIP], first), first) for first in (0, 8)])
    assert caught.value.project.tracks[1].span == range(8)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("decoder")]
