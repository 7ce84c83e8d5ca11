import math
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch

from tracker_core import WakelineError
from tracker_core.datasets.finding import find_videos
from tracker_core.networks.profiles import COMPACT, PROFILES
from tracker_core.networks.weights import NETWORKS
from tracker_core.training import losses
from tracker_core.training.augmentation import augmented
from tracker_core.training.data import Data
from tracker_core.training.filmed import FilmedFootage
from tracker_core.training.following import Following
from tracker_core.training.footage import RenderedFootage
from tracker_core.training.learner import Learner
from tracker_core.training.losses import Targets
from tracker_core.training.pairing import Jitter, Pairing
from tracker_core.training.pool import sample_stream
from tracker_core.training.recipes import RECIPES
from tracker_core.training.samples import Batch, Sample

CPU = torch.device("cpu")


def some(count, footage, sampler, profile=COMPACT):
    return list(islice(sample_stream(np.random.default_rng(0), [footage], sampler, profile), count))


def test_augmentation_keeps_the_label_on_the_target():
    search, rng = np.zeros((56, 56, 6), np.uint8), np.random.default_rng(0)
    search[30:34, 10:18] = 255
    sample = Sample(np.zeros((2, 24, 24, 6), np.uint8), search, np.array([-14, 4, 8, 4, 1.0]))
    for _ in range(16):
        batch = augmented(rng, Batch.of([sample], CPU))
        picture = batch.search[0, ..., 0].numpy()
        rows, columns = np.nonzero(picture > picture.mean())
        found = [columns.mean() - 27.5, rows.mean() - 27.5, np.ptp(columns) + 1, np.ptp(rows) + 1]
        assert batch.labels[0, :4].tolist() == found


@pytest.mark.parametrize("sampler", [Following(56, 5), Pairing(56, Jitter(1, 0.05), Jitter(12, 0.18))])
def test_a_filmed_samples_label_is_on_the_target(sampler, lane_set):
    (video,) = find_videos(lane_set)
    car = replace(video, read=lambda: [each for each in video.read() if each.name == "lane-car"])
    samples = [
        each
        for each in some(40, FilmedFootage([car]), sampler)
        if each.label[4] == 1 and max(abs(each.label[:2])) < 27
    ]
    assert len(samples) > 10
    assert min(each.search[int(28 + each.label[1]), int(28 + each.label[0]), 0] for each in samples) > 130


def test_a_stranger_is_never_the_target_itself(lane_set):
    (video,), sampler = find_videos(lane_set), Pairing(56, Jitter(0, 0), Jitter(0, 0), stranger_share=0.2)
    alone = replace(video, read=lambda: video.read()[:1])
    assert {each.label[4] for each in some(20, FilmedFootage([alone]), sampler)} == {1}
    assert 0.1 < np.mean([each.label[4] == 0 for each in some(150, FilmedFootage([video]), sampler)]) < 0.3


def test_what_is_held_out_is_never_learned_from(lane_set):
    def boxes(footage):
        references = [each for video in footage.videos for each in video.read()]
        return {
            (each.name, each.first + row) for each in references for row in np.flatnonzero(each.truth.visible)
        }

    (video,) = find_videos(lane_set)
    for count in (1, 2, 3):
        fewer = replace(video, read=lambda count=count: video.read()[:count])
        data = Data().add_videos("lane", [fewer])
        learned, held_out = boxes(data.training[0]), boxes(data.held_out[0])
        assert learned and held_out and not learned & held_out
        assert learned | held_out == boxes(FilmedFootage([fewer]))
    short = replace(video, read=lambda: [replace(video.read()[0], truth=video.read()[0].truth.part(0, 5))])
    with pytest.raises(WakelineError, match="too few boxes"):
        Data().add_videos("lane", [short])


@pytest.mark.parametrize(
    ("tracker", "loss"),
    [(each, losses.hard_negative_loss) for each in NETWORKS]
    + [("siammas", losses.siammas_loss), ("siammca", losses.siammca_loss)],
)
def test_each_loss_can_be_learned_and_reaches_every_parameter(tracker, loss):
    torch.manual_seed(0)
    recipe = RECIPES[f"{tracker}-compact"]
    batch = Batch.of(some(40, RenderedFootage(), recipe.sampler)[::5], CPU)
    learner, history = Learner(NETWORKS[tracker](COMPACT), recipe, CPU), []
    learner.set_progress(0.05)
    for _ in range(50):
        learner.optimiser.zero_grad()
        (value := loss(learner.answer(batch), Targets.of(batch.labels, COMPACT, COMPACT.map_size))).backward()
        learner.optimiser.step()
        history.append(value.item())
    assert history[-1] < history[0] * 0.6
    assert all(parameter.grad.abs().sum() > 0 for parameter in learner.network.parameters())


def test_the_papers_losses_on_maps_worked_by_hand():
    labels = torch.tensor([[0, 0, 64, 64, 1.0]])
    targets = Targets.of(labels, PROFILES["siammas"]["siamban"], 25)
    assert int(targets.in_ellipse(0.5).sum()) == 9
    half_as_wide = torch.cat(
        [targets.offsets, (torch.tensor([32, 64]) / 63.5).log()[:, None, None].expand(1, 2, 25, 25)], 1
    )
    assert losses.siammas_loss((torch.zeros(1, 25, 25), half_as_wide), targets).item() == pytest.approx(
        math.log(2) + 0.5
    )

    responses = torch.zeros(1, 2, 15, 15)
    responses[..., 7, 9] = 50  # One of the 13 positive cells is sure.
    loss = losses.siammca_loss(responses, Targets.of(labels, PROFILES["siammca"]["paper"], 15))
    assert loss.item() == pytest.approx(math.log(2) * (12 / 13 + 1) / 2)


def test_the_papers_schedules():
    mas, mca = RECIPES["siammas-paper"], RECIPES["siammca-paper"]
    assert [mas.rate(done) for done in (0, 0.25, 1)] == pytest.approx([1e-3, 5e-3, 5e-5])
    assert [mca.rate(done) for done in (0, 0.5, 1)] == pytest.approx([1e-2, 10**-3.5, 1e-5])
    network = NETWORKS["siammas"](mas.profile)
    learner, layers = (
        Learner(network, mas, CPU),
        (network.backbone.layer1, network.backbone.layer2, network.neck),
    )
    for done, learning in ((0.49, [False, False, True]), (0.5, [False, True, True])):
        learner.set_progress(done)
        assert (
            [next(layer.parameters()).requires_grad for layer in layers]
            == learning
            == [each.training for each in layers]
        )
    assert [group["lr"] for group in learner.optimiser.param_groups] == pytest.approx(
        [mas.rate(0.5), mas.rate(0.5) / 10]
    )


@torch.no_grad()
def test_cached_features_give_the_answer_that_crops_do():
    recipe = replace(RECIPES["siammas-quick"], sampler=Following(95, 5, shots=4, samples_a_take=2))
    network = NETWORKS["siammas"](recipe.profile).eval()
    samples = some(2, RenderedFootage(), recipe.sampler, recipe.profile)
    learners = Learner(network, recipe, CPU), Learner(network, replace(recipe, thaw_at=1), CPU)
    cached, direct = (each.answer(Batch.of(list(each.prepared(iter(samples))), CPU))[0] for each in learners)
    assert torch.allclose(cached, direct, rtol=1e-3)
