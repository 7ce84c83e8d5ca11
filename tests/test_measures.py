import numpy as np
import pytest

from tracker_core.evaluation.measures import precision, success_auc


def test_measures_on_boxes_worked_by_hand():
    truth = np.array([[0, 0, 10, 10.0]] * 3)
    # Off by exactly 5 px, overlapping by 42/158; off by 20 px; lost.
    results = np.array([[3, 4, 10, 10], [20, 0, 10, 10], [np.nan] * 4])
    assert precision(results, truth, 5) == pytest.approx(1 / 3)
    assert success_auc(results, truth) == pytest.approx(6 / 21 / 3)
