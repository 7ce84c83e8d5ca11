import pytest

from benchmarks.accuracy import score_groups
from tracker_core import Settings
from tracker_core.tracking.settings import TRACKERS


@pytest.mark.parametrize("tracker", TRACKERS)
def test_precision_on_real_satellite_clips(satellite_data, tracker):
    groups = score_groups(satellite_data, Settings(tracker))
    assert {name: group["sequences"] for name, group in groups.items()} == {
        "public": 8,
        "model": 20,
        "ships": 3,
    }
    assert all(group["precision_5"] >= 0.85 for group in groups.values()), groups
