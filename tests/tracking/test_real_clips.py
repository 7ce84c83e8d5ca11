import pytest

from benchmarks.accuracy import attempts, group_scores
from benchmarks.cases import Case
from benchmarks.data import videos_in
from tracker_core.tracking.settings import TRACKERS


@pytest.mark.parametrize("tracker", TRACKERS)
def test_accuracy_on_real_satellite_clips(satellite_data, tracker):
    groups = group_scores(attempts(tracker, map(Case.of, videos_in(satellite_data))))
    assert [groups[name]["tracks"] for name in ("public", "model", "ships")] == [8, 20, 3]
    for name, precision, auc in (("public", 0.96, 0.68), ("model", 0.98, 0.78), ("ships", 1, 0.87)):
        assert groups[name]["precision_5"] >= precision and groups[name]["success_auc"] >= auc, groups


def test_accuracy_on_drone_clips(aerial_data):
    assert (
        group_scores(attempts("siammas", map(Case.of, videos_in(aerial_data))))["all"]["success_auc"] >= 0.6
    )
