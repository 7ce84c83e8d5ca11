"""The checkpoints here are built from the published tables, and run by plain functions that share no code
with the product."""

import math
import os

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from tracker_core import Box, Settings, WakelineError
from tracker_core.networks.weights import read_weights
from tracker_core.scene.background import Background
from tracker_core.tracking.loading import load_matcher
from tracker_core.tracking.matching.queries import Query, View

STAGES = [(3, 64, 64), (4, 256, 128), (6, 512, 256), (3, 1024, 512)]
FRAME = np.random.default_rng(0).integers(0, 256, (300, 300, 3), np.uint8) // np.uint8([1, 2, 4])
BOX = Box.around((150.5, 150.5), 63.5, 63.5)
"""Its crops are 127 and 255 whole pixels of the frame."""


class State(dict):
    def conv(self, name, *shape, bias=False, gain=1.0):
        self[f"{name}.weight"] = torch.randn(shape) * gain / math.sqrt(math.prod(shape[1:]))
        if bias:
            self[f"{name}.bias"] = torch.randn(shape[0])

    def norm(self, name, width):
        for key, middle in (("weight", 1), ("bias", 0), ("running_mean", 0), ("running_var", 1)):
            self[f"{name}.{key}"] = middle + 0.1 * torch.randn(width)

    def run(self, x, conv, norm=None, eps=1e-5, **options):
        x = F.conv2d(x, self[f"{conv}.weight"], self.get(f"{conv}.bias"), **options)
        statistics = (self[f"{norm}.{key}"] for key in ("running_mean", "running_var", "weight", "bias"))
        return F.batch_norm(x, *statistics, eps=eps) if norm else x


@pytest.fixture(scope="module")
def siamban():
    torch.manual_seed(0)
    state = State()
    state.conv("backbone.conv1", 64, 3, 7, 7, gain=0.01)
    state.norm("backbone.bn1", 64)
    for stage, (blocks, inputs, width) in enumerate(STAGES, 1):
        for block in range(blocks):
            name, first = f"backbone.layer{stage}.{block}", 4 * width if block else inputs
            for n, shape in enumerate(
                [(width, first, 1, 1), (width, width, 3, 3), (4 * width, width, 1, 1)], 1
            ):
                state.conv(f"{name}.conv{n}", *shape)
                state.norm(f"{name}.bn{n}", shape[0])
        kernel = 1 if stage == 1 else 3
        state.conv(f"backbone.layer{stage}.0.downsample.0", 4 * width, inputs, kernel, kernel)
        state.norm(f"backbone.layer{stage}.0.downsample.1", 4 * width)
    for level in (2, 3, 4):
        state.conv(f"neck.downsample{level}.downsample.0", 256, 128 * 2**level, 1, 1)
        state.norm(f"neck.downsample{level}.downsample.1", 256)
        for branch, outputs in (("cls", 2), ("loc", 4)):
            for part, kernel in (("conv_kernel", 3), ("conv_search", 3), ("head", 1)):
                state.conv(f"head.box{level}.{branch}.{part}.0", 256, 256, kernel, kernel)
                state.norm(f"head.box{level}.{branch}.{part}.1", 256)
            state.conv(f"head.box{level}.{branch}.head.3", outputs, 256, 1, 1, bias=True, gain=0.05)
    state.update({f"head.{name}": torch.rand(3) for name in ("cls_weight", "loc_weight", "loc_scale")})
    return state


def siamban_levels(state, x):
    x = F.max_pool2d(state.run(x, "backbone.conv1", "backbone.bn1", stride=2).relu(), 3, 2, 1)
    firsts, others, levels = [(1, 1, 1), (2, 0, 1), (1, 1, 1), (1, 2, 2)], [1, 1, 2, 4], []
    for stage, (blocks, *_) in enumerate(STAGES):
        for block in range(blocks):
            name = f"backbone.layer{stage + 1}.{block}"
            values = (1, others[stage], others[stage]) if block else firsts[stage]
            options = dict(zip(("stride", "padding", "dilation"), values, strict=True))
            y = state.run(x, f"{name}.conv1", f"{name}.bn1").relu()
            y = state.run(
                state.run(y, f"{name}.conv2", f"{name}.bn2", **options).relu(), f"{name}.conv3", f"{name}.bn3"
            )
            if not block:
                x = state.run(x, f"{name}.downsample.0", f"{name}.downsample.1", **(options if stage else {}))
            x = (x + y).relu()
        if stage:
            levels.append(state.run(x, *(f"neck.downsample{stage + 1}.downsample.{n}" for n in (0, 1))))
    return levels


def siamfc_state():
    torch.manual_seed(0)
    state = State()
    shapes = [(96, 3, 11, 11), (256, 48, 5, 5), (384, 256, 3, 3), (384, 192, 3, 3), (256, 192, 3, 3)]
    for layer, shape in enumerate(shapes, 1):
        state.conv(f"backbone.conv{layer}.0", *shape, bias=True, gain=0.01 if layer == 1 else 1)
        if layer < 5:
            state.norm(f"backbone.conv{layer}.1", shape[0])
    return state


