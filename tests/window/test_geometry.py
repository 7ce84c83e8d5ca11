"""The window on clips whose pixels are not square, or whose map is not tied to the Earth."""

import cv2
import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage
from rasterio import CRS
from rasterio.transform import Affine

from tests.analysis.test_places import SEA, tiffs
from tests.clips import write_shown
from tracker_core import Box


def test_wide_pixels_are_shown_in_proportion_and_boxes_stay_in_stored_pixels(person, tmp_path):
    picture = cv2.ellipse(SEA.copy(), (80, 48), (10, 20), 0, 0, 360, (255, 0, 255), -1)
    person.open(write_shown(tmp_path / "wide.mp4", [picture] * 5, 2))
    shot = person.bench.canvas.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    pixels = np.frombuffer(shot.constBits(), np.uint8).reshape(shot.height(), shot.width(), 4)
    left, top, width, height = cv2.boundingRect(cv2.inRange(pixels[..., :3], (170, 0, 170), (255, 90, 255)))
    assert width == pytest.approx(height, rel=0.06)
    person.drag(QPoint(left, top), QPoint(left + width, top + height))
    assert tuple(person.tracks[1].box_at(0)) == pytest.approx((70, 28, 21, 41), abs=1.5)
    person.press("U")
    person.drag(QPoint(100, 400), QPoint(200, 300))
    assert person.bench.surveying.describe_step(*person.bench.canvas.ruler).endswith(" 45°")


def test_a_clip_on_a_local_grid_is_measured_in_metres(person, tmp_path):
    tags = {"crs": CRS.from_wkt('LOCAL_CS["site",UNIT["metre",1]]'), "transform": Affine(2, 0, 9, 0, -2, 9)}
    person.open(tiffs(tmp_path / "clip", lambda _: tags).path)
    person.draw(Box(60, 40, 12, 8))
    person.press("W")
    person.wait(lambda: "2 m/px, from its GeoTIFF tags, on a local grid" in person.bench.measure.basis.text())
    assert person.bench.surveying.describe_step((0, 0), (50, 0)).split() == ["100.0", "m", "90°"]
