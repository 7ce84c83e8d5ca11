import hashlib
import os

import pytest
import torch
from torch.nn import functional

from tracker_core import WakelineError
from tracker_core.networks.device import choose_device, unused_gpu_warning
from tracker_core.networks.layers import correlate
from tracker_core.networks.profiles import COMPACT
from tracker_core.networks.weights import NETWORKS, load_model, save_model
from wakeline_resources import weights_path

CPU = torch.device("cpu")


def answer(network, templates, search):
    output = network(network.embed(search), network.kernels(network.embed(templates)))
    return output[0] if isinstance(output, tuple) else output


def test_correlation_and_its_gradients_agree_with_the_definition():
    torch.manual_seed(0)
    search = torch.randn(2, 3, 7, 7, dtype=torch.double, requires_grad=True)
    kernels = torch.randn(2, 3, 3, 3, dtype=torch.double, requires_grad=True)
    windows = functional.unfold(search, 3).reshape(2, 3, 9, 5, 5)
    assert torch.allclose(correlate(search, kernels), (windows * kernels.reshape(2, 3, 9, 1, 1)).sum(2))
    assert torch.autograd.gradcheck(correlate, (search, kernels))


@pytest.mark.parametrize("tracker", NETWORKS)
def test_saving_and_folding_do_not_change_a_network(tracker, tmp_path):
    torch.manual_seed(0)
    network = NETWORKS[tracker](COMPACT)
    crops = torch.randint(256, (2, 24, 24, 6)), torch.randint(256, (2, 56, 56, 6))
    answer(network, *crops)  # Moves the batch norms off their defaults.
    save_model(network, 0.25, tmp_path / "w")
    model = load_model(tmp_path / "w", tracker, CPU)
    assert model.threshold == 0.25
    assert torch.allclose(answer(model.network, *crops), answer(network.eval(), *crops), atol=1e-4)


@pytest.mark.parametrize("tracker", NETWORKS)
@pytest.mark.parametrize("count", [1, 3])
def test_the_cpus_runner_answers_as_torch_does(tracker, count):
    torch.manual_seed(0)
    model = load_model(weights_path(tracker, "compact"), tracker, CPU)
    templates, search = (torch.randint(256, (count, size, size, 6), dtype=torch.uint8) for size in (24, 56))
    kernels = model.network.kernels(model.runner.embed(templates.numpy()))
    logits = model.runner.respond(model.runner.embed(search.numpy()), kernels)[0]
    assert torch.allclose(torch.from_numpy(logits), answer(model.network, templates, search), atol=1e-3)


@pytest.mark.parametrize("tracker", NETWORKS)
def test_shipped_weights_are_small_and_their_card_describes_them(tracker):
    path = weights_path(tracker, "compact")
    card = path.with_suffix(".md").read_text("utf-8")
    assert path.stat().st_size <= 2_000_000
    assert hashlib.sha256(path.read_bytes()).hexdigest() in card
    assert f"wakeline train --tracker {tracker} " in card


def test_wrong_weights_are_refused_and_pickles_never_loaded(tmp_path):
    torch.save({"weight": torch.ones(1)}, tmp_path / "pickled.pth")
    for path, cause in [
        (tmp_path / "pickled.pth", "not a safetensors"),
        (tmp_path / "absent", "no such weights"),
        (weights_path("siammca", "compact"), "for siammca, not siammas"),
    ]:
        with pytest.raises(WakelineError, match=cause):
            load_model(path, "siammas", CPU)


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
