"""Following seeds to the ends of their tracks, giving up early on those that lead nowhere."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from itertools import compress
from typing import TypeVar

import numpy as np

from tracker_core.detection.first_box import box_in_clutter, outline_of
from tracker_core.detection.seeds import Seed
from tracker_core.geometry import Box, Floats, Frame, centres
from tracker_core.ground.background import Background
from tracker_core.ground.frames import RegisteredFrame
from tracker_core.media.clip import Clip
from tracker_core.tracking.matching.matcher import Matcher
from tracker_core.tracking.results import State, Step
from tracker_core.tracking.runs import Recording
from tracker_core.tracking.team import Team, grounded

Item = TypeVar("Item")
_TRIAL_TRAVEL, _SHORTEST_TRIAL = 5.0, 10
"""A candidate is on trial for so many pixels and frames. It must go the way that its seed did."""
_LONGEST_GAP = 70
"""Frames without a sighting. After more, what is found is as likely to be another target."""
_ODD_LENGTH = 4
"""Pixels."""
_SAME_FOR = 50
"""Frames on top of an older candidate that show the two to be one, and not two that cross."""


@dataclass(eq=False)
class Candidate:
    seed: Seed
    box: Box
    forward: Recording
    backward: Recording
    is_real: bool = False
    """Whether it has passed its trial."""
    unseen: int = 0
    shadowing: int = 0
    outlines: list[tuple[Seed, Box]] = field(default_factory=list)
    """From each of its seeds that gave one."""


def follow(clip: Clip, seeds: list[Seed], matcher: Matcher, tick: Callable[[int], None]) -> list[Candidate]:
    """Forward from each seed that nothing covers yet, again for those whose first box proved odd,
    then backward from all that are real. `tick` counts to three times the clip's length."""
    pursuit, length = _Pursuit(matcher), len(clip)
    waiting = _by_frame((seed.frame, seed) for seed in seeds)

    def go(frames: range, act: Callable[[int, Frame], None], done: int) -> None:
        pursuit.team = Team(clip, matcher, len(seeds), len(seeds) * _SHORTEST_TRIAL, independent=True)
        with closing(pursuit.team), closing(grounded(clip, frames, matcher.method.settings)) as pictures:
            for frame, background in pictures:
                index, image = frame.number, frame.image
                pursuit.advance(frame, background, backward=frames.step < 0)
                if image is not None:
                    act(index, image)
                tick(done + (index if frames.step > 0 else length - index))

    go(range(min(waiting, default=length), length), lambda at, image: pursuit.sow(waiting[at], at, image), 0)
    again = _by_frame((pursuit.candidates[number].seed.frame, number) for number in pursuit.reconsider())
    real = _by_frame((each.seed.frame, n) for n, each in enumerate(pursuit.candidates) if each.is_real)
    forward, backward = range(min(again, default=length), length), range(max(real, default=-1), -1, -1)
    go(forward, lambda at, _: pursuit.start(again[at]), length)
    go(backward, lambda at, _: pursuit.start(real[at]), 2 * length)
    return [candidate for candidate in pursuit.candidates if candidate.is_real]


def on_top(boxes: Floats, others: Floats, share: float = 0.4) -> np.ndarray:
    """Whether the centre of either box of a pair lies within that share of the other's size."""
    reach = np.maximum(boxes[..., 2:], others[..., 2:]) * share + 0.5
    return np.asarray((np.abs(centres(boxes) - centres(others)) < reach).all(axis=-1))


