"""A clip's frames in order, each with its camera map and its time."""

from collections.abc import Generator, Iterable
from contextlib import closing
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from tracker_core.geometry import Floats, Frame
from tracker_core.ground.affine import IDENTITY, Affine, between
from tracker_core.ground.camera import CameraEstimator
from tracker_core.ground.parameters import GROUND
from tracker_core.media.clip import Clip
from tracker_core.media.read_ahead import read_ahead
from tracker_core.media.timing import intervals_of_times

_STRIP_PIXELS = 2**13


class RegisteredFrame(NamedTuple):
    number: int
    image: Frame | None
    """None if it is damaged."""
    camera: Affine = IDENTITY
    """From the pixels of the first frame that was asked for to this one's."""
    step: Affine = IDENTITY
    """From the pixels of the frame before to this one's."""
    elapsed: float = 1.0
    """Capture intervals since the frame before, by the clip's timestamps or file names."""
    is_repeat: bool = False
    """Whether it shows the same picture as the frame before."""
    is_measured: bool = True
    """False if no ground shows, so that its map only continues the camera's drift."""
    has_jumped: bool = False


def registered(
    clip: Clip, frames: range, *, camera_motion: bool = True
) -> Generator[RegisteredFrame, None, None]:
    """Decode and register frames. They may run backward, or skip some. No frame depends on a later one."""
    with closing(read_ahead(clip, frames)) as images:
        yield from register(zip(frames, images, _elapsed(clip, frames), strict=True), camera_motion)


def register(
    frames: Iterable[tuple[int, Frame | None, float]], camera_motion: bool = True
) -> Generator[RegisteredFrame, None, None]:
    """The same for frames that are at hand: the number of each, its picture, and the time since the last."""
    estimator: CameraEstimator | None = None
    shown: Frame | None = None
    camera = IDENTITY
    for number, image, elapsed in frames:
        frame = RegisteredFrame(number, image, camera, IDENTITY, elapsed)
        if image is None:
            yield frame._replace(is_measured=False)
            continue
        if shown is not None and _is_same_picture(shown, image):
            yield frame._replace(is_repeat=True)
            continue
        shown = image
        if estimator:
            estimator.advance(image)
            frame = frame._replace(
                camera=estimator.camera,
                step=between(camera, estimator.camera),
                is_measured=estimator.is_measured,
                has_jumped=estimator.has_jumped,
            )
            camera = estimator.camera
        elif camera_motion:
            estimator = CameraEstimator(image)
        yield frame


def _elapsed(clip: Clip, frames: range) -> list[float]:
    intervals: Floats = clip.intervals if len(clip.intervals) else intervals_of_times(clip.times)
    times = intervals[frames] if len(intervals) == len(clip) else np.array(frames, float)
    return np.abs(np.diff(times, prepend=times[:1])).tolist()


def _is_same_picture(first: Frame, second: Frame) -> bool:
    """Compare strip by strip, coarse to fine, so that frames which differ anywhere cost little."""
    height, width = first.shape[:2]
    rows = max(_STRIP_PIXELS // width, 1)
    for number in _coarse_to_fine(-(-height // rows)):
        strip = slice(number * rows, (number + 1) * rows), slice(None)
        if cv2.norm(first[strip], second[strip], cv2.NORM_INF) > GROUND.repeat_tolerance:
            return False
    return True


@cache
def _coarse_to_fine(count: int) -> list[int]:
    """The numbers below `count`, by the largest power of two that divides each: 4, 2, 6, 1, 3, 5, 7, 0."""
    return sorted(range(count), key=lambda number: number & -number, reverse=True)
