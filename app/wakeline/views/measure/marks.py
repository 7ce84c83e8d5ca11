"""What measuring draws on the canvas: the scale bar, the ruler, lines, zones and control points."""

import math

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor

from tracker_core.analysis.summary import round_length
from tracker_core.annotations.project import Project, Zone
from tracker_core.geometry import Point
from tracker_core.ground.affine import Affine, map_point, map_points
from wakeline.views.parts.colours import INK
from wakeline.views.picture.overlays import Overlays
from wakeline.workspace.surveying import Surveying

_LONGEST_BAR, _ARROW = 130, 16


def paint_measures(overlays: Overlays, surveying: Surveying, project: Project, frame: int) -> None:
    camera = surveying.camera_on(frame)
    for zone in project.zones:
        _paint_zone(overlays, zone, camera)
    for point in project.control_points:
        overlays.cross_hairs(map_point(camera, (point.x, point.y)))
    view = overlays.viewport
    a_unit = math.hypot(*surveying.scale.usual[:, 0]) / view.zoom_across
    length, right = (
        round_length(a_unit * _LONGEST_BAR),
        QPointF(view.size.width() - 14, view.size.height() - 12),
    )
    left, tick = right - QPointF(length / a_unit, 0), QPointF(0, -5)
    overlays.line([left + tick, left, right, right + tick], INK.text)
    overlays.tag(left + QPointF(3, -4), f"{length:,g} {surveying.scale.length_unit}", QColor(INK.text))


def paint_ruler(overlays: Overlays, surveying: Surveying, start: Point, end: Point) -> None:
    ends = [overlays.viewport.to_canvas(point) for point in (start, end)]
    overlays.line(ends, INK.amber)
    overlays.tag(ends[1] + QPointF(10, -6), surveying.describe_step(start, end), QColor(INK.amber))


def _paint_zone(overlays: Overlays, zone: Zone, camera: Affine) -> None:
    on_canvas = overlays.viewport.all_to_canvas(map_points(camera, np.array(zone.outline)))
    points = [QPointF(*place) for place in on_canvas.tolist()]
    overlays.line(points, INK.text, Qt.PenStyle.DashDotLine)
    if zone.is_line:
        along, middle = points[1] - points[0], (points[0] + points[1]) / 2
        along *= _ARROW / math.hypot(along.x(), along.y())
        across = QPointF(-along.y(), along.x())
        barbs = [middle + across * 0.6 + along * side for side in (-0.3, 0.3)]
        overlays.line([middle, middle + across, barbs[0], middle + across, barbs[1]], INK.text)
    overlays.tag(points[0] + QPointF(0, -4), zone.name, QColor(INK.text))
