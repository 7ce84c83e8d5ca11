"""The search on plain drawn traffic, and its motion model against filterpy."""

import cv2
import numpy as np
import pytest
from filterpy.kalman import KalmanFilter

from tests.clips import miss
from tracker_core import Box, Settings, State, Target, track
from tracker_core.ground.affine import IDENTITY, translation
from tracker_core.media.in_memory import MemoryClip
from tracker_core.tracking.engine import Engine
from tracker_core.tracking.loading import load_matcher
from tracker_core.tracking.search.motion import Filters, Interval
from tracker_core.tracking.search.rivals import Rivals

SEEN = np.ones(1, bool)


def car(place):
    return Box.around(place, 7, 6)


def film(cars, shifts=None):
    """`cars` has, for each frame, the places of those that show. A road runs through rough ground."""
    rng = np.random.default_rng(0)
    land = 110 + 90 * cv2.GaussianBlur(rng.normal(0, 1, (260, 400)), (0, 0), 1.5)
    land[75:125] = 80
    rows, columns = np.indices(land.shape) + 0.5
    images = []
    for number, places in enumerate(cars):
        scene = land + rng.normal(0, 1.5, land.shape)
        for x, y in places:
            scene += 90 * np.exp(-(((columns - x) / 2.6) ** 2) - ((rows - y) / 1.9) ** 2)
        dx, dy = shifts[number] if shifts else (0, 0)
        grey = scene[dy : dy + 220, dx : dx + 360].clip(0, 255).astype(np.uint8)
        images.append(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))
    return MemoryClip("", images)


def worst_miss(found, places):
    return max(miss(found.box_at(frame), car(place)) for frame, place in enumerate(places))


def followed(filters, places):
    for place in np.array(places, float):
        filters = filters.predicted(IDENTITY, Interval(), 6, SEEN)
        weights = filters.densities(place[None], np.full(1, 0.25))[..., 0]
        filters = filters.corrected(place[None], np.full(1, 0.25), weights)
    return filters


def test_each_modes_correction_is_filterpys():
    before = followed(Filters.at((0, 0), 6), [(1, 0.5), (2.2, 0.9)]).predicted(IDENTITY, Interval(2), 6, SEEN)
    after = before.corrected(np.array([[4.0, 2.5]]), np.array([0.3]), before.weights)
    for mode in range(before.weights.shape[1]):
        oracle = KalmanFilter(4, 2)
        oracle.x, oracle.P = before.means[0, mode], before.covariances[0, mode]
        oracle.update(np.array([4.0, 2.5]), 0.3, np.eye(2, 4))
        assert after.means[0, mode] == pytest.approx(oracle.x)
        assert after.covariances[0, mode] == pytest.approx(oracle.P)


@pytest.mark.parametrize("pace", [0.3, 10])
def test_the_filters_learn_any_pace_and_predict_by_time_and_camera(pace):
    filters = followed(Filters.at((0, 0), 6), [(pace * frame, 0) for frame in range(1, 21)])
    later = filters.predicted(translation(5, -7), Interval(4), 6, SEEN)
    assert later.states()[0] == pytest.approx([24 * pace + 5, -7, pace, 0], abs=0.2)


def test_an_object_that_has_been_seen_beside_the_target_explains_its_own_measurements():
    rivals, variances, odds = Rivals(), np.full(2, 0.3), np.full(2, 1e6)
    for frame in range(6):
        places = np.array([[frame, 0.0], [frame, 8.0]])
        rivals.predict(IDENTITY, 1)
        rivals.look(is_whole=True)
        explained = rivals.explained(places, variances, odds, odds, np.zeros(1, int))[0]
        rivals.update(places, variances, odds, np.array([0.0, 1.0]), speed=1)
    assert explained[1] > 1000 * explained[0]


def test_fast_look_alikes_keep_their_tracks_with_no_word_of_the_pace():
    lanes = [
        [(start + speed * frame, y) for frame in range(20)]
        for start, speed, y in [(30, 10, 90), (52, 10, 90), (40, 8, 98), (330, -9, 110)]
    ]
    project = track(film(list(zip(*lanes, strict=True))), [Target(car(lane[0])) for lane in lanes])
    assert max(map(worst_miss, project.tracks.values(), lanes)) < 2.5


def test_a_car_is_held_through_a_jump_frozen_frames_and_dropped_ones():
    times = [*range(20), *range(28, 45)]
    shifts = [(22, 18) if time > 10 else (0, 0) for time in times]
    clip = film([[(60 + 1.5 * time, 100)] for time in times], shifts)
    shown = [*range(20), *[19] * 6, *range(20, 30), *range(34, 37)]
    found = track(MemoryClip("", [clip.images[n] for n in shown]), [Target(car((60, 100)))]).tracks[1]
    assert worst_miss(found, [(60 + 1.5 * times[n] - shifts[n][0], 100 - shifts[n][1]) for n in shown]) < 2


@pytest.fixture(scope="module")
def overtaken():
    """The first car is hidden for a while, and the second passes close by meanwhile."""
    hidden = [(60 + frame, 100) for frame in range(70)]
    passing = [(42 + 1.6 * frame, 104) for frame in range(70)]
    cars = [[passing[n]] if 22 <= n < 40 else [hidden[n], passing[n]] for n in range(70)]
    return film(cars), hidden, passing


def test_a_hidden_car_does_not_take_its_neighbour(overtaken):
    clip, hidden, passing = overtaken
    first, second = track(clip, [Target(car(hidden[0])), Target(car(passing[0]))]).tracks.values()
    assert max(worst_miss(first, hidden), worst_miss(second, passing)) < 2.5
    assert {first.at(frame).state for frame in range(23, 39)} == {State.PREDICTED}


@pytest.mark.parametrize("switch", ["rivals", "exclusion"])
def test_without_rivals_or_exclusion_two_tracks_end_on_one_car(overtaken, switch):
    clip, hidden, passing = overtaken
    targets = [Target(car(hidden[0])), Target(car(passing[0]))]
    first, second = track(clip, targets, Settings(**{switch: False})).tracks.values()
    assert miss(first.box_at(69), second.box_at(69)) < 1


def test_tracks_that_begin_on_one_car_all_keep_it(overtaken):
    clip, _, passing = overtaken
    project = track(clip, [Target(car(passing[first]), first) for first in (0, 0, 10)])
    assert all(miss(found.box_at(69), car(passing[69])) < 2 for found in project.tracks.values())


def test_online_no_box_is_revised_or_rests_on_a_later_frame(overtaken):
    clip, hidden, passing = overtaken

    def steps(last, online):
        matcher = load_matcher(Settings(online=online), "cpu")
        targets = [Target(car(places[0]), 0, last) for places in (hidden, passing)]
        return [result.steps[0] for result in Engine(clip, targets, matcher).run()]

    whole = steps(69, online=True)
    assert whole[:31] == steps(30, online=True)
    assert not any(step.revisions for step in whole)
    assert any(step.revisions for step in steps(69, online=False))
