"""Whether measurements are free of the camera's motion: berthed ferries, and a turning, zooming view."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.robustness.case import LoadedCase
from benchmarks.robustness.conditions import turning
from benchmarks.robustness.scenes.catalogue import scenes
from benchmarks.robustness.scoring import attempt_on
from benchmarks.robustness.suites import real_clips
from benchmarks.robustness.views import mapped
from benchmarks.table import print_table
from tracker_core import Box, Settings, Survey, Target, track
from tracker_core.analysis.measurement import Measurement
from tracker_core.analysis.scale import bearings
from tracker_core.geometry import centres
from tracker_core.media.clip import Clip

_FERRIES = Box(660, 543, 25, 11), Box(704, 546, 30, 18), Box(788, 562, 42, 17)
"""On frame 0 of the ships clip."""
_TURNING_CLIPS = "ships", "port"
_TURNING_SCENES = 8
_SHORTEST_WAY = 20
"""Pixels between a track's ends, under which its course means little."""
_MOST_WRONG = 0.1
"""The share of wrong boxes above which a track's errors are the tracker's, and are not counted here."""


@dataclass(frozen=True)
class FerryScore:
    box: Box
    moving: float
    """The share of frames on which its measured speed is not zero."""
    distance: float
    """Pixels."""


@dataclass(frozen=True)
class MotionError:
    """Of a whole track's speed and course."""

    case: str
    group: str
    target: str
    was_followed: bool
    speed: float
    """As a share of the true speed."""
    course: float
    """Degrees."""


def score_ferries(settings: Settings) -> list[FerryScore]:
    clip = real_clips("satellite")["ships"].clip
    measured = _measure(clip, [Target(box) for box in _FERRIES], settings)
    return [
        FerryScore(box, float(np.mean(each.speeds != 0)), each.distance.value)
        for box, each in zip(_FERRIES, measured, strict=True)
    ]


def print_ferries(scores: list[FerryScore]) -> None:
    rows = [[str(each.box), f"{each.moving:.1%}", f"{each.distance:.1f} px"] for each in scores]
    rows.append(["all", f"{np.mean([each.moving for each in scores]):.1%}", ""])
    print_table(["Berthed ferry", "Frames on which it moves", "Distance"], rows)


def score_speed_and_course(settings: Settings) -> list[MotionError]:
    return [*_generated_errors(settings), *_real_errors(settings)]


def print_speed_and_course(errors: list[MotionError]) -> None:
    groups = defaultdict(list)
    for error in errors:
        groups[error.group].append(error)
    rows = []
    for group, own in groups.items():
        followed = [each for each in own if each.was_followed]
        row = [group, f"{len(followed)} of {len(own)}"]
        for values, form in (
            ([e.speed for e in followed], "{:.1%}"),
            ([e.course for e in followed], "{:.1f}°"),
        ):
            row += [form.format(np.percentile(values, rank)) if values else "–" for rank in (50, 90)]
        rows.append(row)
    headings = [
        "Tracks followed",
        "Speed: median error",
        "90th percentile",
        "Course: median",
        "90th percentile",
    ]
    print_table(["Turning, zooming view", *headings], rows)


def _generated_errors(settings: Settings) -> Iterator[MotionError]:
    """Against the true motion over the ground, in pixels of frame 0."""
    for listed in scenes(_TURNING_SCENES, kinds=["turning-view"]):
        case = listed.load()
        scene = case.scene
        assert scene is not None
        targets = [
            replace(target, last=int(np.flatnonzero(truth.visible)[-1]))
            for target, truth in zip(case.targets, case.truths.values(), strict=True)
        ]
        places = mapped(scene.places[scene.boxed, None], scene.cameras[:1])[:, 0]
        measured = _measure(case.clip, targets, settings)
        for name, target, own, each in zip(case.truths, targets, places, measured, strict=True):
            steps = np.diff(own[target.span(case.clip)], axis=0)
            if math.hypot(*steps.sum(axis=0)) >= _SHORTEST_WAY:
                speed = np.hypot(*steps.T).mean() * (case.clip.fps or 1)
                course = bearings(steps.sum(axis=0) * (1, -1))
                errors = _errors(each, float(speed), float(course))
                yield MotionError(listed.name, "generated", name, _was_followed(case, name, each), *errors)


def _real_errors(settings: Settings) -> Iterator[MotionError]:
    """Against what is measured for the same targets, over the same frames, in the clip as it was."""
    for clip_name in _TURNING_CLIPS:
        plain = real_clips("satellite")[clip_name]
        case = turning(plain)
        targets = [
            replace(target, box=Box(*plain.truths[name].boxes[target.first].tolist()))
            for name, target in zip(case.truths, case.targets, strict=True)
        ]
        references = _measure(plain.clip, targets, settings)
        measured = _measure(case.clip, case.targets, settings)
        for name, target, reference, each in zip(case.truths, targets, references, measured, strict=True):
            ends = centres(plain.truths[name].boxes[[target.first, target.last or 0]])
            if math.dist(*ends) >= _SHORTEST_WAY:
                followed = _was_followed(case, name, each)
                followed &= _was_followed(LoadedCase.of(plain), name, reference)
                errors = _errors(each, reference.speed.value, reference.course.value)
                yield MotionError(clip_name, clip_name, name, followed, *errors)


def _measure(clip: Clip, targets: list[Target], settings: Settings) -> list[Measurement]:
    project = track(clip, targets, settings, device="cpu")
    survey = Survey(project, clip)
    return [survey.of(project.tracks[number]) for number in range(1, len(targets) + 1)]


def _was_followed(case: LoadedCase, name: str, measured: Measurement) -> bool:
    attempt = attempt_on(np.arange(len(case.clip)), name, case.truths[name], measured.track)
    return bool(attempt.is_off.mean() <= _MOST_WRONG)


def _errors(measured: Measurement, speed: float, course: float) -> tuple[float, float]:
    """The errors of speed and course. A figure that is missing is as wrong as can be."""
    speed_error = abs(measured.speed.value / speed - 1) if speed else math.nan
    course_error = abs((measured.course.value - course + 180) % 360 - 180)
    return float(np.nan_to_num(speed_error, nan=1)), float(np.nan_to_num(course_error, nan=180))
