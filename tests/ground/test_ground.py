import cv2
import numpy as np
import pytest

from tracker_core import Box
from tracker_core.ground.affine import IDENTITY, between, for_opencv, map_point, map_points, translation
from tracker_core.ground.background import with_background
from tracker_core.ground.frames import register, registered
from tracker_core.ground.local import LocalShift
from tracker_core.media.in_memory import MemoryClip
from tracker_core.media.lazy import LazyFrame

SIZE = 320, 240
PLACES = np.array([[60.0, 60.0], [260.0, 60.0], [160.0, 120.0], [60.0, 180.0], [260.0, 180.0]])
MARGIN = translation(-140, -140)


@pytest.fixture(scope="module")
def land():
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 1, (520, 600)), (0, 0), 1.6)
    return cv2.cvtColor((110 + 25 * noise / noise.std()).clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)


def film(land, camera=IDENTITY, seed=0):
    image = cv2.warpAffine(land, for_opencv(camera @ MARGIN), SIZE, flags=cv2.INTER_CUBIC)
    return (image + np.random.default_rng(seed).normal(0, 1.5, image.shape)).clip(0, 255).astype(np.uint8)


def frames_of(images):
    return list(register((number, image, 1) for number, image in enumerate(images)))


def worst_miss(frames, cameras):
    pairs = zip(frames, cameras, strict=True)
    return max(np.abs(map_points(f.camera, PLACES) - map_points(true, PLACES)).max() for f, true in pairs)


def test_a_view_that_turns_zooms_jumps_and_changes_exposure_is_followed(land):
    cameras = []
    for number in range(60):
        turning = np.vstack([cv2.getRotationMatrix2D((160, 120), number / 6, 1 - number / 600), [0, 0, 1]])
        cameras.append(translation(30, -22) @ turning if 20 <= number < 40 else turning)
    images = [film(land, camera, number) for number, camera in enumerate(cameras)]
    images[30:] = [cv2.convertScaleAbs(image, alpha=0.6) for image in images[30:]]
    frames = frames_of(images)
    assert worst_miss(frames, cameras) < 0.5
    assert [frame.number for frame in frames if frame.has_jumped] == [20, 40]
    assert frames[20].step == pytest.approx(between(frames[19].camera, frames[20].camera))


def test_a_ship_on_open_water_is_not_taken_for_the_ground(land):
    images = [np.full((240, 320, 3), 50, np.uint8) for _ in range(20)]
    for number, image in enumerate(images):
        image[100:116, 40 + number : 140 + number] = land[:16, :100]
    frames = frames_of(images)
    assert worst_miss(frames, [IDENTITY] * 20) == 0
    assert not any(frame.is_measured for frame in frames[1:])


def test_damaged_and_blank_frames_are_bridged(land):
    cameras = [translation(0.5 * number, 0) for number in range(30)]
    images = [film(land, camera, number) for number, camera in enumerate(cameras)]
    images[10] = None
    images[20] = np.zeros_like(images[0])
    frames = frames_of(images)
    assert [frame.number for frame in frames if not frame.is_measured] == [10, 20]
    assert worst_miss(frames[21:], cameras[21:]) < 0.2


def test_only_a_frame_in_which_nothing_has_moved_is_a_repeat(land):
    still = film(land)
    with_car = still.copy()
    with_car[5:9, 5:9] = 255
    assert [frame.is_repeat for frame in frames_of([still, still.copy(), with_car])] == [False, True, False]


def test_time_follows_the_timestamps_in_either_direction(land):
    clip = MemoryClip("", [film(land, seed=number) for number in range(6)])
    clip.times = [0, 0.04, 0.08, 0.24, 0.28, 0.32]
    assert [frame.elapsed for frame in registered(clip, range(6))] == [0, 1, 1, 4, 1, 1]
    assert [frame.elapsed for frame in registered(clip, range(4, -1, -1))] == [0, 1, 4, 1, 1]


def test_the_local_shift_follows_ground_that_the_cameras_map_does_not(land):
    box = Box.around((160, 120), 8, 8)
    local = LocalShift(film(land), box)
    place = box.centre
    for number in range(1, 65):
        image = film(land, translation(0.1 * number, 0), number)
        place = map_point(local.corrected(image, IDENTITY, box), place)
    assert place == pytest.approx((166.4, 120), abs=0.2)


def traffic(land, count):
    """A faint car under a drifting camera."""
    images = []
    for number in range(count):
        scene = land.copy()
        scene[258:263, 200 + 3 * number : 205 + 3 * number] += 14
        images.append(film(scene, translation(0.3 * number, 0), number))
    return images


@pytest.mark.parametrize(("look_ahead", "number"), [(True, 0), (True, 25), (False, 25)])
def test_a_faint_car_stands_out_from_the_background_after_a_step_in_exposure(land, look_ahead, number):
    images = traffic(land, 40)
    images[number] = cv2.convertScaleAbs(images[number], alpha=1.2)
    pairs = list(with_background(iter(frames_of(images)), 40, 320 * 240, look_ahead=look_ahead))
    frame, background = pairs[number]
    x = 62.5 + 3.3 * number
    region, _, residual, noise = background.difference(frame, Box.around((x + 7, 116), 48, 48))
    _, strength, _, (column, row) = cv2.minMaxLoc(residual / noise)
    assert (region.x + column + 0.5, region.y + row + 0.5) == pytest.approx((x, 120.5), abs=1.5)
    assert strength > 5
    assert look_ahead or all(s.number < f.number for f, own in pairs[1:] for s in own.samples)


def test_the_work_does_not_grow_with_the_frame(land):
    class Endless(LazyFrame):
        def _part(self, top, bottom, left, right):
            read.append((bottom - top) * (right - left))
            rows = np.arange(top + self.shift, bottom + self.shift) % len(land)
            return land[np.ix_(rows, np.arange(left, right) % land.shape[1])]

    read = []
    images = [Endless(12000, 5000) for _ in range(10)]
    for number, image in enumerate(images):
        image.shift = number
    for frame, background in with_background(iter(frames_of(images)), 10, 60_000_000, look_ahead=True):
        background.difference(frame, Box(6000, 2500, 40, 40))
    assert frame.camera[1, 2] == pytest.approx(-9, abs=0.2)
    assert sum(read) < 2_000_000
