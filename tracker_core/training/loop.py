"""The training loop."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from tracker_core.errors import CancelledError, WakelineError
from tracker_core.networks.weights import save_weights
from tracker_core.progress import Progress
from tracker_core.training.augmentation import augmented
from tracker_core.training.checkpoint import Checkpoint
from tracker_core.training.following import Following
from tracker_core.training.history import History
from tracker_core.training.job import Job
from tracker_core.training.learner import Learner
from tracker_core.training.losses import Targets, logits_of
from tracker_core.training.pool import SamplePool, sample_stream
from tracker_core.training.samples import Batch, Sample
from tracker_core.training.validation import Validation, validate

CHECKPOINT_SECONDS = 60
_VALIDATIONS = 10
_FIRST_POOL_SHARE = 0.1
_HELD_OUT_COMPACT, _HELD_OUT_LARGE, _FEWEST_HELD_OUT = 2048, 192, 16
_PIXELS_A_PASS = 2**19
"""A larger batch goes through in parts, whose gradients add up."""

Watcher = Callable[[History], None]
"""Called after each step, and now and then while samples are prepared. It may raise `CancelledError`."""


@dataclass(frozen=True)
class Report:
    parameters: int
    history: History
    validation: Validation


def train(job: Job, out: Path, watch: Watcher, downloading: Progress | None = None) -> Report | None:
    """`out` is replaced at the end. Until then a checkpoint stands beside it, and the same job resumes it.

    Of several processes, only the leader gets a report.
    """
    torch.manual_seed(job.seed)
    learner = Learner(job.first_network(downloading), job.recipe, job.device, job.precision)
    if not job.ranks.leads:
        torch.manual_seed(job.seed + job.ranks.own)
    checkpoint = Checkpoint(out, str(job), job.ranks)
    history = checkpoint.restore(learner)
    with _flushing_denormals():
        try:
            validation = _Run(job, learner, history, watch).finish(checkpoint)
        except CancelledError:
            if history.losses:
                checkpoint.save(learner, history)
            raise
    if validation is None:
        return None
    save_weights(learner.network, validation.threshold, out, on_imagenet=job.on_imagenet)
    checkpoint.path.unlink(missing_ok=True)
    return Report(sum(parameter.numel() for parameter in learner.network.parameters()), history, validation)


class _Run:
    def __init__(self, job: Job, learner: Learner, history: History, watch: Watcher) -> None:
        self._job, self._learner, self._history, self._watch = job, learner, history, watch
        self._began, self._counted = time.monotonic() - history.seconds, 0
        recipe, ranks, done = job.recipe, job.ranks, len(history.losses)
        # A resumed run goes on with new samples, but is judged on the same ones.
        scenes, self._draws = np.random.default_rng([job.seed, 1 + ranks.own, done]).spawn(2)
        self._held_out = self._held_out_samples(np.random.default_rng([job.seed, 0])) if ranks.leads else []
        stream = sample_stream(scenes, job.data.training, recipe.sampler, recipe.profile)
        self._fresh, capacity = (math.ceil(amount / ranks.count) for amount in (recipe.fresh, recipe.pool))
        self._pool = SamplePool(self._prepared(stream), capacity)
        self._pool.renew(min(int(_FIRST_POOL_SHARE * capacity), (job.steps - done) * self._fresh))

    def finish(self, checkpoint: Checkpoint) -> Validation | None:
        history, steps, saved_at = self._history, self._job.steps, time.monotonic()
        for step in range(len(history.losses) + 1, steps + 1):
            history.losses.append(self._learn((step - 1) / steps))
            if not math.isfinite(history.losses[-1]):
                raise WakelineError(f"training diverged at step {step}: the loss is no longer a number")
            if step < steps and step % max(steps // _VALIDATIONS, 10) == 0:
                self._validate()
            history.seconds = time.monotonic() - self._began
            if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                checkpoint.save(self._learner, history)
                saved_at = time.monotonic()
            self._watch(history)
        return self._validate()

    def _learn(self, progress: float) -> float:
        recipe, ranks, learner = self._job.recipe, self._job.ranks, self._learner
        total = torch.zeros((), device=self._job.device)
        self._pool.renew(self._fresh)
        learner.set_progress(progress)
        learner.optimiser.zero_grad()
        for batch in self._passes(self._pool.draw(self._draws, ranks.share_of(recipe.batch))):
            batch = augmented(self._draws, batch) if recipe.augments else batch
            output = learner.answer(batch)
            targets = Targets.of(batch.labels, recipe.profile, logits_of(output).shape[-1])
            loss = recipe.loss(output, targets) * len(batch.labels) / recipe.batch
            learner.scaler.scale(loss).backward()
            total += loss.detach()
        mean, samples = ranks.combine(learner.network, total, self._pool.added - self._counted)
        self._history.samples, self._counted = self._history.samples + samples, self._pool.added
        learner.step()
        return mean

    def _validate(self) -> Validation | None:
        if not self._job.ranks.leads:
            return None
        validation = validate(self._learner, self._job.recipe.loss, self._passes(self._held_out))
        self._history.held_out_losses[len(self._history.losses)] = validation.loss
        return validation

    def _held_out_samples(self, rng: np.random.Generator) -> list[Sample]:
        """Cut as in tracking, whatever the recipe, since the threshold is for tracking."""
        job, profile = self._job, self._job.recipe.profile
        few_a_take = {} if profile.is_compact else {"shots": 6, "samples_a_take": 2}
        sampler = Following(profile.search_size, profile.search_size / 10, **few_a_take)
        most = _HELD_OUT_COMPACT if profile.is_compact else _HELD_OUT_LARGE
        count = min(most, max(job.steps * job.recipe.batch // 8, _FEWEST_HELD_OUT)) if job.steps else most
        return list(islice(self._prepared(sample_stream(rng, job.data.held_out, sampler, profile)), count))

    def _prepared(self, samples: Iterator[Sample]) -> Iterator[Sample]:
        for sample in self._learner.prepared(samples):
            self._watch(self._history)
            yield sample

    def _passes(self, samples: Sequence[Sample]) -> Iterator[Batch]:
        recipe = self._job.recipe
        size = recipe.batch if recipe.caches_features else _PIXELS_A_PASS // recipe.profile.search_size**2
        for start in range(0, len(samples), size):
            yield Batch.of(samples[start : start + size], self._job.device)


@contextmanager
def _flushing_denormals() -> Iterator[None]:
    """Vanishing gradients otherwise slow a CPU's correlations severalfold."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
