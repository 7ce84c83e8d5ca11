import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker_core import Box
from tracker_core.networks.profiles import COMPACT
from tracker_core.scene.background import Background, Window
from tracker_core.scene.patch import crop

RAMPS = np.dstack([*np.meshgrid(np.arange(250), np.arange(250)), np.zeros((250, 250))]).astype(np.uint8)


@given(st.floats(100, 150), st.floats(100, 150), st.floats(6, 180))
def test_a_crop_is_centred_to_a_fraction_of_a_pixel(x, y, side):
    # Pixel n of a ramp holds n, and has its middle at n + 0.5.
    middle = crop(RAMPS.astype(np.float32), (x, y), side, 24).mean(axis=(0, 1))[:2] + 0.5
    assert middle == pytest.approx((x, y), abs=0.05)


@given(st.floats(-1e5, 1e5), st.floats(-1e5, 1e5), st.floats(1, 1e5))
def test_a_crop_can_be_cut_anywhere(x, y, side):
    assert crop(RAMPS, (x, y), side, 24).shape == (24, 24, 3)


def test_the_background_is_the_registered_median_and_keeps_no_ghost_of_the_target():
    ground = np.random.default_rng(0).integers(0, 100, (200, 200, 3), np.uint8)

    def film(time):
        frame = ground.copy()
        frame[98:102, 70 + 6 * time : 74 + 6 * time] = 255  # The target.
        frame[80 + 6 * time : 84 + 6 * time, 110:114] = 200  # A passer-by.
        return np.roll(frame, time, axis=0), (0, time), Box(70 + 6 * time, 98 + time, 4, 4)

    for count in (1, 5):
        background = Background(Window.of(*film(time), COMPACT) for time in range(count))
        frame, offset, _ = film(6)
        both = background.crop_with(frame, offset, (92, 106), 56, 56).cut()
        assert both[26:30, 42:46, :3].min() == 255
        assert both[..., 3:].max() < (255 if count == 1 else 100)
