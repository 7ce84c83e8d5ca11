import itertools

import numpy as np
import pytest

from tracker_core import Box
from tracker_core.tracking.matching.siammca import level_weights
from tracker_core.tracking.search.partition import CROPS_A_FRAME, PartitionSearch


@pytest.mark.parametrize("rings", [1, 2, 3, 4])
def test_the_rings_cover_their_square_at_a_bounded_cost_a_frame(rings):
    search, seen = PartitionSearch(), set()
    for _ in range(200):
        boxes = search.next_boxes(Box.around((500, 500), 4, 4), 10, rings, 1000, 1000)
        assert 0 < len(boxes) <= CROPS_A_FRAME
        seen |= {box.centre for box in boxes}
    axis = range(510 - 10 * 2**rings, 500 + 10 * 2**rings, 20)
    assert seen == set(itertools.product(axis, axis))


def test_nothing_is_searched_outside_the_frame():
    assert PartitionSearch().next_boxes(Box(-500, 0, 4, 4), 10, 3, 100, 100) == []


def test_level_weights_follow_the_papers_equations():
    responses = np.full((2, 9, 9), 1e-6, np.float32)
    responses[0, 2, 2], responses[0, 2, 3], responses[0, 6, 6] = 0.8, 0.7, 0.2  # 0.7 is a slope, not a peak.
    responses[1, 2, 2], responses[1, 6, 6] = 0.6, 0.5  # A strong rival: the ratio stops at 0.5.
    reliability = np.array([0.8 * (1 - 0.2 / 0.8), 0.6 * 0.5])
    assert level_weights(np.log(responses / (1 - responses))) == pytest.approx(
        reliability / reliability.sum()
    )
