import subprocess
import sys
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch

from tracker_core import Settings
from tracker_core.networks.weights import NETWORKS
from tracker_core.tracking.loading import load_matcher
from tracker_core.training.footage import RenderedFootage
from tracker_core.training.learner import Learner
from tracker_core.training.losses import Targets, logits_of
from tracker_core.training.pool import sample_stream
from tracker_core.training.recipes import RECIPES
from tracker_core.training.samples import Batch

TORCHRUN = [
    sys.executable,
    "-m",
    "torch.distributed.run",
    "--standalone",
    "--local-addr=127.0.0.1",
    "--nproc-per-node=2",
]
SPY = """
import os, sys, torch
from tracker_core.training import learner, loop
from wakeline.cli import main

step, steps, draw = learner.Learner.step, [], loop.SamplePool.draw

def noting(self):
    step(self)
    steps.append(None)
    torch.save(self.network.state_dict(), f"rank{os.environ['RANK']}.pt")
    if len(steps) == 4 and os.environ.get("DIE"):
        os._exit(9)

def drawing(self, rng, size):
    samples = draw(self, rng, size)
    print("drew", os.environ["RANK"], size, samples[0].search.sum(), file=open("draws", "a"))
    return samples

learner.Learner.step, loop.SamplePool.draw, loop.CHECKPOINT_SECONDS = noting, drawing, 0
sys.exit(main())
"""


def test_two_processes_share_each_batch_keep_one_network_and_resume(tmp_path, monkeypatch):
    (tmp_path / "spy.py").write_text(SPY)
    command = [*TORCHRUN, "spy.py", "train", "--steps=6", "--batch=5", "--device=cpu", "--out=w.safetensors"]
    with monkeypatch.context() as patch:
        patch.setenv("DIE", "1")
        assert subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=200).returncode
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    assert (
        done.stderr.count("taking up the checkpoint, after step 3")
        == done.stdout.count("in 2 processes")
        == 1
    )
    draws = [line.split() for line in (tmp_path / "draws").read_text().splitlines()]
    assert {(rank, size) for _, rank, size, _ in draws} == {("0", "3"), ("1", "2")}
    assert not {each[3] for each in draws if each[1] == "0"} & {each[3] for each in draws if each[1] == "1"}
    first, second = (torch.load(tmp_path / f"rank{rank}.pt") for rank in (0, 1))
    assert all(torch.equal(first[key], second[key]) for key in first)
    assert load_matcher(Settings(weights=tmp_path / "w.safetensors"), "cpu").profile.is_compact


@pytest.mark.parametrize(
    "device",
    [
        "cpu",
        pytest.param(
            "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
        ),
    ],
)
@pytest.mark.parametrize("precision", [torch.bfloat16, torch.float16])
@pytest.mark.parametrize("tracker", NETWORKS)
def test_mixed_precision_takes_the_step_that_float32_does(tracker, precision, device):
    recipe, device = RECIPES[f"{tracker}-compact"], torch.device(device)
    recipe = replace(recipe, optimiser=lambda groups: torch.optim.SGD(groups, 0.1))
    samples = sample_stream(np.random.default_rng(0), [RenderedFootage()], recipe.sampler, recipe.profile)
    batch, steps = Batch.of(list(islice(samples, 6)), device), []
    for each in (torch.float32, precision):
        torch.manual_seed(0)
        learner = Learner(NETWORKS[tracker](recipe.profile), recipe, device, each)
        learner.scaler = torch.GradScaler(device.type, 256, enabled=learner.scaler.is_enabled())
        before = torch.cat([p.detach().flatten() for p in learner.network.parameters()])
        output = learner.answer(batch)
        loss = recipe.loss(output, Targets.of(batch.labels, recipe.profile, logits_of(output).shape[-1]))
        learner.scaler.scale(loss).backward()
        learner.step()
        steps.append(torch.cat([p.detach().flatten() for p in learner.network.parameters()]) - before)
    assert 0 < (steps[1] - steps[0]).norm() < 0.4 * steps[0].norm()
