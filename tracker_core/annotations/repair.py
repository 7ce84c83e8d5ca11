"""After a correction: tracking again as far as the neighbouring keyframes, from both ends."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from tracker_core.annotations.interpolation import rows_between
from tracker_core.annotations.rows import (
    NO_RUN,
    TO_CHECK,
    Flag,
    clear,
    has,
    has_box,
    is_pinned,
    is_seen,
)
from tracker_core.annotations.track import Track
from tracker_core.geometry import centres, true_stretches
from tracker_core.tracking.results import State
from tracker_core.tracking.runs import Run
from tracker_core.tracking.settings import Target

Stretch = tuple[Target, ...]
"""Forward and backward between two keyframes, or one way from a keyframe to the track's end."""

_AGREEMENT, _AGREEMENT_IN_EXTENTS = 2.5, 0.25
"""How near two runs' boxes are when they are on the same thing: pixels, or a share of a larger target."""
_RISK_A_WEAK_STEP, _RISK_A_STEP = 0.1, 0.001
_LONGEST_EMERGING, _CLEAR_SCORE = 40, 0.5
_SEAM = 3
"""Frames to check on each side of a place where the two runs do not meet."""


def plan(track: Track, corrections: Collection[int]) -> list[Stretch]:
    """Only what a tracker made is made again: imported and interpolated boxes stay."""
    rows = track.rows[~has(track.rows, Flag.OUTSIDE)]
    keys = rows["frame"][(rows["state"] == State.MANUAL) & is_seen(rows)].tolist()
    made = rows["frame"][(rows["run"] != NO_RUN) & ~is_pinned(rows)]
    if not keys or not len(made):
        return []
    stretches = []
    for first, last in pairwise([int(rows["frame"][0]), *keys, int(rows["frame"][-1])]):
        ends = [(a, b) for a, b in ((first, last), (last, first)) if a in keys]
        if any(a in corrections for a, _ in ends) and ((made >= first) & (made <= last)).any():
            stretches.append(tuple(Target(box, a, b) for a, b in ends if (box := track.box_at(a))))
    return stretches


def repaired(track: Track, runs: Sequence[Run]) -> Track:
    """With the runs of one stretch."""
    numbered = dict(enumerate(runs, max(track.runs, default=0) + 1))
    found = [np.sort(track.rows_from(run, number), order="frame") for number, run in numbered.items()]
    found = [_still_passed(rows, track) for rows in found]
    if len(found) == 1:
        found = _with_the_old_run(track, found[0], is_forward=_is_forward(runs[0]))
    new, old = _on_the_same_frames(found[0] if len(found) == 1 else _fused(*found), track)
    made = (old["run"] != NO_RUN) & ~is_pinned(old)
    return track.with_tracked_rows(new[made], numbered)


def _on_the_same_frames(rows: np.ndarray, track: Track) -> tuple[np.ndarray, np.ndarray]:
    _, places, old_places = np.intersect1d(rows["frame"], track.rows["frame"], return_indices=True)
    return rows[places], track.rows[old_places]


def _still_passed(rows: np.ndarray, track: Track) -> np.ndarray:
    """What a person has passed need not be checked again if it has not moved."""
    new, old = _on_the_same_frames(rows, track)
    passed = ~has(old, TO_CHECK) & _agree(new, old) & (new["state"] == old["state"])
    clear(rows, TO_CHECK, np.isin(rows["frame"], new["frame"][passed]))
    return rows


def _with_the_old_run(track: Track, new: np.ndarray, *, is_forward: bool) -> list[np.ndarray]:
    """A stretch with one keyframe still has two ends if its boxes came from the other, as a proposal's
    may."""
    first, last = new["frame"][[0, -1]].tolist()
    old, run = track.between(first, last), track.run_at(first + 1 if is_forward else last - 1)
    if run is None or _is_forward(run) == is_forward or len(old) != len(new):
        return [new]
    # Unless they meet, or one cover stops both, the correction shows the old run to be on another target.
    is_stopped = not is_seen(new)[-1 if is_forward else 0] and (~is_seen(new) & ~is_seen(old)).any()
    if not (is_stopped or (_agree(new, old) & is_seen(new)).any()):
        return [new]
    return [new, old] if is_forward else [old, new]


def _is_forward(run: Run) -> bool:
    return bool(run.steps["frame"][-1] > run.steps["frame"][0])


def _fused(forward: np.ndarray, backward: np.ndarray) -> np.ndarray:
    """Each is right as it sets out, so the result is the first up to some frame and the second after it."""
    both = is_seen(forward) & is_seen(backward) & _agree(forward, backward)
    seam = _seam(forward, backward, both)
    rows = np.concatenate([forward[:seam], backward[seam:]])
    share = np.linspace(0, 1, len(rows))[both, None]
    rows["box"][both] = (1 - share) * forward["box"][both] + share * backward["box"][both]
    # Two runs that came from opposite ends and agree are on the right target.
    clear(rows, Flag.DOUBTFUL, both)
    if not both[seam - 1 : seam + 1].any():
        rows["flags"][max(seam - _SEAM, 0) : seam + _SEAM] |= Flag.DOUBTFUL.value
    for start, stop in true_stretches(~is_seen(rows)):
        # A long gap of one run's is `lost`, and stays so: the target may have been outside the frame.
        if 0 < start < stop < len(rows) and (start <= seam <= stop or has_box(rows[start:stop]).all()):
            start, stop = start - _half_hidden(rows[:start][::-1]), stop + _half_hidden(rows[stop:])
            gap = rows[start:stop]
            line = rows_between(rows[[start - 1, stop]], gap["frame"])
            gap["flags"] |= Flag.DOUBTFUL.value
            gap["box"], gap["rotated"], gap["state"] = line["box"], line["rotated"], State.PREDICTED
    return rows


def _half_hidden(rows: np.ndarray) -> int:
    """How many rows from a gap the target is clear of its cover. Until then a box clings to what shows."""
    near = rows[:_LONGEST_EMERGING]
    is_clear = (_distances(near, near[:1]) > near["box"][0, 2:].max() / 2) & is_seen(near)
    return int((is_clear & (near["score"] > _CLEAR_SCORE)).argmax())


def _seam(forward: np.ndarray, backward: np.ndarray, both: np.ndarray) -> int:
    """The first row to take from the backward run: where they agree if they do, and at the least risk."""

    def risks(rows: np.ndarray) -> np.ndarray:
        steps = _RISK_A_STEP + _RISK_A_WEAK_STEP * (has(rows, Flag.DOUBTFUL) + 1.0 * ~is_seen(rows))
        return np.cumsum(1 - np.exp(-np.cumsum(steps)) + ~is_seen(rows))

    costs = risks(forward)[:-1] + risks(backward[::-1])[::-1][1:]
    if both[1:].any():
        return int(np.where(both[1:], costs, np.inf).argmin()) + 1
    apart = np.nan_to_num(_distances(forward, backward), nan=np.inf).clip(max=30)
    return int((costs + 2 * apart[1:]).argmin()) + 1


def _distances(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.linalg.norm(centres(one["box"]) - centres(other["box"]), axis=1)


def _agree(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    reach = np.fmax(_AGREEMENT, _AGREEMENT_IN_EXTENTS * np.sqrt(one["box"][:, 2:].prod(axis=1)))
    return (_distances(one, other) < reach) | ~(has_box(one) | has_box(other))
