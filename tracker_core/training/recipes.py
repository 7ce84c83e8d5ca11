"""The named ways to train: those of the shipped weights, and each paper's own."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import torch

from tracker_core.errors import WakelineError
from tracker_core.networks.profiles import PROFILES, Profile
from tracker_core.training import losses
from tracker_core.training.following import Following
from tracker_core.training.pairing import Jitter, Pairing
from tracker_core.training.samples import Sampler

Schedule = Callable[[float], float]
"""The learning rate for a share of the run done."""


@dataclass(frozen=True)
class Recipe:
    name: str
    tracker: str
    profile: Profile
    sampler: Sampler
    loss: losses.Loss
    optimiser: Callable[[list[dict[str, Any]]], torch.optim.Optimizer]
    rate: Schedule
    batch: int
    steps: int
    """If `pairs_a_video` is set, only for rendered scenes, which have no number."""
    fresh: int
    """New samples a step. Below `batch`, samples are used more than once."""
    pool: int
    pairs_a_video: int | None = None
    """Over the whole run, where its length follows from the data."""
    greatest_norm: float = 3
    """Of the gradient."""
    norms_until: float = 0.85
    thaw_at: float | None = None
    """The share of the run after which an ImageNet backbone learns too."""
    augments: bool = True

    @property
    def caches_features(self) -> bool:
        return self.profile.backbone == "resnet50" and self.thaw_at is None


def _cosine(peak: float) -> Schedule:
    return lambda done: (
        peak * min(1, 0.05 + done / 0.03) * (0.005 + 0.995 * math.cos(math.pi * done / 2) ** 2)
    )


def _by_epochs(epochs: int, first: float, last: float, warming: int = 0, coldest: float = 0) -> Schedule:
    """A linear climb from `coldest` for some epochs, then a geometric fall from `first` to `last`."""

    def rate(done: float) -> float:
        epoch = min(int(done * epochs), epochs - 1)
        if epoch < warming:
            return coldest + (first - coldest) * epoch / warming
        return first * (last / first) ** ((epoch - warming) / (epochs - warming - 1))

    return rate


_MAS, _MCA = PROFILES["siammas"], PROFILES["siammca"]
_COMPACT = Recipe(
    "siammas-compact",
    "siammas",
    _MAS["compact"],
    Following(search_size=56, shift=5.6),
    losses.hard_negative_loss,
    partial(torch.optim.AdamW, weight_decay=0.02),
    _cosine(4e-3),
    batch=32,
    steps=24_000,
    fresh=4,
    pool=30_000,
)
_FROZEN_RESNET = replace(
    _COMPACT,
    name="siammas-quick",
    profile=_MAS["paper"],
    sampler=Following(search_size=159, shift=18, shots=6, samples_a_take=3),
    rate=_cosine(2e-3),
    batch=16,
    steps=1_000,
    fresh=5,
    pool=800,
    norms_until=0.6,
    augments=False,
)
_NARROW = replace(
    _COMPACT,
    name="siammca-quick",
    tracker="siammca",
    profile=_MCA["paper"],
    sampler=Following(search_size=191, shift=16, shots=6, samples_a_take=2),
    rate=_cosine(1e-3),
    batch=8,
    steps=2_000,
    fresh=4,
    pool=2_000,
)
_SIAMMAS_PAPER = Recipe(
    "siammas-paper",
    "siammas",
    _MAS["siamban"],
    Pairing(255, Jitter(4, 0.05), Jitter(64, 0.18, blurred_share=0.2), recolours=True, stranger_share=0.2),
    losses.siammas_loss,
    partial(torch.optim.SGD, momentum=0.9, weight_decay=1e-4),
    _by_epochs(20, 5e-3, 5e-5, warming=5, coldest=1e-3),
    batch=128,
    steps=20 * 1_000_000 // 128,
    fresh=128,
    pool=1_024,
    greatest_norm=10,
    norms_until=1,
    thaw_at=0.5,
    augments=False,
)
_SIAMMCA_PAPER = Recipe(
    "siammca-paper",
    "siammca",
    _MCA["paper"],
    Pairing(239, Jitter(4, 0.05), Jitter(4, 0.05)),
    losses.siammca_loss,
    partial(torch.optim.SGD, momentum=0.9, weight_decay=5e-4),
    _by_epochs(35, 1e-2, 1e-5),
    batch=32,
    steps=150_000,
    fresh=32,
    pool=1_024,
    pairs_a_video=35 * 10,
    greatest_norm=math.inf,
    norms_until=1,
    augments=False,
)
RECIPES = {
    recipe.name: recipe
    for recipe in (
        _COMPACT,
        replace(_COMPACT, name="siammca-compact", tracker="siammca"),
        _FROZEN_RESNET,
        _NARROW,
        _SIAMMAS_PAPER,
        _SIAMMCA_PAPER,
        replace(_SIAMMCA_PAPER, name="siammca-paper-wide", profile=_MCA["paper-wide"]),
    )
}


def named_recipe(name: str) -> Recipe:
    if name not in RECIPES:
        raise WakelineError(f"unknown recipe {name!r}: choose one of {', '.join(RECIPES)}")
    return RECIPES[name]


def shipped_recipe(tracker: str, *, compact: bool) -> Recipe:
    return RECIPES[f"{tracker}-{'compact' if compact else 'quick'}"]


def fine_tuning(tracker: str, profile: Profile) -> Recipe:
    """A short, gentle run of the shipped recipe, for weights that already track."""
    recipe = shipped_recipe(tracker, compact=profile.is_compact)
    return replace(
        recipe,
        name="fine-tune",
        profile=profile,
        rate=_cosine(recipe.rate(0.03) / 10),
        steps=800 if profile.is_compact else 200,
        norms_until=0,
    )
