import numpy as np
import pytest

from tests.clips import miss
from tracker_core import Settings, State, Target, open_clip, track
from tracker_core.tracking.engine import Engine
from tracker_core.tracking.loading import load_matcher
from tracker_core.tracking.replay import Replay


def test_paper_siammca_follows_a_ship_and_its_maps_can_be_had_again(lane, lane_folder):
    clip, ship = open_clip(lane_folder), lane.movers[0]
    found = track(clip, [Target(lane.box(ship, 0), 0, 20)], Settings("siammca", "paper")).tracks[1]
    assert [mark.state for mark in found][1:] == [State.TRACKED] * 20
    assert max(miss(mark.box, lane.box(ship, mark.frame)) for mark in found) < 3
    match = Replay(clip, found.run_at(15)).match(15)
    assert (match.level_logits.shape, match.gates.shape) == ((2, 17, 17), (512,))
    assert 1 / (1 + np.exp(-match.logits.max())) == pytest.approx(found.at(15).score, abs=1e-4)


def test_paper_siammas_tries_nine_pairs_with_three_passes_a_frame(lane, lane_folder, imagenet_backbone):
    matcher, ship, passes = load_matcher(Settings("siammas", "paper"), "cpu"), lane.movers[0], []
    hook = matcher.runner.network.backbone.register_forward_hook(
        lambda _, crops, __: passes.extend(c.shape[0] for c in crops[0])
    )
    results = list(Engine(open_clip(lane_folder), [Target(lane.box(ship, 0), 0, 3)], matcher).run())
    hook.remove()
    assert passes == [127] * 3 + [255] + [255] * 3 * 3
    for result in results[1:]:
        assert result.matches[0]().logits.shape == (25, 25)
        assert np.isfinite(result.matches[0]().pair_logits).all()
        assert result.steps[0].state is State.TRACKED
        assert miss(result.steps[0].box, lane.box(ship, result.index)) < 3
