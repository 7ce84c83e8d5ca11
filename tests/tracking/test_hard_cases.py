import dataclasses
import math
import subprocess
import sys

import cv2
import numpy as np
import pytest

from tests.clips import miss, straight
from tracker_core import Box, Settings, State, Target, track
from tracker_core.media.in_memory import MemoryClip
from tracker_core.networks.gpu import may_have_gpu
from tracker_core.scene.liveliness import Liveliness
from tracker_core.tracking.loading import load_matcher
from tracker_core.tracking.matching.matches import probability
from tracker_core.tracking.replay import Replay
from tracker_core.tracking.search.aligner import Pose, TemplateAligner
from tracker_core.tracking.settings import TRACKERS
from tracker_core.training.renderer import sprites
from tracker_core.training.renderer.routes import Route
from tracker_core.training.renderer.scene import Camera, Mover


def alone(lane, mover):
    """The lane's ground with one mover, under a still camera."""
    scene = dataclasses.replace(lane, movers=[mover], frames=len(mover.progress), camera=Camera())
    return scene, MemoryClip("", [scene.render(frame) for frame in range(scene.frames)])


def test_the_aligner_measures_a_shift_a_turn_and_under_a_lively_camera_a_growth(lane):
    frame, box = lane.render(0), lane.box(lane.movers[0], 0)
    matrix = cv2.getRotationMatrix2D(np.subtract(box.centre, 0.5), -6, 1.05) + np.array(
        [[0, 0, 1.3], [0, 0, -0.6]]
    )
    aligner, moved = TemplateAligner(box, frame), cv2.warpAffine(frame, matrix, (320, 240))
    lively, calm = (
        aligner.align(moved, aligner.align(moved, Pose(box.centre), each), each) for each in (1, 0)
    )
    assert lively.centre == pytest.approx(box.moved(1.3, -0.6).centre, abs=0.15)
    assert (math.degrees(lively.turn), *lively.stretch) == pytest.approx((6, 1.05, 1.05), rel=0.03)
    assert lively.ncc > 0.98 and calm.stretch == pytest.approx((1, 1), abs=1e-3)


def test_drift_and_noise_are_calm_and_swerves_are_lively():
    def after(offsets):
        liveliness = Liveliness()
        return [liveliness.observe(offset, Box(0, 0, 9, 9)) for offset in offsets][-1]

    time, noise = np.arange(1, 61)[:, None], np.random.default_rng(0).normal(0, 0.15, (60, 2))
    assert (after(time * [2, -1] + noise), after(20 * np.sin(time / 8) * [1, 1])) == (0, 1)


@pytest.mark.parametrize("tracker", TRACKERS)
def test_an_aircraft_that_turns_while_hidden_is_found_and_its_maps_can_be_had_again(lane, tracker):
    bend = np.where(np.abs(np.arange(1000) - 500) < 6, math.radians(35) / 11, 0)
    progress = 500 + 0.5 * (np.arange(80) - 40.0)
    progress[28:52] = -900
    sprite = sprites.aircraft(np.random.default_rng(0), 34, np.full(3, 235.0))
    aircraft = Mover("aircraft", sprite, Route.steered((160, 55), 0.2, bend), progress)
    scene, clip = alone(lane, aircraft)
    found = track(clip, [Target(scene.box(aircraft, 0))], Settings(tracker, online=True)).tracks[1]
    assert all(
        m.state is State.TRACKED and miss(m.box, scene.box(aircraft, m.frame)) < 4 for m in list(found)[64:]
    )
    back = next(mark for mark in list(found)[52:] if mark.state is State.TRACKED)
    run = found.run_at(back.frame)
    assert run.trace(back.frame).template_turn > 0 or tracker == "siammca"
    assert probability(Replay(clip, run).match(back.frame).logits.max()) == pytest.approx(
        back.score, abs=1e-3
    )


def test_a_ship_that_returns_on_its_path_after_hundreds_of_frames_is_picked_up_at_a_bounded_cost(
    lane, monkeypatch
):
    progress = 500 + 0.45 * np.arange(420.0)
    progress[50:400] = -900
    ship = dataclasses.replace(lane.movers[0], route=straight((40, 45)), progress=progress, wake_length=0)
    scene, clip = alone(lane, ship)
    runner, crops, each_frame = load_matcher(Settings(), "cpu").runner, [], []
    respond = runner.respond
    monkeypatch.setattr(runner, "respond", lambda *inputs: crops.append(len(inputs[0])) or respond(*inputs))
    found = track(
        clip, [Target(scene.box(ship, 0))], device="cpu", progress=lambda *_: each_frame.append(sum(crops))
    ).tracks[1]
    assert not any(mark.state is State.TRACKED for mark in list(found)[50:400])
    assert found.at(405).state is State.TRACKED and miss(found.box_at(405), scene.box(ship, 405)) < 2
    assert np.diff(each_frame).max() <= 11


def test_a_gap_is_smoothed_to_meet_the_target_and_flagged(lane):
    # It slows down under cover, which no prediction can know.
    progress = 500 + np.cumsum(np.where(np.arange(90) < 35, 0.9, 0.5))
    shown = progress.copy()
    shown[30:55] = -900
    ship = dataclasses.replace(lane.movers[0], progress=progress, wake_length=0)
    scene, clip = alone(lane, dataclasses.replace(ship, progress=shown))
    found = track(clip, [Target(scene.box(ship, 0))]).tracks[1]
    assert found.at(54).state is State.PREDICTED
    assert miss(found.run_at(54).trace(54).prediction, scene.box(ship, 54)) > 5
    assert max(miss(found.box_at(frame), scene.box(ship, frame)) for frame in range(30, 55)) < 3
    assert found.doubtful[30:55].all() and not found.doubtful[:28].any() and not found.doubtful[-1]
    assert not found.with_box(40, scene.box(ship, 40)).doubtful[40]


@pytest.mark.skipif(may_have_gpu(), reason="torch is loaded to look for the GPU")
def test_the_default_tracker_runs_on_a_cpu_without_loading_torch(lane_folder):
    program = (
        "import sys, tracker_core as t;"
        "t.track(t.open_clip(sys.argv[1]), [t.Target(t.Box(45, 38, 32, 14), 0, 3)]);"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program, lane_folder], check=False).returncode == 0
