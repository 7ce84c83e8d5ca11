"""The real clips as worse footage would show them, with their truth changed to match."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial

import cv2
import numpy as np

from benchmarks.cases import Case, LazyFrames
from benchmarks.robustness.cache import cached_path, write_h264
from benchmarks.robustness.case import LoadedCase
from benchmarks.robustness.views import TURN_DEGREES, ZOOM, camera_maps, is_inside, mapped, warped
from tracker_core import Box, Target, open_clip
from tracker_core.annotations.series import Series
from tracker_core.geometry import Floats, Image, boxes_around, centres
from tracker_core.media.in_memory import MemoryClip
from tracker_core.training.renderer.paint import noise

_PERIOD = 100
"""Frames after which a fault of the footage comes again."""
_JUMP = 20
"""Pixels, along each axis."""
_HAZE_GREY = 215
_HAZE_CELL = 8
"""Pixels a side over which the haze is worked out once."""
_CRF = 38
_FEWEST_LABELS = 10


def with_enough_labels(case: Case) -> Case:
    """Without the targets that show on too few frames to be scored."""
    truths = {name: truth for name, truth in case.truths.items() if truth.visible.sum() >= _FEWEST_LABELS}
    return replace(case, truths=truths)


def _remade(case: Case, count: int, make: Callable[[int], Image], truths: dict[str, Series]) -> LoadedCase:
    clip = MemoryClip(case.clip.path.name, LazyFrames(count, cache(make)))
    return LoadedCase.of(with_enough_labels(Case(clip, truths)))


def _resampled(case: Case, frames: np.ndarray) -> LoadedCase:
    truths = {name: Series(truth.boxes[frames], truth.hidden[frames]) for name, truth in case.truths.items()}
    return _remade(case, len(frames), lambda index: case.clip.frame(int(frames[index])), truths)


def _thinned(case: Case, step: int) -> LoadedCase:
    return _resampled(case, np.arange(0, len(case.clip), step))


def _frozen(case: Case) -> LoadedCase:
    """In each period a frame is repeated ten times, and the eight after it are dropped."""
    showings = np.ones(_PERIOD, int)
    showings[50] = 11
    showings[51:59] = 0
    return _resampled(case, np.repeat(np.arange(len(case.clip)), np.resize(showings, len(case.clip))))


def _dropped(case: Case) -> LoadedCase:
    """Ten frames of each period are dropped."""
    return _resampled(case, np.flatnonzero(np.arange(len(case.clip)) % _PERIOD // 10 != 6))


def _backward(case: Case) -> LoadedCase:
    targets = [
        Target(Box(*truth.boxes[target.last].tolist()), target.last or 0, target.first)
        for target, truth in zip(case.targets, case.truths.values(), strict=True)
    ]
    return LoadedCase(case.clip, targets, case.truths)


def _viewed(case: Case, shifts: Floats, degrees: Floats, zooms: Floats) -> LoadedCase:
    """Through a moving camera. A box that is not wholly in its picture is not scored."""
    size = case.clip.width, case.clip.height
    centre = size[0] / 2, size[1] / 2
    maps = camera_maps(centre, shifts + centre, degrees, zooms)
    truths = {}
    for name, truth in case.truths.items():
        places = mapped(centres(truth.boxes)[:, None], maps)[:, 0]
        boxes = boxes_around(places, truth.boxes[:, 2:] * zooms[:, None])
        boxes[~is_inside(boxes, size)] = np.nan
        truths[name] = Series(boxes, truth.hidden)
    return _remade(case, len(maps), lambda frame: warped(case.clip.frame(frame), maps[frame], size), truths)


def _jumping(case: Case) -> LoadedCase:
    """The picture jumps along a diagonal in each period, and back half a period later."""
    frames = np.arange(len(case.clip))
    is_away = (frames + 10) % _PERIOD >= _PERIOD / 2
    diagonals = np.array([[1, 1], [-1, 1], [1, -1], [-1, -1]])[frames // _PERIOD % 4]
    shifts = np.where(is_away[:, None], _JUMP * diagonals, 0.0)
    return _viewed(case, shifts, np.zeros(len(frames)), np.ones(len(frames)))


def turning(case: Case) -> LoadedCase:
    """The view turns and zooms out steadily over the clip."""
    count = len(case.clip)
    return _viewed(
        case, np.zeros((count, 2)), np.linspace(0, TURN_DEGREES, count), np.linspace(1, ZOOM, count)
    )


def _hazy(case: Case) -> LoadedCase:
    """Uneven haze, of opacity 0.1 to 0.6, drifts across at a pixel a frame."""
    width, height = case.clip.width, case.clip.height
    count = len(case.clip)
    texture = noise(np.random.default_rng(0), (width + count) // _HAZE_CELL, height // _HAZE_CELL, 20, 3)
    opacity = cv2.resize((0.35 + 0.13 * texture).clip(0.1, 0.6), (width + count, height))
    haze = np.full((height, width, 3), _HAZE_GREY, np.uint8)

    def make(frame: int) -> Image:
        alpha = opacity[:, frame : frame + width]
        return cv2.blendLinear(case.clip.frame(frame), haze, 1 - alpha, alpha)

    return _remade(case, count, make, case.truths)


def _exposed(case: Case) -> LoadedCase:
    """The gain steps every 40 frames."""
    gains = 1.0, 1.35, 0.7, 1.15, 0.8

    def make(frame: int) -> Image:
        return cv2.convertScaleAbs(case.clip.frame(frame), alpha=gains[frame // 40 % len(gains)])

    return _remade(case, len(case.clip), make, case.truths)


def _compressed(case: Case) -> LoadedCase:
    path = cached_path(f"{case.clip.path.name}-crf{_CRF}.mp4")
    if not path.exists():
        # H.264 needs even sides.
        width, height = case.clip.width // 2 * 2, case.clip.height // 2 * 2
        images = (image[:height, :width] for image in case.clip.images)
        write_h264(path, images, (width, height), Fraction(25), _CRF)
    return LoadedCase(open_clip(path), case.targets, case.truths)


def _loosely_boxed(case: Case) -> LoadedCase:
    """Each edge of a first box lies 1 to 4 px too far out."""
    rng = np.random.default_rng(0)
    targets = []
    for target in case.targets:
        left, top, right, bottom = rng.uniform(1, 4, 4).tolist()
        x, y, w, h = target.box
        targets.append(replace(target, box=Box(x - left, y - top, w + left + right, h + top + bottom)))
    return LoadedCase(case.clip, targets, case.truths)


CONDITIONS: dict[str, Callable[[Case], LoadedCase]] = {
    "plain": LoadedCase.of,
    "every-third": partial(_thinned, step=3),
    "every-sixth": partial(_thinned, step=6),
    "backward": _backward,
    "frozen": _frozen,
    "dropped": _dropped,
    "jumps": _jumping,
    "turning": turning,
    "haze": _hazy,
    "exposure": _exposed,
    "compression": _compressed,
    "loose-boxes": _loosely_boxed,
}
