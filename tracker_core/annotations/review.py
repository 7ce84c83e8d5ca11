"""What a person should check, worst first."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import chain
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tracker_core.annotations.rows import NO_RUN, Flag, has, has_box, is_pinned, is_seen
from tracker_core.annotations.track import Track
from tracker_core.geometry import centres, true_stretches

_NEVER_FOUND, _CROWDED, _UNSEEN = 100.0, 20.0, 5.0
"""What a stretch's kind adds to its severity, beside a point for each frame without a sighting."""
_APART = 25
"""Frames. Stretches nearer to each other are checked as one."""
_PARTING = 8
"""Frames after an encounter that are flagged with it: only once they have parted can two targets be told
apart."""
_ON_ONE_TARGET = 80
"""Frames. So long an encounter is flagged again whenever its track is tracked: it is no crossing."""
_OVERLAP = 0.5
"""Two boxes are on top of each other when their centres are within this share of their mean size."""
_BLOCK, _BLOCK_SPACING = 32, 2.0**17


class Doubt(NamedTuple):
    """They sort worst first."""

    mildness: float
    track: int
    first: int
    last: int
    frame: int
    """Where it is easiest to judge: after a gap, once the tracker has settled on something."""
    reason: str


_known: WeakKeyDictionary[Track, list[Doubt]] = WeakKeyDictionary()


def doubts_of(track: Track) -> list[Doubt]:
    if track not in _known:
        stretches = [] if track.reviewed else _joined(true_stretches(track.doubtful))
        _known[track] = [_doubt(track, start, stop) for start, stop in stretches]
    return _known[track]


def review_queue(tracks: Iterable[Track]) -> list[Doubt]:
    return sorted(chain.from_iterable(map(doubts_of, tracks)))


def _joined(stretches: list[tuple[int, int]]) -> list[tuple[int, int]]:
    joined = stretches[:1]
    for start, stop in stretches[1:]:
        joined += [(joined.pop()[0] if start - joined[-1][1] <= _APART else start, stop)]
    return joined


def _doubt(track: Track, start: int, stop: int) -> Doubt:
    rows = track.rows[start:stop]
    frames, seen = rows["frame"].tolist(), is_seen(rows)
    unseen = len(rows) - int(np.count_nonzero(seen))
    severity, frame = unseen + float((1 - rows["score"][seen]).sum()), frames[-1]
    if not seen[-1] and stop == len(track.rows):
        since = true_stretches(~seen)[-1][0]
        severity, frame, reason = severity + _NEVER_FOUND, frames[since], "lost, and not found again"
    elif not seen[0] and start == 0:
        until = int(seen.argmax()) - 1
        severity, frame, reason = severity + _NEVER_FOUND, frames[until], "not seen before this"
    elif has(rows, Flag.CROWDED).any():
        severity, reason = severity + _CROWDED, "on top of another track"
    elif unseen:
        severity, reason = severity + _UNSEEN, f"not seen for {unseen} frame{'s' * (unseen > 1)}"
    else:
        reason = "may be on something else"
    return Doubt(-severity, track.id, frames[0], frames[-1], frame, reason)


def with_encounters(changed: Mapping[int, Track], before: Mapping[int, Track]) -> dict[int, Track]:
    """The changed tracks, with their new runs' boxes flagged where another track's lie on top of them."""
    tracks = [track for track in {**before, **changed}.values() if not track.proposed or track.id in changed]
    result = dict(changed)
    for track, other in _neighbours(tracks, changed.keys()):
        rows = result[track.id].rows.copy()
        _, mine, theirs = np.intersect1d(rows["frame"], other.rows["frame"], True, return_indices=True)
        own, others = rows[mine], other.rows[theirs]
        reach = _OVERLAP * (own["box"][:, 2:] + others["box"][:, 2:]) / 2 + 1
        near = (np.abs(centres(own["box"]) - centres(others["box"])) < reach).all(axis=1)
        old_runs = [NO_RUN, *(before[track.id].runs if track.id in before else ())]
        if near.any():
            near = np.convolve(near, np.ones(1 + _PARTING))[: len(near)] > 0
        is_news = ~np.isin(own["run"], old_runs)
        for start, stop in true_stretches(near):
            is_news[start:stop] |= stop - start > _ON_ONE_TARGET
        near &= ~is_pinned(own) & is_news
        if near.any():
            rows["flags"][mine[near]] |= Flag.CROWDED.value
            result[track.id] = replace(result[track.id], rows=rows)
    return result


def _neighbours(tracks: list[Track], wanted: Collection[int]) -> list[tuple[Track, Track]]:
    """Pairs whose boxes come near within a block of frames. Blocks lie side by side in one spatial index."""
    if len(tracks) < 2:
        return []
    import shapely

    bounds, owners = [np.empty((0, 4))], []
    for position, track in enumerate(tracks):
        boxed = has_box(track.rows)
        boxes = track.rows["box"][boxed]
        blocks, starts = np.unique(track.rows["frame"][boxed] // _BLOCK, return_index=True)
        if len(blocks):
            low, high = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
            own = np.hstack([np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts)])
            bounds.append(own + np.outer(blocks * _BLOCK_SPACING, [1, 0, 1, 0]))
            owners += [position] * len(blocks)
    areas, owner = shapely.box(*np.concatenate(bounds).T), np.array(owners, int)
    asking = np.flatnonzero(np.isin(owner, [n for n, track in enumerate(tracks) if track.id in wanted]))
    asked, found = shapely.STRtree(areas).query(areas[asking])
    pairs = set(zip(owner[asking[asked]].tolist(), owner[found].tolist(), strict=True))
    return [(tracks[one], tracks[other]) for one, other in sorted(pairs) if one != other]
