import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker_core import Box
from tracker_core.annotations.series import Series
from tracker_core.evaluation.long_term import Claims, f_score
from tracker_core.evaluation.measures import Curves, overlaps, scored_errors
from tracker_core.evaluation.protocols import starts
from tracker_core.evaluation.vot import UNKNOWN_SIZE, region_overlaps

NONE, SQUARE = [np.nan] * 4, [0, 0, 10, 10]
boxes = st.tuples(*[st.floats(0, 50)] * 2, *[st.floats(0.5, 50)] * 2)


def series(*rows, confidences=None):
    table = np.array(rows, float)
    return Series(table, np.isnan(table[:, 0]), confidences and np.array(confidences))


def test_a_lost_frame_is_a_miss_and_a_hidden_one_is_left_out_unless_by_otbs_rules():
    truth = series(SQUARE, SQUARE, SQUARE, SQUARE, NONE)
    # The start; off by exactly 5 px, overlapping by 42/158; lost; off by 20 px; anything.
    result = series(SQUARE, [3, 4, 10, 10], NONE, [20, 0, 10, 10], SQUARE)
    ours, otb = (Curves.of([scored_errors(result, truth, rules)]).headlines for rules in ("default", "otb"))
    assert (ours["precision_5"], ours["precision_20"], ours["normalised_precision"]) == (2 / 4, 3 / 4, 1 / 4)
    assert ours["success_auc"] == pytest.approx((20 + 6) / 21 / 4)
    assert (otb["precision_5"], otb["success_auc"]) == pytest.approx((4 / 5, (20 + 6 + 6) / 21 / 5))


def test_the_f_score_is_the_best_over_the_confidences():
    truth = series(SQUARE, SQUARE, NONE, SQUARE)
    result = series(*([0, 0, 10, height] for height in (8, 6, 10, 4)), confidences=[0.9, 0.7, 0.5, 0.3])
    assert f_score([Claims.of(result, truth)]) == pytest.approx(
        {"f_score": 0.56, "f_precision": 0.7, "f_recall": 1.4 / 3}
    )


@given(boxes, boxes)
def test_overlap_agrees_with_the_polygons_own(a, b):
    assert overlaps(np.array([a]), np.array([b])) == pytest.approx(
        region_overlaps(series(a), series(b), UNKNOWN_SIZE), abs=1e-9
    )


@given(boxes)
def test_every_perturbed_box_can_be_tracked(box):
    found = starts("sre", series(NONE, box), 52, 52)
    assert [start.row for start in found] == [1] * 12
    assert all(min(start.box[2:]) > 0 and Box(*start.box).overlaps_frame(52, 52) for start in found)


@pytest.mark.parametrize(("frames", "rows"), [(5, [1]), (22, [1, 2]), (24, [1, 2, 3, 4])])
def test_a_short_sequence_has_fewer_temporal_starts_and_none_where_it_is_hidden(frames, rows):
    assert [start.row for start in starts("tre", series(NONE, *[SQUARE] * (frames - 1)), 99, 99)] == rows
