"""Tracking a case through the public library, and scoring each of its tracks."""

from dataclasses import dataclass

import numpy as np

from benchmarks.accuracy import Attempt
from benchmarks.robustness.case import ListedCase, LoadedCase
from tracker_core import Settings, Target, track
from tracker_core.annotations.series import Series
from tracker_core.annotations.track import Track
from tracker_core.evaluation.measures import Curves
from tracker_core.geometry import true_stretches


@dataclass(frozen=True)
class TrackScore:
    """How one target was tracked. Counts are of frames, and a missing box is a wrong one."""

    case: str
    group: str
    target: str
    precision_5: float
    success_auc: float
    good: int
    good_flagged: int
    wrong: int
    wrong_flagged: int
    recoveries: list[bool]
    """For each cover, whether the target was tracked again by the third clear frame."""
    absent: int
    """On which the target is hidden or out of the picture."""
    absent_tracked: int
    wrong_stretches: list[tuple[int, int]]
    """The first and last frame of each, in the order of tracking."""


def score_case(listed: ListedCase, settings: Settings) -> list[TrackScore]:
    case = listed.load()
    runs = [[target] for target in case.targets] if case.alone else [case.targets]
    tracks = []
    with case.clip:
        for targets in runs:
            made = track(case.clip, targets, settings, device="cpu").tracks
            tracks += [made[number] for number in range(1, len(targets) + 1)]
    return [
        score_track(listed, case, name, target, result)
        for name, target, result in zip(case.truths, case.targets, tracks, strict=True)
    ]


def score_track(listed: ListedCase, case: LoadedCase, name: str, target: Target, result: Track) -> TrackScore:
    frames = np.array(target.span(case.clip))
    attempt = attempt_on(frames, name, case.truths[name], result)
    headlines = Curves.of([attempt.errors(scaled=True)]).headlines
    is_off = attempt.is_off
    is_flagged = attempt.is_flagged
    is_absent = attempt.truth.hidden
    if name in case.outside:
        is_absent = is_absent | case.outside[name][frames]
    scored = frames[attempt.truth.visible].tolist()
    return TrackScore(
        case=listed.name,
        group=listed.group,
        target=name,
        precision_5=headlines["precision_5"],
        success_auc=headlines["success_auc"],
        good=int((~is_off).sum()),
        good_flagged=int(is_flagged[~is_off].sum()),
        wrong=int(is_off.sum()),
        wrong_flagged=int(is_flagged[is_off].sum()),
        recoveries=attempt.recoveries(),
        absent=int(is_absent.sum()),
        absent_tracked=int(attempt.result.visible[is_absent].sum()),
        wrong_stretches=[(scored[start], scored[stop - 1]) for start, stop in true_stretches(is_off)],
    )


def attempt_on(frames: np.ndarray, name: str, truth: Series, result: Track) -> Attempt:
    """A track beside its truth on these frames. A frame without a row has no box and no flag."""
    series = Series.of_track(result, len(truth))
    doubtful = np.isin(frames, result.rows["frame"][result.doubtful])
    return Attempt(
        name,
        Series(series.boxes[frames], series.hidden[frames]),
        Series(truth.boxes[frames], truth.hidden[frames]),
        doubtful,
    )
