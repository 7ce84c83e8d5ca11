import numpy as np
import pytest
import torch

from tracker_core.networks.profiles import COMPACT
from tracker_core.networks.weights import NETWORKS
from tracker_core.training.losses import assess
from tracker_core.training.pool import SamplePool
from tracker_core.training.renderer.random_scenes import random_scene
from tracker_core.training.samples import Sample, rendered_samples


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


def test_augmentation_keeps_the_label_on_the_target():
    search = np.zeros((56, 56, 6), np.uint8)
    search[30:34, 10:18] = 255
    sample = Sample(np.zeros((2, 24, 24, 6), np.uint8), search, np.array([-14, 4, 8, 4, 1.0]))
    pool = SamplePool(np.random.default_rng(0), iter([sample]), 1)
    pool.renew(1)
    for _ in range(16):
        batch = pool.draw(1, torch.device("cpu"))
        picture = batch.search[0, ..., 0].numpy()
        rows, columns = np.nonzero(picture > picture.mean())
        found = [columns.mean() - 27.5, rows.mean() - 27.5, np.ptp(columns) + 1, np.ptp(rows) + 1]
        assert batch.labels[0, :4].tolist() == found


@pytest.mark.parametrize("tracker", NETWORKS)
def test_each_loss_can_be_learned_and_reaches_every_parameter(tracker):
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    pool = SamplePool(rng, rendered_samples(rng, COMPACT), 40)
    pool.renew(40)
    batch, network = pool.draw(8, torch.device("cpu")), NETWORKS[tracker](COMPACT)
    optimiser, losses = torch.optim.Adam(network.parameters(), 4e-3), []
    for _ in range(40):
        optimiser.zero_grad()
        (loss := assess(network, batch).loss).backward()
        optimiser.step()
        losses.append(loss.item())
    assert losses[-1] < losses[0] / 2
    assert all(parameter.grad.abs().sum() > 0 for parameter in network.parameters())
