"""Training a network on rendered scenes."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from tracker_core.networks.profiles import COMPACT
from tracker_core.networks.siamese import SiameseNetwork
from tracker_core.networks.weights import NETWORKS, save_model
from tracker_core.training.losses import assess
from tracker_core.training.pool import Batch, SamplePool
from tracker_core.training.samples import rendered_samples

BATCH_SIZE = 32
_FRESH_SAMPLES_A_STEP = 4
_POOL_CAPACITY = 30_000
_PEAK_RATE = 4e-3
_CHECKPOINT_EVERY = 2000
_FROZEN_NORM_SHARE = 0.15


@dataclass(frozen=True)
class Validation:
    """On rendered samples that training never drew."""

    samples: int
    hit_rate: float
    """The share of visible targets on which the map's highest cell lies."""
    threshold: float
    """The confidence that 92% of visible targets reach."""
    false_alarm_rate: float
    """The share of search crops in which something else reaches it too."""


@dataclass(frozen=True)
class Recipe:
    tracker: str
    steps: int
    seed: int
    device: torch.device
    threads: int | None = None


@dataclass(frozen=True)
class Report:
    parameters: int
    rendered: int
    seconds: float
    validation: Validation


def train(recipe: Recipe, out: Path, progress: Callable[[int, int], None]) -> Report:
    """Train from scratch. `out` is replaced at the end; until then checkpoints go to a file beside it."""
    began, steps, device = time.monotonic(), recipe.steps, recipe.device
    if recipe.threads:
        torch.set_num_threads(recipe.threads)
        cv2.setNumThreads(recipe.threads)
    torch.manual_seed(recipe.seed)
    scenes, draws, held_out = np.random.default_rng(recipe.seed).spawn(3)
    network = NETWORKS[recipe.tracker](COMPACT)
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(network.parameters(), _PEAK_RATE, weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: _rate_share(step / steps))
    pool = SamplePool(draws, rendered_samples(scenes, COMPACT), _POOL_CAPACITY)
    pool.renew(min(3000, steps * BATCH_SIZE))
    checks = Batch.of(
        list(islice(rendered_samples(held_out, COMPACT), min(2048, steps * BATCH_SIZE))), device
    )
    checkpoint = out.with_suffix(".checkpoint.safetensors")
    with _flushing_denormals():
        for step in range(1, steps + 1):
            _set_learning(network, norms=step <= (1 - _FROZEN_NORM_SHARE) * steps)
            pool.renew(_FRESH_SAMPLES_A_STEP)
            optimiser.zero_grad()
            assess(network, pool.draw(BATCH_SIZE, device)).loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 3)
            optimiser.step()
            schedule.step()
            progress(step, steps)
            if step % _CHECKPOINT_EVERY == 0:
                save_model(network, _validate(network, checks).threshold, checkpoint)
    validation = _validate(network, checks)
    save_model(network, validation.threshold, out)
    checkpoint.unlink(missing_ok=True)
    parameters = sum(parameter.numel() for parameter in network.parameters())
    return Report(parameters, pool.added, time.monotonic() - began, validation)


@contextmanager
def _flushing_denormals() -> Iterator[None]:
    """Vanishing gradients otherwise slow a CPU's correlations severalfold."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def _rate_share(progress: float) -> float:
    return min(1, 0.05 + progress / 0.03) * (0.005 + 0.995 * (1 + math.cos(math.pi * progress)) / 2)


def _set_learning(network: SiameseNetwork, *, norms: bool) -> None:
    """Templates and search crops differ in their statistics but are tracked with one set: end on that set."""
    for module in network.modules():
        module.train(norms or not isinstance(module, nn.BatchNorm2d))


@torch.no_grad()
def _validate(network: SiameseNetwork, batch: Batch) -> Validation:
    _, logits, targets = assess(network.eval(), batch)
    scores = logits.sigmoid()
    visible = targets.positive.flatten(1).any(dim=1)
    on_target = (scores * targets.near).amax(dim=(1, 2))[visible]
    elsewhere = (scores * targets.negative).amax(dim=(1, 2))
    threshold = on_target.quantile(0.08).clamp(0.01, 0.99).item() if len(on_target) else 0.5
    return Validation(
        samples=len(scores),
        hit_rate=(on_target > elsewhere[visible]).float().mean().item(),
        threshold=threshold,
        false_alarm_rate=(elsewhere >= threshold).float().mean().item(),
    )
