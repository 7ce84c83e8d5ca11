import numpy as np
import pytest

from tracker_core.training.renderer.random_scenes import random_scene


def test_a_seed_gives_the_same_scene_in_any_order():
    first, again, other = (random_scene(np.random.default_rng(seed), 20) for seed in (5, 5, 6))
    again.render(19)
    assert np.array_equal(first.render(7), again.render(7))
    assert not np.array_equal(first.render(7), other.render(7))


def test_a_box_is_where_its_mover_is_painted(lane):
    car = lane.movers[1]
    x, y = lane.box(car, 10).centre
    top, left = int(y) - 4, int(x) - 8
    light = (lane.render(10)[top : top + 8, left : left + 16, 1].astype(float) - 110).clip(0)
    rows, columns = np.indices(light.shape) + 0.5
    painted = left + np.average(columns, weights=light), top + np.average(rows, weights=light)
    assert painted == pytest.approx((x, y), abs=0.3)
    assert [lane.visibility(frame)[1] for frame in (10, 50)] == [1, 0]
