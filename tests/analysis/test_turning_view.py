"""Measurements are over the ground, however the view turns and zooms."""

import cv2
import numpy as np
import pytest

from tests.clips import project_with_path
from tracker_core import Survey
from tracker_core.ground.affine import for_opencv, map_points
from tracker_core.media.in_memory import MemoryClip

FRAMES, SIDE = 100, 320


def camera(frame):
    """It ends turned by 10°, zoomed out by a tenth, and shifted."""
    share = frame / (FRAMES - 1)
    matrix = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), 10 * share, 1 - 0.1 * share)
    matrix[:, 2] += 12 * share, -7 * share
    return np.vstack([matrix, (0, 0, 1)])


@pytest.fixture(scope="module")
def clip():
    noise = np.random.default_rng(3).normal(0, 1, (SIDE, SIDE)).astype(np.float32)
    ground = cv2.normalize(cv2.GaussianBlur(noise, (0, 0), 1.5), None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    ground = cv2.cvtColor(ground, cv2.COLOR_GRAY2BGR)
    views = [cv2.warpAffine(ground, for_opencv(camera(frame)), (SIDE, SIDE)) for frame in range(FRAMES)]
    return MemoryClip("turning", views)


def survey_of(clip, start, velocity):
    centres = [map_points(camera(n), np.add(start, np.multiply(velocity, n))) for n in range(FRAMES)]
    return Survey(project_with_path(clip, centres, fps=10, gsd=2), clip)


def test_speed_and_course_are_those_on_the_ground(clip):
    (found,) = survey_of(clip, (90, 220), (0.6, -0.8)).all()
    assert found.speed.value == pytest.approx(20, rel=0.02)
    assert found.course.value == pytest.approx(36.87, abs=1)
    assert found.places[-1] == pytest.approx((90 + 0.6 * 99, 220 - 0.8 * 99), abs=1)


def test_what_stands_far_from_the_middle_is_stationary_and_keeps_its_place(clip):
    survey = survey_of(clip, (250, 70), (0, 0))
    assert not survey.all()[0].speeds.any()
    landmark = np.array([60.0, 240.0])
    assert map_points(survey.cameras[77], landmark) == pytest.approx(
        map_points(camera(77), landmark), abs=0.7
    )