def siamfc_features(state, x):
    for layer, groups in enumerate((1, 2, 1, 2), 1):
        names = (f"backbone.conv{layer}.{n}" for n in (0, 1))
        x = state.run(x, *names, eps=1e-6, stride=2 if layer == 1 else 1, groups=groups).relu()
        x = F.max_pool2d(x, 3, 2) if layer < 3 else x
    return state.run(x, "backbone.conv5.0", groups=2)


def bgr_crops():
    return [
        torch.from_numpy(FRAME[150 - r : 151 + r, 150 - r : 151 + r]).permute(2, 0, 1)[None].float()
        for r in (63, 127)
    ]


def our_match(tracker, path):
    matcher, view = (
        load_matcher(Settings(tracker, weights=path, multi_scale=False), "cpu"),
        View(FRAME, (0, 0), Background()),
    )
    template = matcher.templates([(view, BOX)], first=True)[0]
    return matcher.match([Query(view, template, BOX, sweep=False)], 255)[0]


def test_a_siamban_checkpoint_gives_siambans_scores_and_boxes(siamban, tmp_path):
    torch.save(
        {"epoch": 20, "state_dict": {f"module.{k}": v for k, v in siamban.items()}}, tmp_path / "model.pth"
    )
    network = read_weights(tmp_path / "model.pth").network()
    assert sum(parameter.numel() for parameter in network.parameters()) == 53_932_123
    assert (len(network.state_dict()), len(siamban)) == (459, 385)

    maps = {"cls": [], "loc": []}
    for level, (z, x) in enumerate(
        zip(*(siamban_levels(siamban, crop) for crop in bgr_crops()), strict=True), 2
    ):
        for branch, outputs in maps.items():
            name = f"head.box{level}.{branch}"
            kernel = siamban.run(z[..., 4:11, 4:11], f"{name}.conv_kernel.0", f"{name}.conv_kernel.1").relu()
            search = siamban.run(x, f"{name}.conv_search.0", f"{name}.conv_search.1").relu()
            hidden = siamban.run(
                F.conv2d(search, kernel[0, :, None], groups=256), f"{name}.head.0", f"{name}.head.1"
            )
            outputs.append(siamban.run(hidden.relu(), f"{name}.head.3")[0])
    classes = sum(
        w * each for w, each in zip(siamban["head.cls_weight"].softmax(0), maps["cls"], strict=True)
    )
    parts = zip(siamban["head.loc_weight"].softmax(0), siamban["head.loc_scale"], maps["loc"], strict=True)
    left, top, right, bottom = sum(w * (scale * each).exp() for w, scale, each in parts)[:, 3, 20].tolist()

    match = our_match("siammas", tmp_path / "model.pth")
    assert classes.softmax(0)[1].std() > 1e-3
    assert 1 / (1 + np.exp(-match.logits)) == pytest.approx(classes.softmax(0)[1].numpy(), abs=1e-4)
    x, y = 150.5 + 8 * (20 - 12), 150.5 + 8 * (3 - 12)
    assert match.box_at(3, 20) == pytest.approx((x - left, y - top, left + right, top + bottom), abs=1e-2)


@pytest.mark.parametrize("from_2018", [False, True])
def test_a_siamfc_checkpoint_runs_as_plain_siamfc(from_2018, tmp_path):
    state = saved = siamfc_state()
    if from_2018:
        first = dict(zip("12345", (0, 4, 8, 11, 14), strict=True))
        saved = {f"feature.{first[key[13]] + int(key[15])}{key[16:]}": value for key, value in state.items()}
    torch.save(dict(saved), tmp_path / "siamfc.pth", _use_new_zipfile_serialization=not from_2018)
    template, search = (siamfc_features(state, crop.flip(1)) for crop in bgr_crops())
    expected = 0.001 * F.conv2d(search, template)[0, 0].numpy()
    assert our_match("siammca", tmp_path / "siamfc.pth").logits == pytest.approx(expected, abs=1e-3)


def test_a_partial_match_is_refused_with_its_keys_named(tmp_path):
    state = dict(siamfc_state())
    state["head.extra"] = state.pop("backbone.conv3.0.bias")
    state["backbone.conv4.0.bias"] = torch.zeros(3)
    torch.save(state, tmp_path / "w.pth")
    named = r"missing: backbone.conv3.0.bias; 1 unexpected: head.extra; .* shape: backbone.conv4.0.bias"
    with pytest.raises(WakelineError, match=named):
        read_weights(tmp_path / "w.pth").network()


def test_a_checkpoints_code_is_never_run(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"backbone.conv1.0.weight": MakesAFolder()}, tmp_path / "w.pth")
    with pytest.raises(WakelineError, match="holds code"):
        read_weights(tmp_path / "w.pth")
    assert not (tmp_path / "ran").exists()
