"""The papers' ablations, and those of our background cue and search."""

from dataclasses import replace
from typing import Any

from tracker_core.networks.weights import read_weights
from tracker_core.tracking.loading import weights_file
from tracker_core.tracking.settings import Contender

_SEARCH_PARTS = "ground_difference", "hypotheses", "rivals"
"""Exclusion is not among them, since an evaluation tracks each target on its own."""


def with_ablations(whole: Contender) -> list[Contender]:
    """The tracker, then without each of its parts in turn, then without all of its paper's."""
    profile = read_weights(weights_file(whole.settings)).profile
    papers_parts = {
        "siammas": ["multi_scale", "kalman", "partition_search"],
        "siammca": [] if profile.plain else ["channel_attention", "level_fusion"],
    }[whole.settings.tracker]
    removals = {
        part.replace("_", "-"): [part] for part in papers_parts + ["background_cue"] * profile.is_compact
    }
    removals |= {part.replace("_", "-"): [part] for part in _SEARCH_PARTS}
    if papers_parts:
        removals["paper-parts"] = papers_parts
    contenders = [whole]
    for name, parts in removals.items():
        switches: dict[str, Any] = dict.fromkeys(parts, False)
        contenders.append(Contender(f"{whole.name}-no-{name}", replace(whole.settings, **switches)))
    return contenders
