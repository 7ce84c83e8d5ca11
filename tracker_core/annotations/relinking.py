"""Putting a project on a clip, without losing what it knew of time and place."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tracker_core.annotations.project import ClipFacts, Project, Zone

_SAME_RATE_SHARE = 0.002
"""Enough for 29.97 and 30."""
_ROUNDING_SECONDS = 0.006
"""A spreadsheet may keep only hundredths."""


def attach(project: Project, clip: ClipFacts) -> list[str]:
    """Tie the project to a clip. Times that came from a file of boxes stay in force. Returns notes."""
    old = project.clip
    project.clip = clip
    if old.is_assumed:
        return adopt_times(project, dict(enumerate(old.times)))
    if not clip.times and len(old.times) == clip.frames:  # A folder of frames has none of its own.
        project.clip = replace(clip, times=old.times)
    return []


def adopt_times(project: Project, times: Mapping[int, float]) -> list[str]:
    """Take a file's seconds by frame as a capture rate, unless they are the clip's own. Returns notes."""
    clip = project.clip
    known = {frame: seconds for frame, seconds in times.items() if frame < clip.frames}
    if len(known) == 1:
        known.setdefault(0, 0.0)
    if project.fps or len(known) < 2:
        return []
    frames = np.array(sorted(known))
    seconds = np.array([known[frame] for frame in frames.tolist()])
    duration = seconds[-1] - seconds[0]
    if not 1e-9 < duration < math.inf:
        return ["its times do not rise, and are not kept"]
    # Times in even steps were made from a rate alone, and say nothing of the clip's gaps.
    steps = frames - frames[0]
    is_even = len(frames) > 2 and np.allclose(seconds - seconds[0], steps * duration / steps[-1], atol=1e-5)
    intervals = steps[-1] if is_even else np.ptp(clip.intervals()[frames])
    if clip.rate:
        own_duration = intervals / clip.rate if is_even else clip.times[frames[-1]] - clip.times[frames[0]]
        if math.isclose(duration, own_duration, rel_tol=_SAME_RATE_SHARE, abs_tol=_ROUNDING_SECONDS):
            return []
    project.fps = float(f"{intervals / duration:.5g}")
    return [f"its times give a capture rate of {project.fps:g} fps, which is kept"]


def moved(project: Project, dx: float, dy: float) -> Project:
    """With all that has a place in the picture moved by so many pixels: to or from an area's own clip."""
    if not (dx or dy):
        return replace(project)
    return replace(
        project,
        tracks={number: track.moved(dx, dy) for number, track in project.tracks.items()},
        control_points=tuple(each._replace(x=each.x + dx, y=each.y + dy) for each in project.control_points),
        zones=tuple(Zone(name, tuple((x + dx, y + dy) for x, y in points)) for name, points in project.zones),
        area=None,
        searched=frozenset(),
    )