class _Pursuit:
    team: Team
    _latest: tuple[RegisteredFrame, Background | None]

    def __init__(self, matcher: Matcher) -> None:
        self._method = matcher.method
        self.candidates: list[Candidate] = []
        self._taken: defaultdict[int, dict[int, Box]] = defaultdict(dict)
        """By frame and candidate, in the order in which they got there."""

    def advance(self, frame: RegisteredFrame, background: Background | None, *, backward: bool) -> None:
        self._latest = frame, background
        index, image = frame.number, frame.image
        for number, step in self.team.advance(frame, background).finish().steps.items():
            candidate = self.candidates[number]
            (candidate.backward if backward else candidate.forward).add(step)
            candidate.unseen = 0 if step.state is State.TRACKED else candidate.unseen + 1
            if step.box and step.state is State.TRACKED and not backward:
                is_shadow = any(self.candidates[n].is_real for n in self._covering(index, step.box))
                candidate.shadowing = candidate.shadowing + 1 if is_shadow else 0
            if step.box:
                self._taken[index][number] = step.box
            has_left = image is not None and not step.trace.estimate.overlaps_frame(*image.shape[1::-1])
            is_over = has_left or candidate.unseen > _LONGEST_GAP or candidate.shadowing > _SAME_FOR
            if is_over or not (candidate.is_real or _survives_trial(candidate, step)):
                self.team.end(number)

    def sow(self, seeds: list[Seed], index: int, image: Frame) -> None:
        first_new = len(self.candidates)
        for seed in sorted(seeds, key=lambda seed: -seed.strength * seed.box.extent):
            outline = outline_of(image, seed)
            if not (box := outline or box_in_clutter(seed)):
                continue
            if not (owners := self._covering(index, box)):
                owners, self._taken[index][len(self.candidates)] = [len(self.candidates)], box
                self.candidates.append(Candidate(seed, box, Recording(self._method), Recording(self._method)))
            if outline:
                self.candidates[owners[0]].outlines.append((seed, outline))
        self.start(range(first_new, len(self.candidates)))

    def reconsider(self) -> list[int]:
        """One outline may take in a wake or miss a stern; the middling one of many seldom does."""
        changed = set()
        for number, candidate in enumerate(self.candidates):
            if candidate.is_real and len(candidate.outlines) > 2:
                by_length = sorted(candidate.outlines, key=lambda pair: math.hypot(*pair[1][2:]))
                seed, box = by_length[(len(by_length) - 1) * 2 // 5]
                if abs(math.hypot(*box[2:]) - math.hypot(*candidate.box[2:])) > _ODD_LENGTH:
                    recordings = Recording(self._method), Recording(self._method)
                    self.candidates[number] = Candidate(seed, box, *recordings, is_real=True)
                    changed.add(number)
        for taken in self._taken.values():
            for number in changed & taken.keys():
                del taken[number]
        return sorted(changed)

    def start(self, numbers: Iterable[int]) -> None:
        """Forward; or backward, for one that has been forward."""
        boxes = {number: self.candidates[number].box for number in numbers}
        for number, step in self.team.start(boxes, *self._latest).steps.items():
            candidate = self.candidates[number]
            candidate.unseen = candidate.shadowing = 0
            (candidate.backward if len(candidate.forward.run().steps) else candidate.forward).add(step)

    def _covering(self, index: int, box: Box) -> list[int]:
        taken = self._taken[index]
        covers = on_top(np.array(list(taken.values())).reshape(-1, 4), np.array(box))
        return list(compress(taken, covers))


def _survives_trial(candidate: Candidate, step: Step) -> bool:
    seed, frames = candidate.seed, step.frame - candidate.seed.frame
    expected = np.multiply(seed.velocity, frames)
    if frames < _SHORTEST_TRIAL or math.hypot(*expected) < _TRIAL_TRAVEL:
        return candidate.unseen < _SHORTEST_TRIAL / 2
    gone = np.subtract(step.trace.estimate.centre, candidate.box.centre) - step.trace.offset
    candidate.is_real = (
        not candidate.unseen
        and not candidate.shadowing
        and math.dist(gone, expected) < 0.6 * math.hypot(*expected)
    )
    return candidate.is_real


def _by_frame(pairs: Iterable[tuple[int, Item]]) -> defaultdict[int, list[Item]]:
    grouped = defaultdict(list)
    for frame, item in pairs:
        grouped[frame].append(item)
    return grouped
