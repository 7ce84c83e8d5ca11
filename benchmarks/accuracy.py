"""How often each tracker is right, with default settings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.cases import Case
from benchmarks.contestants import run
from benchmarks.table import print_table
from tracker_core import Target
from tracker_core.annotations.rows import TO_CHECK, Flag
from tracker_core.annotations.series import Series
from tracker_core.evaluation.measures import Curves, Errors, scored_errors
from tracker_core.evaluation.protocols import starts
from tracker_core.geometry import true_stretches

_LARGE = 50
"""Pixels. Where the threshold is scaled, it grows with the longer side of a target larger than this."""
_RIGHT = 5
"""Pixels. A box whose centre is further off is wrong."""
_SHORTEST_COVER = 2
"""Frames. A single hidden frame is more often a slip in the labels."""


class Attempt(NamedTuple):
    """One run on one target, from its start on."""

    name: str
    result: Series
    truth: Series
    doubtful: np.ndarray

    def errors(self, *, scaled: bool = False) -> Errors:
        errors = scored_errors(self.result, self.truth)
        sides = self.truth.boxes[self.truth.visible, 2:].max(axis=1)
        return errors._replace(distance=errors.distance / (sides / _LARGE).clip(1)) if scaled else errors

    @property
    def is_off(self) -> np.ndarray:
        """For each visible frame, whether its box is wrong or missing."""
        return self.errors(scaled=True).distance > _RIGHT

    @property
    def is_flagged(self) -> np.ndarray:
        """For each visible frame, whether it is flagged as doubtful."""
        return self.doubtful[self.truth.visible]

    def recoveries(self) -> list[bool]:
        """For each cover, whether the target is tracked, in the right place, on the third clear frame."""
        clear = np.flatnonzero(self.truth.visible)
        is_tracked = self.result.visible[clear] & ~self.is_off
        thirds = [
            np.searchsorted(clear, stop) + 2
            for start, stop in true_stretches(~self.truth.visible)
            if self.truth.hidden[start:stop].sum() >= _SHORTEST_COVER
        ]
        return [bool(is_tracked[third]) for third in thirds if third < len(clear)]


def attempts(tracker: str, cases: Iterable[Case], protocol: str = "ope") -> Iterator[Attempt]:
    # The several starts on one target run together, and lie on top of each other only for that.
    reasons = TO_CHECK if protocol == "ope" else TO_CHECK & ~Flag.CROWDED
    for case in cases:
        plans = [
            (name, truth, Target(start.box, start.row, whole.last))
            for (name, truth), whole in zip(case.truths.items(), case.targets, strict=True)
            for start in starts(
                protocol, truth.part(0, (whole.last or 0) + 1), case.clip.width, case.clip.height
            )
        ]
        results = run(tracker, case.clip, [target for *_, target in plans])
        for (name, truth, target), result, flags in zip(plans, results.series, results.flags, strict=True):
            span = target.first, (target.last or 0) + 1
            doubtful = flags[slice(*span)] & reasons.value != 0
            yield Attempt(name, result.part(*span), truth.part(*span), doubtful)


def group_scores(made: Iterable[Attempt], *, scaled: bool = False) -> dict[str, dict[str, float]]:
    """A target's runs are pooled, and targets weigh equally. The ships count among the model-labelled too."""
    runs, groups = defaultdict(list), defaultdict(list)
    for attempt in made:
        runs[attempt.name].append(attempt.errors(scaled=scaled))
    for name, errors in runs.items():
        group = name.split()[0]
        for each in {group, "all", "model" if "-model-" in name else group}:
            groups[each].append(Curves.of(errors))
    return {
        group: Curves.mean(curves).headlines | {"tracks": len(curves)} for group, curves in groups.items()
    }


def print_accuracy(
    title: str, by_row: dict[str, list[Attempt]], groups: Sequence[str], *, scaled: bool = False
) -> None:
    scores = {row: group_scores(made, scaled=scaled) for row, made in by_row.items()}
    counts = next(iter(scores.values()))
    print_table(
        [f"{title}: P@5 / AUC", *(f"{group} ({counts[group]['tracks']:.0f})" for group in groups)],
        [
            [row, *(f"{own[g]['precision_5']:.3f} / {own[g]['success_auc']:.3f}" for g in groups)]
            for row, own in scores.items()
        ],
    )


def print_recovery(by_tracker: dict[str, list[Attempt]]) -> None:
    rows = []
    for tracker, made in by_tracker.items():
        recovered = [each for attempt in made for each in attempt.recoveries()]
        hidden = np.concatenate([~attempt.result.visible[attempt.truth.hidden] for attempt in made])
        rows.append(
            [
                tracker,
                f"{sum(recovered)} of {len(recovered)} ({np.mean(recovered):.1%})",
                f"{np.mean(hidden):.1%}",
            ]
        )
    print_table(
        ["Covers", "Tracked again by the third clear frame", "Hidden frames not called tracked"], rows
    )


def print_doubts(by_row: dict[str, list[Attempt]]) -> None:
    rows = []
    for row, made in by_row.items():
        is_off = np.concatenate([attempt.is_off for attempt in made])
        flagged = np.concatenate([attempt.is_flagged for attempt in made])
        caught = f"{flagged[is_off].mean():.1%} of {is_off.sum():,}" if is_off.any() else "none is off"
        rows.append([row, caught, f"{flagged[~is_off].mean():.1%} of {(~is_off).sum():,}"])
    print_table(["Flagged as doubtful", "Of the boxes that are off", "Of the good ones"], rows)
