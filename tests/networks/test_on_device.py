"""The GPU's code. All but the recording of graphs also runs on a CPU, and is tested there."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from tracker_core import Box, Settings, Target, open_clip
from tracker_core.networks import model as models
from tracker_core.networks.profiles import COMPACT, PROFILES
from tracker_core.networks.runners import Pair
from tracker_core.networks.runners.on_device import DeviceRunner, cutting, programs, shelf
from tracker_core.networks.weights import NETWORKS, read_weights
from tracker_core.scene.background import Background, Window
from tracker_core.tracking.engine import Recorder
from tracker_core.tracking.loading import load_matcher, matcher_of
from tracker_core.tracking.settings import TRACKERS
from wakeline_resources import weights_path

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_cuda)]


def crops_of(frame, count, size, seed=0):
    """Of any scale, at the edges too, with from no background windows to all five."""
    rng, crops = np.random.default_rng(seed), []
    for number in range(count):
        centre, length = rng.uniform(-10, 250, 2), rng.uniform(3, 40)
        boxes = [
            Box.around(centre + rng.normal(0, 3 * length, 2), length, length / 2) for _ in range(number % 6)
        ]
        windows = [Window.of(frame[::-1], tuple(rng.normal(0, 2, 2)), box, COMPACT) for box in boxes]
        side = COMPACT.side_at(size, length, length / 2)
        crops.append(Background(windows).crop_with(frame, (1.5, -2.25), tuple(centre), side, size))
    return crops


def on_device(tracker, device, profile="compact"):
    weights = read_weights(weights_path(tracker, profile))
    runner = models.gpu_runner(weights, torch.device(device))
    return matcher_of(
        models.Model(tracker, weights.profile, runner, weights.threshold, ""), Settings(tracker)
    )


def boxes_by(matcher, lane, lane_folder, last=99):
    targets = [Target(lane.box(mover, 0), 0, last) for mover in lane.movers]
    runs = Recorder(open_clip(lane_folder), targets, matcher).record()
    return np.nan_to_num(np.concatenate([run.steps["box"] for run in runs]), nan=-99)


@pytest.mark.parametrize("device", DEVICES)
def test_the_device_cuts_the_crops_that_opencv_does(lane, device):
    crops, own = crops_of(lane.render(0), 120, 56), shelf.Shelf(torch.device(device))
    cut = cutting.cut(own, *own.upload(lambda: list(cutting.tables(crops, own))), 56).cpu().numpy()
    assert np.abs(cut.astype(int) - [crop.cut() for crop in crops]).max() <= 1


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("tracker", TRACKERS)
def test_half_precision_gives_the_cpus_boxes(lane, lane_folder, tracker, device, caplog):
    theirs = boxes_by(on_device(tracker, device), lane, lane_folder)
    ours = boxes_by(load_matcher(Settings(tracker), "cpu"), lane, lane_folder)
    assert np.mean(np.abs(theirs - ours).max(axis=1) <= 0.5) >= 0.99
    assert not caplog.records


@needs_cuda
def test_graphs_answer_as_plain_float32_does_at_paper_size(lane, caplog):
    weights = read_weights(weights_path("siammca", "paper"))
    fast, plain = models.gpu_runner(weights, torch.device("cuda")), models.cpu_runner(weights)
    kernels = plain.templates(crops_of(lane.render(0), 1, 127)[0].cut()[None])[0]
    for seed in range(3):
        crops = [crop._replace(votes=[]) for crop in crops_of(lane.render(seed), 3, 255, seed)]
        pairs = [Pair(row, kernels) for row in range(3)]
        assert fast.respond(crops, pairs)[1] == pytest.approx(plain.respond(crops, pairs)[1], abs=0.2)
    assert not caplog.records


class Watch(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, function, _types, arguments=(), options=None):
        result = function(*arguments, **options or {})
        tensors = [
            each for each in tree_leaves([arguments, options, result]) if isinstance(each, torch.Tensor)
        ]
        self.calls.append((str(function), {each.device.type for each in tensors}))
        return result


@pytest.mark.parametrize(
    ("tracker", "name"), [(tracker, name) for tracker in PROFILES for name in PROFILES[tracker]]
)
def test_all_that_a_graph_records_stays_on_the_device(lane, monkeypatch, tracker, name):
    """On the meta device, where reading a value back fails too, as it would in a recording."""
    profile, watch = PROFILES[tracker][name], Watch()

    def run(_programs, _name, function, inputs):
        with watch:
            outputs = function(*inputs)
        return [np.zeros(each.shape, np.float32) for each in outputs]

    monkeypatch.setattr(programs.Programs, "run", run)
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: torch.no_grad())
    monkeypatch.setattr(torch.Tensor, "new_tensor", None)
    with torch.device("meta"):
        network = NETWORKS[tracker](profile).eval()
    runner = DeviceRunner(network, plain=True)
    kernels = runner.templates(np.zeros((2, profile.template_size, profile.template_size, 6), np.uint8))[0]
    crops = crops_of(lane.render(0), 11, profile.search_size)
    pixels, logits, *_ = runner.respond(crops, [Pair(row, kernels, 1) for row in range(11)])
    assert (len(pixels), logits.shape[-1]) == (11, profile.map_size)
    assert len(watch.calls) > 100
    assert [call for call in watch.calls if call[1] - {"meta"} or "lift_fresh" in call[0]] == []


def test_windows_and_kernels_go_up_once_and_a_call_is_one_upload(lane, monkeypatch):
    runner, lengths, send = on_device("siammas", "cpu").runner, [], shelf.Shelf._send
    crops = crops_of(lane.render(0), 6, 32)
    kernels = runner.templates(np.zeros((1, 24, 24, 6), np.uint8))[0]
    monkeypatch.setattr(
        shelf.Shelf, "_send", lambda own, first: lengths.append(own._top - first) or send(own, first)
    )
    first, second = (runner.respond(crops, [Pair(row, kernels) for row in range(6)]) for _ in range(2))
    regions = sum(crop.seen.pixels.nbytes for crop in crops)
    assert len(lengths) == 2 and regions < lengths[1] < regions + 3000 < lengths[0] / 4
    assert all(map(np.array_equal, first, second))


def test_a_shelf_that_keeps_filling_changes_nothing(lane, lane_folder, monkeypatch, caplog):
    roomy = boxes_by(on_device("siammca", "cpu"), lane, lane_folder, 25)
    monkeypatch.setattr(shelf, "CAPACITY", 48 * 40_000)
    assert np.array_equal(boxes_by(on_device("siammca", "cpu"), lane, lane_folder, 25), roomy)
    assert not caplog.records


@pytest.mark.parametrize(
    ("error", "fits", "said", "ends_on_device"),
    [
        (
            torch.OutOfMemoryError("CUDA out of memory."),
            lambda crops, _: len(crops) < 2,
            "1 crop(s) at a time",
            True,
        ),
        (
            torch.OutOfMemoryError("CUDA out of memory."),
            lambda *_: False,
            "ran out of memory, so tracking",
            False,
        ),
        (FloatingPointError("overflowed"), lambda _, plain: plain, "goes on in plain float32", True),
        (
            RuntimeError("CUDA error: launch failure\nmore"),
            lambda *_: False,
            "launch failure), so tracking",
            False,
        ),
    ],
)
def test_a_gpu_that_fails_midway_is_retreated_from_and_no_frame_is_lost(
    lane, lane_folder, monkeypatch, caplog, error, fits, said, ends_on_device
):
    calls, respond = [], DeviceRunner.respond

    def failing(runner, crops, pairs):
        calls.append(len(crops))
        if len(calls) > 2 and not fits(crops, runner._plain):
            raise error
        return respond(runner, crops, pairs)

    monkeypatch.setattr(DeviceRunner, "respond", failing)
    matcher = on_device("siammas", "cpu")
    boxes = boxes_by(matcher, lane, lane_folder, 12)
    assert boxes == pytest.approx(boxes_by(load_matcher(Settings(), "cpu"), lane, lane_folder, 12), abs=0.5)
    assert said in caplog.messages[-1]
    assert isinstance(matcher.runner._runner, DeviceRunner) == ends_on_device


def test_weights_that_overflow_half_precision_run_in_full(lane, caplog):
    weights = read_weights(weights_path("siammca", "compact"))
    loud = replace(weights, tensors=weights.tensors | {"gain": weights.tensors["gain"] * 1e6})
    runner = models.gpu_runner(loud, torch.device("cpu"))
    kernels = runner.templates(np.zeros((1, 24, 24, 6), np.uint8))[0]
    assert np.isfinite(runner.respond(crops_of(lane.render(0), 1, 32), [Pair(0, kernels)])[1]).all()
    assert "overflowed" in caplog.text
