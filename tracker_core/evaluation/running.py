"""Running a tracker under a protocol. It is given its first boxes, and nothing else of the truth."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from tracker_core.annotations.series import Series
from tracker_core.datasets.reference import Reference
from tracker_core.evaluation.protocols import Start, starts
from tracker_core.evaluation.scores import SequenceScore
from tracker_core.evaluation.vot import RESTART_AFTER, Resets, region_overlaps
from tracker_core.formats.box_lines import Code
from tracker_core.media.clip import Clip
from tracker_core.tracking.engine import Engine
from tracker_core.tracking.matching.matcher import Matcher
from tracker_core.tracking.runs import Recording
from tracker_core.tracking.settings import Target

_TARGETS_AT_ONCE = 500

Tick = Callable[[int], None]
"""Told of each frame's number of steps. It may raise, to cancel."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """A tracker's runs on one reference. Each result has a row for every row of the truth."""

    reference: Reference
    results: list[tuple[Start, Series]]
    size: tuple[int, int]
    steps: int
    seconds: float
    """Its share of the time, decoding included."""
    codes: np.ndarray | None = None

    def score(self, rules: str) -> SequenceScore | None:
        """None if there is no label but the first."""
        reference, truth = self.reference, self.reference.truth
        if truth.visible.sum() < 2:
            return None
        if self.codes is not None:
            resets = Resets.of(self.results[0][1], self.codes, truth, self.size)
            return SequenceScore(reference.name, reference.attributes, resets=resets)
        runs = [
            (result.part(start.row, len(truth)), truth.part(start.row, len(truth)))
            for start, result in self.results
        ]
        return SequenceScore.of_runs(reference.name, reference.attributes, runs, rules)


def run_protocol(
    matcher: Matcher, clip: Clip, references: Sequence[Reference], protocol: str, tick: Tick
) -> list[Outcome]:
    """The references are all on the clip. One that never shows its target has no outcome."""
    planned = [
        (each, own) for each in references if (own := starts(protocol, each.truth, clip.width, clip.height))
    ]
    if protocol == "vot":
        return [_with_resets(matcher, clip, reference, own[0], tick) for reference, own in planned]
    began = time.perf_counter()
    targets = [_target(reference, start) for reference, own in planned for start in own]
    recordings = [Recording(matcher.method) for _ in targets]
    for first in range(0, len(targets), _TARGETS_AT_ONCE):
        with closing(
            Engine(clip, targets[first : first + _TARGETS_AT_ONCE], matcher, independent=True).run()
        ) as frames:
            for frame in frames:
                for position, step in frame.steps.items():
                    recordings[first + position].add(step)
                tick(len(frame.steps))
    tables = [recording.run().steps for recording in recordings]
    seconds_a_step, remaining = (time.perf_counter() - began) / max(sum(map(len, tables)), 1), iter(tables)
    outcomes = []
    for reference, own in planned:
        rows = [next(remaining) for _ in own]
        results = [
            (start, Series.of_rows(table, _span(reference))) for start, table in zip(own, rows, strict=True)
        ]
        steps = sum(map(len, rows))
        outcomes.append(Outcome(reference, results, (clip.width, clip.height), steps, steps * seconds_a_step))
    return outcomes


def planned_steps(references: Sequence[Reference], protocol: str, width: int, height: int) -> int:
    targets = (
        _target(each, start) for each in references for start in starts(protocol, each.truth, width, height)
    )
    return sum((target.last or 0) - target.first + 1 for target in targets)


def _with_resets(matcher: Matcher, clip: Clip, reference: Reference, first: Start, tick: Tick) -> Outcome:
    """The truth only decides when a run is ended, and where the next one starts."""
    began, truth, size = time.perf_counter(), reference.truth, (clip.width, clip.height)
    result, codes, steps = Series.blank(len(truth)), np.full(len(truth), Code.SKIPPED), 0
    start: Start | None = first
    visible = truth.visible
    while start is not None:
        with closing(Engine(clip, [_target(reference, start)], matcher).run()) as frames:
            for frame in frames:
                row, steps = frame.index - reference.first, steps + 1
                tick(1)
                result.boxes[row] = frame.steps[0].box or np.nan
                codes[row] = Code.STARTED if row == start.row else Code.NONE
                pair = result.part(row, row + 1), truth.part(row, row + 1)
                if row > start.row and visible[row] and region_overlaps(*pair, size)[0] == 0:
                    codes[row] = Code.FAILED
                    break
        again = row + RESTART_AFTER
        later = starts("ope", truth.part(again, len(truth)), *size) if codes[row] == Code.FAILED else []
        start = later[0]._replace(row=again + later[0].row) if later else None
    return Outcome(reference, [(first, result)], size, steps, time.perf_counter() - began, codes)


def _span(reference: Reference) -> range:
    return range(reference.first, reference.first + len(reference.truth))


def _target(reference: Reference, start: Start) -> Target:
    """To the last labelled frame; or to the end, for a test split that labels only the first."""
    truth = reference.truth
    labelled = np.flatnonzero(truth.visible | truth.hidden)
    last = int(labelled[-1]) if len(labelled) > 1 else len(truth) - 1
    return Target(start.box, reference.first + start.row, reference.first + last)
