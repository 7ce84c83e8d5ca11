"""Under each condition, the truth still lies on the target."""

import cv2
import numpy as np
import pytest

from benchmarks.cases import Case
from benchmarks.robustness.conditions import CONDITIONS
from tracker_core.annotations.series import Series
from tracker_core.geometry import boxes_around, centres
from tracker_core.media.in_memory import MemoryClip

FRAMES = 100


@pytest.fixture(scope="module")
def spot():
    """A bright spot that crosses a dark picture of odd size."""
    places = np.linspace((40, 45), (120, 70), FRAMES)
    rows, columns = np.mgrid[:121, :161] + 0.5
    greys = [30 + 150 * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 18) for x, y in places]
    images = [cv2.cvtColor(grey.round().astype(np.uint8), cv2.COLOR_GRAY2BGR) for grey in greys]
    truth = Series(boxes_around(places, np.full((FRAMES, 2), 9.0)), np.zeros(FRAMES, bool))
    return Case(MemoryClip("spot", images), {"spot": truth})


def centre_of_spot(image):
    grey = image.mean(axis=2).astype(np.float32)
    peak = cv2.GaussianBlur(grey, (0, 0), 1) - cv2.GaussianBlur(grey, (0, 0), 6)
    moments = cv2.moments((peak - 0.6 * peak.max()).clip(0))
    return np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5


@pytest.mark.parametrize("name", CONDITIONS)
def test_the_truth_lies_on_the_target(spot, name):
    case = CONDITIONS[name](spot)
    truth = case.truths["spot"]
    with case.clip as clip:
        found = np.array([centre_of_spot(image) for image in clip.frames(range(len(clip)))])
    assert truth.visible.all()
    assert np.abs(found - centres(truth.boxes)).max() < (3 if name == "compression" else 0.25)
    (target,) = case.targets
    assert sorted(target.span(case.clip)) == list(range(len(truth)))
    assert np.abs(found[target.first] - target.box.centre).max() < 2


@pytest.mark.parametrize(
    ("name", "steps"),
    [("every-third", {3}), ("every-sixth", {6}), ("frozen", {0, 1, 9}), ("dropped", {1, 11})],
)
def test_frames_are_repeated_and_dropped_as_named(spot, name, steps):
    across = CONDITIONS[name](spot).truths["spot"].boxes[:, 0]
    assert set(np.round(np.diff(across) * (FRAMES - 1) / 80)) == steps


@pytest.mark.parametrize("name", [name for name in CONDITIONS if name != "plain"])
def test_each_condition_changes_the_pictures_or_the_first_box(spot, name):
    case = CONDITIONS[name](spot)
    with case.clip as clip:
        assert case.targets != spot.targets or not np.array_equal(clip.frame(60), spot.clip.frame(60))
