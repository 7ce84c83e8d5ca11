"""The benchmark's suites, as lists of cases."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from benchmarks.cases import Case
from benchmarks.covers import Timing, covered_cases
from benchmarks.data import data_folder, videos_in
from benchmarks.robustness.case import ListedCase, LoadedCase
from benchmarks.robustness.conditions import CONDITIONS, with_enough_labels
from benchmarks.robustness.scenes.catalogue import DEVELOPMENT_SCENES, QUICK_SCENES, SEALED_SCENES, scenes
from tracker_core import WakelineError
from tracker_core.media.in_memory import MemoryClip

_KINDS_UNDER_CONDITIONS = "sparse", "faint", "junction", "harbour", "aircraft"
_COVER_SEEDS = 3, 4
_TRAFFIC_COVERS = Timing(hidden=(3, 4, 6), leads=(7,), clear_ends=4)
"""Its cars move about 10 px a frame."""


@cache
def real_clips(folder: str) -> dict[str, Case]:
    """The labelled clips of a data folder, by name. Frames stay in memory once they are decoded."""
    videos = videos_in(data_folder(folder))
    return {video.name: with_enough_labels(Case.of(video, lazy=True)) for video in videos}


def _plain(folder: str, *, alone: bool = False) -> list[ListedCase]:
    return [
        ListedCase(name, name, partial(LoadedCase.of, case, alone=alone))
        for name, case in real_clips(folder).items()
    ]


def _conditions() -> list[ListedCase]:
    return [
        ListedCase(f"{condition}-{name}", condition, partial(apply, case))
        for condition, apply in CONDITIONS.items()
        for name, case in real_clips("satellite").items()
    ]


def _scene_conditions() -> list[ListedCase]:
    """The same conditions on generated scenes, where constants may be fitted to them."""
    return [
        ListedCase(f"{condition}-{scene.name}", condition, partial(_under, apply, scene))
        for condition, apply in CONDITIONS.items()
        for scene in scenes(1, _KINDS_UNDER_CONDITIONS)
    ]


def _under(apply: Callable[[Case], LoadedCase], scene: ListedCase) -> LoadedCase:
    case = scene.load()
    with case.clip as clip:
        images = list(clip.frames(range(len(clip))))
    return apply(Case(MemoryClip(scene.name, images), case.truths))


def _painted_covers() -> list[ListedCase]:
    sources = [(case, seed, Timing()) for case in real_clips("satellite").values() for seed in _COVER_SEEDS]
    sources += [(case, _COVER_SEEDS[0], _TRAFFIC_COVERS) for case in real_clips("traffic").values()]
    listed = []
    for source, seed, timing in sources:
        for case in covered_cases(source, seed, timing):
            name = case.clip.path.name
            group = f"{source.clip.path.name}, {name.split()[0]}"
            listed.append(ListedCase(name.replace(" ", "-"), group, partial(_painted, case)))
    return listed


def _painted(case: Case) -> LoadedCase:
    return LoadedCase.of(replace(case, clip=MemoryClip(case.clip.path.name, list(case.clip.images))))


SUITES: dict[str, Callable[[], list[ListedCase]]] = {
    "quick": partial(scenes, QUICK_SCENES),
    "scenes": partial(scenes, DEVELOPMENT_SCENES),
    "scene-conditions": _scene_conditions,
    "traffic": partial(_plain, "traffic"),
    "traffic-alone": partial(_plain, "traffic", alone=True),
    "satellite": partial(_plain, "satellite"),
    "aircraft": partial(_plain, "aircraft"),
    "conditions": _conditions,
    "covers": _painted_covers,
}


def cases(suite: str, *, sealed: bool = False) -> list[ListedCase]:
    """List a suite's cases. With `sealed`, `scenes` are those over the sealed ground, for final figures."""
    if suite not in SUITES:
        raise WakelineError(f"unknown suite {suite!r}: choose from {', '.join(SUITES)}")
    if not sealed:
        return SUITES[suite]()
    if suite != "scenes":
        raise WakelineError(f"only the suite 'scenes' has a sealed part, and {suite!r} has none")
    return scenes(SEALED_SCENES, sealed=True)
