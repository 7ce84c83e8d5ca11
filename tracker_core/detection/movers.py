"""Whole tracks of all that moves in a clip, the surest first."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tracker_core.annotations.editing import merged, trimmed
from tracker_core.annotations.review import with_encounters
from tracker_core.annotations.rows import has_box, is_seen
from tracker_core.annotations.track import Track
from tracker_core.detection.evidence import Evidence
from tracker_core.detection.following import Candidate, follow, on_top
from tracker_core.detection.seeds import best_of_each_stretch, find_seeds
from tracker_core.errors import WakelineError
from tracker_core.geometry import Box, check_box, true_stretches
from tracker_core.media.clip import Clip
from tracker_core.progress import Progress
from tracker_core.tracking.lean import one_opencv_thread
from tracker_core.tracking.matching.matcher import Matcher
from tracker_core.tracking.results import State
from tracker_core.tracking.settings import MAX_TRACKS

FEWEST_FRAMES = 20
_SMALLEST_REGION, _SURROUNDINGS = 32, 400
_SAME = 0.5
"""The share of a track's sightings that makes it the same as another that lies on them."""


def find_movers(
    clip: Clip, matcher: Matcher, region: Box | None, progress: Progress, known: Sequence[Track] = ()
) -> list[Track]:
    """Numbered from 1. With a region, those that move in it at some time, followed beyond it too.

    What is the same as one of the `known` tracks is left out.
    """
    if len(clip) < FEWEST_FRAMES:
        raise WakelineError(
            f"{clip.path}: has {len(clip)} frames, and finding what moves needs {FEWEST_FRAMES}"
        )
    if region is not None:
        check_box(region, clip.width, clip.height)
    area = (region or Box(0, 0, clip.width, clip.height)).pixels_within(clip.width, clip.height)
    if min(area.w, area.h) < _SMALLEST_REGION:
        raise WakelineError(f"{clip.path}: the region needs {_SMALLEST_REGION} px a side inside the frame")
    total = 4 * len(clip)
    with one_opencv_thread():
        # The region may be all water, and the camera's motion shows only on ground.
        searched = Box.around(area.centre, area.w + _SURROUNDINGS, area.h + _SURROUNDINGS)
        seeds = find_seeds(
            clip, searched.pixels_within(clip.width, clip.height), lambda done, _: progress(done, total)
        )
        seeds = [seed for seed in seeds if seed.box.moved(-area.x, -area.y).overlaps_frame(area.w, area.h)]
        candidates = follow(
            clip, best_of_each_stretch(seeds), matcher, lambda done: progress(len(clip) + done, total)
        )
    evidence = Evidence(seeds)
    supported = filter(None, (evidence.supported_part(_track_of(each)) for each in candidates))
    known = [track for track in known if has_box(track.rows).any()]
    tracks = _without_doubles(
        known, sorted(filter(evidence.worth, supported), key=evidence.worth, reverse=True)
    )
    ranked = sorted(filter(evidence.worth, tracks), key=evidence.worth, reverse=True)
    numbered = {number: replace(track, id=number) for number, track in enumerate(ranked[:MAX_TRACKS], 1)}
    return list(with_encounters(numbered, {}).values())


def _track_of(candidate: Candidate) -> Track:
    """Nobody drew its first box, so that is no keyframe."""
    track = Track(0).with_run(candidate.backward.run()).with_run(candidate.forward.run())
    track.rows["state"][track.rows["state"] == State.MANUAL] = State.TRACKED
    return track


def _without_doubles(known: list[Track], tracks: list[Track]) -> list[Track]:
    """A track that runs onto a better one either continues it, or ends where they meet."""
    kept = list(known)
    bounds = np.array([np.concatenate(_bounds(track)) for track in known + tracks])
    for track in tracks:
        low, high = _bounds(track)
        near = ((bounds[: len(kept), :2] < high) & (bounds[: len(kept), 2:] > low)).all(axis=1)
        for position in np.flatnonzero(near).tolist():
            better = kept[position]
            _, mine, theirs = np.intersect1d(track.rows["frame"], better.rows["frame"], True, True)
            same = on_top(track.rows["box"][mine], better.rows["box"][theirs])
            if same.sum() >= max(_SAME * len(same), 3):
                kept[position] = merged(better, _beyond(track, better))
                bounds[position] = np.concatenate(_bounds(kept[position]))
                break
            if same.sum() > FEWEST_FRAMES / 2 and (same[0] or same[-1]):
                start, stop = max(true_stretches(~same), key=lambda ends: ends[1] - ends[0])
                first = track.rows["frame"][mine[start]] if same[0] else track.span.start
                last = track.rows["frame"][mine[stop - 1]] if same[-1] else track.span.stop
                track = trimmed(track, int(first), int(last))
        else:
            if is_seen(track.rows).any():
                bounds[len(kept)] = *low, *high
                kept.append(track)
    return kept[len(known) :]


def _beyond(track: Track, other: Track) -> Track:
    return track.with_rows(track.rows[~np.isin(track.rows["frame"], other.rows["frame"])])


def _bounds(track: Track) -> tuple[np.ndarray, np.ndarray]:
    boxes = track.rows["box"]
    return np.nanmin(boxes[:, :2], axis=0), np.nanmax(boxes[:, :2] + boxes[:, 2:], axis=0)
