import hashlib
import os
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn import functional

from tracker_core import Settings, WakelineError
from tracker_core.networks.device import choose_device
from tracker_core.networks.gpu import unused_gpu_warning
from tracker_core.networks.layers import correlate
from tracker_core.networks.model import load_model, load_traced
from tracker_core.networks.profiles import PROFILES
from tracker_core.networks.weights import NETWORKS, read_weights, save_weights
from tracker_core.tracking.loading import load_matcher
from wakeline_resources import weights_path


def answer(network, templates, search):
    output = network(network.searchable(network.embed(search)), network.kernels(network.embed(templates)))
    return output[0] if isinstance(output, tuple) else output


def test_correlation_and_its_gradients_agree_with_the_definition():
    torch.manual_seed(0)
    search = torch.randn(2, 3, 7, 7, dtype=torch.double, requires_grad=True)
    kernels = torch.randn(2, 3, 3, 3, dtype=torch.double, requires_grad=True)
    windows = functional.unfold(search, 3).reshape(2, 3, 9, 5, 5)
    assert torch.allclose(correlate(search, kernels), (windows * kernels.reshape(2, 3, 9, 1, 1)).sum(2))
    assert torch.autograd.gradcheck(correlate, (search, kernels))


@pytest.mark.parametrize(
    ("tracker", "name"),
    [
        ("siammas", "compact"),
        ("siammas", "paper"),
        *(("siammca", n) for n in ("compact", "paper", "paper-wide")),
    ],
)
def test_saving_folding_and_the_runner_do_not_change_a_network(tracker, name, tmp_path):
    torch.manual_seed(0)
    profile = PROFILES[tracker][name]
    network = NETWORKS[tracker](profile)
    search_size = min(profile.search_size, 143)
    crops = [
        torch.randint(256, (2, n, n, 6), dtype=torch.uint8) for n in (profile.template_size, search_size)
    ]
    with torch.no_grad():
        answer(network, *crops)  # Moves the batch norms off their defaults.
        expected = answer(network.eval(), *crops)
    save_weights(network, 0.25, tmp_path / "w")
    model = load_model(tmp_path / "w", "cpu")
    logits = model.runner.answer(crops[1].numpy(), model.runner.templates(crops[0].numpy())[0], np.arange(2))[
        0
    ]
    assert model.threshold == 0.25
    assert logits.shape[-1] == (search_size - profile.footprint) // profile.stride + 1
    assert torch.allclose(torch.from_numpy(logits), expected, atol=1e-3, rtol=2e-3)


@pytest.mark.parametrize(("name", "parameters"), [("paper", 2_336_320), ("paper-wide", 14_921_856)])
def test_the_five_layer_backbone_comes_in_both_widths(name, parameters):
    network = NETWORKS["siammca"](PROFILES["siammca"][name])
    assert sum(each.numel() for each in network.backbone.parameters()) == parameters
    levels = network.backbone(torch.zeros(2, 127, 127, 6))
    assert [level.shape[-1] for level in levels] == [12, 6]


@pytest.mark.parametrize("tracker", NETWORKS)
def test_the_shipped_graphs_answer_as_the_weights_do_at_both_sizes_and_in_any_batch(tracker):
    torch.manual_seed(0)
    path = weights_path(tracker, "compact")
    traced, network = load_traced(path), read_weights(path).network().eval().requires_grad_(False)
    assert traced and traced.threshold == read_weights(path).threshold, "run packaging/trace_weights.py"
    for size in (32, 56):
        templates, search = (torch.randint(256, (3, n, n, 6), dtype=torch.uint8) for n in (24, size))
        kernels = traced.runner.templates(templates.numpy())[0]
        logits = traced.runner.answer(search.numpy(), kernels, np.array([2, 0, 0]))[0]
        assert logits == pytest.approx(answer(network, templates, search[[2, 0, 0]]).numpy(), abs=1e-3)
        assert np.array_equal(
            traced.runner.answer(search[2:].numpy(), kernels[:1], np.array([0]))[0], logits[:1]
        )


def test_shipped_weights_are_small_and_their_cards_describe_them():
    paths = [weights_path(tracker, profile) for tracker in NETWORKS for profile in ("compact", "paper")]
    assert sum(path.stat().st_size for path in paths) <= 30_000_000
    for path in paths:
        card = " ".join(path.with_suffix(".md").read_text("utf-8").split())
        assert hashlib.sha256(path.read_bytes()).hexdigest() in card
        assert f"wakeline train --tracker {read_weights(path).tracker} " in card
        assert "not the weights of the paper's authors" in card


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (Settings(weights=Path("absent")), "no such weights"),
        (Settings(weights=Path(__file__)), "not a weights file"),
        (Settings(weights=weights_path("siammca", "compact")), "for siammca, not siammas"),
        (Settings("siammas", "paper", weights_path("siammas", "compact")), "for the compact profile"),
    ],
)
def test_wrong_weights_are_refused(settings, cause):
    with pytest.raises(WakelineError, match=cause):
        load_matcher(settings, "cpu")


@pytest.mark.parametrize(("name", "cause"), [("tpu", "unknown device"), ("cuda:99", "not available")])
def test_a_device_that_is_not_there_is_refused(name, cause):
    with pytest.raises(WakelineError, match=cause):
        choose_device(name)


@pytest.mark.skipif(
    torch.cuda.is_available() or os.name == "nt", reason="needs a torch without a GPU, and sh"
)
def test_a_gpu_that_torch_cannot_use_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert unused_gpu_warning() is None
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho NVIDIA RTX 3090\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    assert "Found NVIDIA RTX 3090" in unused_gpu_warning()
