"""Where on Earth a frame's pixels lie."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.geometry import Floats, Point

WGS84 = "EPSG:4326"
IDENTITY = 1.0, 0.0, 0.0, 0.0, 1.0, 0.0
_GEOCENTRIC = "EPSG:4978"
_LEAST_SPREAD = 10
"""Pixels that control points must lie apart, and off a line."""
_RPC_TOLERANCE = 1e-6
"""Pixels. GDAL inverts RPCs to a tenth by default, which is too coarse to give a pixel's size."""


class ControlPoint(NamedTuple):
    x: float
    y: float
    """Where it lies on frame 0."""
    lon: float
    lat: float


class Georeference(NamedTuple):
    """Of one frame. With tie points or RPCs, `transform` leads to their pixels, and they lead to the map."""

    transform: tuple[float, ...]
    """a, b, c, d, e, f: the map's x is a·x + b·y + c, and its y is d·x + e·y + f."""
    crs: str
    """Empty if the map is not tied to the Earth. Its units are then metres."""
    source: str
    error: float = 0.0
    """The deviation of its scale as a share, and of its directions in radians."""
    tie_points: tuple[tuple[float, ...], ...] = ()
    """Column, row, and the map's x and y."""
    rpcs: tuple[tuple[str, str], ...] = ()
    """The items of GDAL's RPC metadata."""

    @classmethod
    def fitted(cls, points: Sequence[ControlPoint], pixel_aspect: float = 1) -> "Georeference | None":
        """Two points, or more in a line, give scale and rotation. Others allow a slanted view too."""
        table = np.reshape(points, (-1, 4))
        pixels, lon_lat = table[:, :2], table[:, 2:]
        spreads = np.linalg.svd(pixels - pixels.mean(axis=0), compute_uv=False) if len(points) > 1 else [0]
        if spreads[0] < _LEAST_SPREAD or not np.ptp(lon_lat, axis=0).any():
            return None
        crs = plane_round(*lon_lat[0])
        places = reprojected(lon_lat, WGS84, crs)
        if spreads[1] > max(_LEAST_SPREAD, 0.1 * spreads[0]):
            matrix = np.linalg.lstsq(np.column_stack([pixels, np.ones(len(points))]), places)[0].T
        else:
            slope, shift = np.polyfit(pixels @ [pixel_aspect, -1j], places @ [1, 1j], 1)
            matrix = np.array([[slope.real, slope.imag, shift.real], [slope.imag, -slope.real, shift.imag]])
            matrix[:, 0] *= pixel_aspect
        misses = np.linalg.lstsq(matrix[:, :2], (places - matrix[:, 2]).T)[0].T - pixels
        miss = math.sqrt(np.square(misses).sum() / len(points))
        source = f"{len(points)} control points"
        if len(points) > 3:
            source += f", which miss by {miss:.1f} px"
        return cls(tuple(matrix.ravel().tolist()), crs, source, max(miss, 1) / float(spreads[0]))

    @classmethod
    def of_record(cls, record: Sequence[Any] | None) -> "Georeference | None":
        """From itself as JSON. Records of project formats 1 to 3 end with `error`."""
        if not record:
            return None
        transform, crs, source, error, *models = record
        tie_points, rpcs = models or ((), ())
        stored = cls(
            tuple(map(float, transform)),
            str(crs),
            str(source),
            float(error),
            tuple(tuple(map(float, point)) for point in tie_points),
            tuple((str(name), str(value)) for name, value in rpcs),
        )
        return stored.on_a_local_grid() if stored.crs.startswith(("LOCAL_CS", "ENGCRS")) else stored

    def on_a_local_grid(self) -> "Georeference":
        """For a system that is not tied to the Earth: it keeps the scale, in metres, and gives no place."""
        from rasterio.crs import CRS

        metres = CRS.from_user_input(self.crs).units_factor[1]
        local = self._replace(crs="", source=f"{self.source}, on a local grid")
        if self.tie_points:
            points = np.multiply(self.tie_points, (1, 1, metres, metres))
            return local._replace(tie_points=tuple(map(tuple, points.tolist())))
        return local._replace(transform=tuple(metres * value for value in self.transform))

    def from_corner(self, x: float, y: float) -> "Georeference":
        """For a part of the frame."""
        a, b, c, d, e, f = self.transform
        return self._replace(transform=(a, b, c + a * x + b * y, d, e, f + d * x + e * y))

    def lon_lat(self, points: Floats) -> Floats:
        with self._naming_errors():
            lons, lats = reprojected(self._on_the_map(points), self.crs, WGS84).T
        return np.column_stack([(lons + 180) % 360 - 180, lats])

    def in_space(self, points: Floats) -> Floats:
        """Metres on three axes through the Earth's centre, which have no seam and no pole; or on the map's
        own axes, if it is not tied to the Earth."""
        from rasterio.warp import transform

        heights = np.zeros(len(points))
        with self._naming_errors():
            if not self.crs:
                return np.column_stack([self._on_the_map(points), heights])
            return np.array(transform(WGS84, _GEOCENTRIC, *self.lon_lat(points).T, heights)).T

    def metres_at(self, point: Point) -> Floats:
        """The matrix that takes a step in pixels to one in metres east and north, on the ellipsoid."""
        here, *beside = self.in_space(np.add(point, [(0, 0), (1, 0), (0, 1)]))
        steps = np.subtract(beside, here).T
        if not self.crs:
            return steps[:2]
        lon, lat = np.radians(self.lon_lat(np.array([point], float))[0])
        east = -math.sin(lon), math.cos(lon), 0
        north = -math.sin(lat) * math.cos(lon), -math.sin(lat) * math.sin(lon), math.cos(lat)
        return np.asarray(np.array([east, north]) @ steps)

    def _on_the_map(self, points: Floats) -> Floats:
        matrix = np.reshape(self.transform, (2, 3))
        moved: Floats = points @ matrix[:, :2].T + matrix[:, 2]
        if not (self.tie_points or self.rpcs):
            return moved
        import rasterio
        from rasterio.control import GroundControlPoint
        from rasterio.transform import GCPTransformer, RPCTransformer

        with rasterio.Env():
            if rpcs := dict(self.rpcs):
                model = RPCTransformer(rpcs, RPC_PIXEL_ERROR_THRESHOLD=_RPC_TOLERANCE, RPC_MAX_ITERATIONS=50)
            else:
                model = GCPTransformer(
                    [GroundControlPoint(row, col, x, y) for col, row, x, y in self.tie_points]
                )
            # With no terrain, the ground is taken to lie at the scene's mean height.
            heights = np.full(len(moved), float(rpcs.get("HEIGHT_OFF", "0").split()[0]))
            with model:
                return np.column_stack(model.xy(moved[:, 1], moved[:, 0], heights, offset="ul"))

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except WakelineError:
            raise
        except Exception as error:  # The errors of PROJ and GDAL have no public class.
            raise WakelineError(
                f"the georeferencing from {self.source} gives no longitude and latitude for these pixels"
            ) from error


def plane_round(lon: float, lat: float) -> str:
    """A map in metres that is true near a place, also at a pole or on the 180th meridian."""
    return f"+proj=aeqd +lon_0={lon} +lat_0={lat} +datum=WGS84"


def reprojected(points: Floats, source: str, target: str) -> Floats:
    from rasterio.warp import transform

    return np.array(transform(source, target, *points.T)).T
