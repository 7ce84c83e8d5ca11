"""Scores that the field's own toolkits gave."""

import json

import pytest

from tracker_core import Box
from tracker_core.evaluation.protocols import perturbed, temporal_starts
from tracker_core.evaluation.stored import Scorer, read_sizes


def expected(path):
    return json.loads(path.read_text())


@pytest.mark.parametrize("tracker", ["MEEM", "MUSTer"])
def test_otb_curves(oracle, tracker):
    scores = Scorer("otb").score(oracle / "otb/groundtruth", oracle / "otb/results" / tracker)
    groups = [
        group for sets in expected(oracle / "otb/expected.json")[tracker].values() for group in sets.values()
    ]
    assert len(groups) == 24
    for group in groups:
        own = scores.among([each for each in scores.sequences if each.name in group["sequences"]])
        assert len(own.sequences) == len(group["sequences"])
        assert own.curves.success == pytest.approx(group["success_curve"], abs=1e-9)
        assert own.curves.precision == pytest.approx(group["precision_curve"], abs=1e-9)
        assert own.summary()["success_auc"] == pytest.approx(group["auc"], abs=1e-9)


def test_default_rules_and_normalised_precision_agree_with_the_got_toolkit(oracle):
    scores = Scorer().score(oracle / "otb/groundtruth", oracle / "otb/results/MEEM")
    names = expected(oracle / "otb/expected.json")["MEEM"]["tb50"]["ALL"]["sequences"]
    summary = scores.among([each for each in scores.sequences if each.name in names]).summary()
    keys = "success_auc", "precision_20", "normalised_precision_auc", "normalised_precision"
    assert [summary[key] for key in keys] == pytest.approx(
        [0.4584123825, 0.6831709905, 0.5041865365, 0.5304615072], abs=1e-9
    )


def test_tre_starts(oracle):
    for case in expected(oracle / "otb/tre_starts.json").values():
        assert [row + 1 for row in temporal_starts(list(range(case["frames"])), case["frames"])] == case[
            "starts"
        ]


def test_sre_boxes(oracle):
    for case in expected(oracle / "otb/sre_boxes.json").values():
        assert {name: list(box) for name, box in perturbed(Box(*case["box"]), 9999, 9999).items()} == case[
            "variants"
        ]


@pytest.mark.parametrize("tracker", ["NanoTrackV1", "LightTrack", "SiamTPN", "NanoTrackV3"])
def test_vot_measures(oracle, tracker):
    folder, wanted = oracle / "vot2018", expected(oracle / "vot2018/expected.json")[tracker]
    scorer = Scorer(sizes=read_sizes(folder / "sizes.csv"))
    summary = scorer.score(folder / "groundtruth", folder / "results" / tracker).summary()
    assert summary["failures"] == wanted["failures"]
    assert summary["robustness"] == pytest.approx(wanted["failures_per_100_frames"], abs=1e-5)
    assert summary["eao"] == pytest.approx(wanted["published_eao"], abs=0.003)
    assert {key: summary[key] for key in ("eao", "accuracy")} == pytest.approx(
        wanted["exact_geometry"], abs=1e-5
    )
