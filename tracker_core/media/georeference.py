"""Where on Earth a frame's pixels lie."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.geometry import Floats, Point

_WGS84 = "EPSG:4326"
_RADIUS, _ECCENTRICITY_SQUARED = 6_378_137.0, 0.00669437999014
_LEAST_SPREAD = 10
"""Pixels that control points must lie apart, and off a line."""


class ControlPoint(NamedTuple):
    x: float
    y: float
    """Where it lies on frame 0."""
    lon: float
    lat: float


class Georeference(NamedTuple):
    """Of frame 0."""

    transform: tuple[float, ...]
    """a, b, c, d, e, f: the map's x is a·x + b·y + c, and its y is d·x + e·y + f."""
    crs: str
    """Empty if the map's system is not known. Its units are then taken as metres."""
    source: str
    error: float = 0.0
    """The deviation of its scale as a share, and of its directions in radians."""

    @classmethod
    def fitted(cls, points: Sequence[ControlPoint]) -> "Georeference | None":
        """Two points, or more in a line, give scale and rotation. Others allow a slanted view too."""
        from rasterio.warp import transform

        pixels, (lons, lats) = (
            np.array([point[:2] for point in points]).reshape(-1, 2),
            np.reshape([p[2:] for p in points], (-1, 2)).T,
        )
        spreads = np.linalg.svd(pixels - pixels.mean(axis=0), compute_uv=False) if len(points) > 1 else [0]
        if spreads[0] < _LEAST_SPREAD or not (np.ptp(lons) or np.ptp(lats)):
            return None
        crs = f"+proj=aeqd +lon_0={lons[0]} +lat_0={lats[0]} +datum=WGS84"
        places = np.array(transform(_WGS84, crs, lons, lats)).T
        if spreads[1] > max(_LEAST_SPREAD, 0.1 * spreads[0]):
            matrix = np.linalg.lstsq(np.column_stack([pixels, np.ones(len(points))]), places)[0].T
        else:
            slope, shift = np.polyfit(pixels @ [1, -1j], places @ [1, 1j], 1)
            matrix = np.array([[slope.real, slope.imag, shift.real], [slope.imag, -slope.real, shift.imag]])
        misses = np.linalg.lstsq(matrix[:, :2], (places - matrix[:, 2]).T)[0].T - pixels
        miss = math.sqrt(np.square(misses).sum() / len(points))
        source = f"{len(points)} control points" + f", which miss by {miss:.1f} px" * (len(points) > 3)
        return cls(tuple(matrix.ravel().tolist()), crs, source, max(miss, 1) / float(spreads[0]))

    @classmethod
    def of_record(cls, record: Sequence[Any] | None) -> "Georeference | None":
        """From itself as JSON."""
        return (
            cls(tuple(map(float, record[0])), str(record[1]), str(record[2]), float(record[3]))
            if record
            else None
        )

    def from_corner(self, x: float, y: float) -> "Georeference":
        """For a part of the frame."""
        a, b, c, d, e, f = self.transform
        return self._replace(transform=(a, b, c + a * x + b * y, d, e, f + d * x + e * y))

    def lon_lat(self, points: Floats) -> Floats:
        from rasterio.warp import transform

        matrix = np.reshape(self.transform, (2, 3))
        try:
            lons, lats = np.array(transform(self.crs, _WGS84, *(points @ matrix[:, :2].T + matrix[:, 2]).T))
        except Exception as error:  # PROJ's errors have no public class.
            raise WakelineError(f"the georeferencing from {self.source} cannot be used: {error}") from error
        return np.column_stack([(lons + 180) % 360 - 180, lats])

    def metres_at(self, point: Point) -> Floats:
        """The matrix that takes a step in pixels to one in metres east and north, on the ellipsoid."""
        if not self.crs:
            return np.reshape(self.transform, (2, 3))[:, :2]
        here, *steps = self.lon_lat(np.add(point, [(0, 0), (1, 0), (0, 1)]))
        sine = math.sin(math.radians(here[1]))
        bulge = 1 - _ECCENTRICITY_SQUARED * sine**2
        radii = _RADIUS * np.array(
            [math.sqrt((1 - sine**2) / bulge), (1 - _ECCENTRICITY_SQUARED) / bulge**1.5]
        )
        return (np.radians((np.subtract(steps, here) + 180) % 360 - 180) * radii).T


def world_file_of(picture: Path) -> Georeference | None:
    """`NAME.jgw`, `NAME.jpgw` or `NAME.wld`, with the map's system in `NAME.prj`."""
    kind = picture.suffix[1:].lower()
    suffixes = f".{kind[:1]}{kind[-1:]}w", f".{kind}w", ".wld"
    files = (picture.with_suffix(spelling) for suffix in suffixes for spelling in (suffix, suffix.upper()))
    if (path := next(filter(Path.is_file, files), None)) is None:
        return None
    try:
        a, d, b, e, c, f = map(float, path.read_text("utf-8-sig").replace(",", ".").split())
        crs = (
            system.read_text("utf-8-sig").strip() if (system := picture.with_suffix(".prj")).is_file() else ""
        )
    except (OSError, ValueError):
        raise WakelineError(
            f"{path}: is not a world file, which has six numbers; mend it or remove it"
        ) from None
    if not (math.isfinite(c + f) and 0 < abs(a * e - b * d) < math.inf):
        raise WakelineError(f"{path}: gives its pixels no size; mend it or remove it")
    source = path.name
    if not crs and math.hypot(a, d) < 1e-3 and abs(c) <= 360 and abs(f) <= 90:
        crs, source = _WGS84, f"{source}, taken as degrees of WGS 84"
    elif not crs:
        source += ", taken as metres, with no .prj to say where"
    # A world file counts from the middle of the first pixel.
    return Georeference((a, b, c, d, e, f), crs, source).from_corner(-0.5, -0.5)
