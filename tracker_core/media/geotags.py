"""Reading a picture's georeferencing through GDAL: transforms, tie points, RPCs, and side files."""

import codecs
import math
import uuid
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import cv2
import numpy as np
import rasterio
from rasterio.control import GroundControlPoint
from rasterio.crs import CRS
from rasterio.errors import CRSError, RasterioError
from rasterio.transform import from_gcps

from tracker_core.errors import WakelineError
from tracker_core.geometry import Point
from tracker_core.media.georeference import IDENTITY, WGS84, Georeference, plane_round, reprojected
from tracker_core.media.tiff import Page

_LARGEST_PIXEL_IN_DEGREES = 1e-3
"""A grid that names no system is taken as degrees if its pixels are smaller than this."""
_WORST_CONDITION = 100
"""The condition number past which a curve through tie points would mostly follow their errors."""


class UnusablePlaceError(WakelineError):
    """A picture has georeferencing, but it places nothing."""


def read_georeference(
    page: Page | None, side_files: Mapping[str, Path], middle: Point
) -> Georeference | None:
    """From a TIFF `page` if there is one, and else from the side files. It is tried out at `middle`."""
    found = None
    if page:
        with page.opened() as dataset:
            found = _of_dataset(dataset, side_files)
    found = found or _of_side_files(side_files)
    if found is None and ".wld" in side_files:
        raise WakelineError(
            f"{side_files['.wld']}: is not a world file, which has six numbers that give its pixels a "
            f"size; mend it or remove it"
        )
    return found and _tried_out(found, middle)


def _of_side_files(side_files: Mapping[str, Path]) -> Georeference | None:
    """GDAL opens no video, and looks for fewer side files beside other pictures than beside a TIFF. So it
    is shown copies of them, in memory, beside a TIFF of one pixel."""
    if not side_files.keys() - {".prj"}:
        return None
    folder = uuid.uuid4().hex
    with ExitStack() as stack:
        stack.enter_context(rasterio.Env())
        for ending, file in side_files.items():
            name = "picture.tif.aux.xml" if ending == ".aux.xml" else f"picture{ending}"
            stack.enter_context(rasterio.MemoryFile(_read(file), dirname=folder, filename=name))
        pixel = cv2.imencode(".tif", np.zeros((1, 1), np.uint8))[1].tobytes()
        picture = stack.enter_context(rasterio.MemoryFile(pixel, dirname=folder, filename="picture.tif"))
        with suppress(RasterioError), rasterio.open(picture.name, driver="GTiff") as dataset:
            return _of_dataset(dataset, side_files)
    return None


def _of_dataset(dataset: rasterio.DatasetReader, side_files: Mapping[str, Path]) -> Georeference | None:
    """A transform comes first, then tie points, then RPCs, as in GDAL's own tools."""
    used = [Path(name).name.lower() for name in dataset.files[1:]]
    names = [
        file.name
        for ending, file in side_files.items()
        if any(name.endswith(ending) or name == file.name.lower() for name in used)
    ]
    source = " and ".join(names) or "its GeoTIFF tags"
    transform = tuple(dataset.transform)[:6]
    # Some programs write a grid of bare pixels into every TIFF.
    is_bare = not dataset.crs and np.array_equal(np.abs(transform[:5]), IDENTITY[:5])
    if not dataset.transform.is_identity and (names or not is_bare):
        return _with_system(Georeference(transform, _system(dataset.crs, side_files), source))
    points, their_crs = dataset.gcps
    if len(points) > 2 and (crs := _system(their_crs, side_files)):
        table = tuple((point.col, point.row, point.x, point.y) for point in points)
        return Georeference(IDENTITY, crs, f"the tie points of {source}", tie_points=table)
    if rpcs := dataset.tags(ns="RPC"):
        return Georeference(IDENTITY, WGS84, f"the RPCs of {source}", rpcs=tuple(sorted(rpcs.items())))
    return None


def _with_system(grid: Georeference) -> Georeference:
    """A grid that names no system is taken as degrees or as metres, by its numbers."""
    if grid.crs:
        return grid
    a, _, c, d, _, f = grid.transform
    if math.hypot(a, d) < _LARGEST_PIXEL_IN_DEGREES and abs(c) <= 360 and abs(f) <= 90:
        return grid._replace(crs=WGS84, source=f"{grid.source}, taken as degrees of WGS 84")
    return grid._replace(source=f"{grid.source}, taken as metres, with no .prj to say where")


def _tried_out(found: Georeference, middle: Point) -> Georeference:
    """In the form in which it can be used, so that nothing fails later, in the middle of a job."""
    try:
        with rasterio.Env():
            if found.crs and not _is_on_earth(CRS.from_user_input(found.crs)):
                found = found.on_a_local_grid()
            if found.crs and found.tie_points:
                found = _on_a_plane(found)
            if found.tie_points and not _allow_a_curve(found.tie_points):
                found = _as_affine(found)
            area = abs(np.linalg.det(found.metres_at(middle)))
    except Exception as error:  # The errors of PROJ and GDAL have no public class.
        raise UnusablePlaceError(f"the georeferencing from {found.source} gives no place on Earth") from error
    if not 0 < area < math.inf:
        raise UnusablePlaceError(f"the georeferencing from {found.source} gives its pixels no size")
    return found


def _is_on_earth(crs: CRS) -> bool:
    return bool(crs.is_geographic or crs.is_projected)


def _on_a_plane(found: Georeference) -> Georeference:
    """A polynomial through tie points fails where their map has a seam or a pole, so they are moved."""
    table = np.array(found.tie_points)
    lon_lat = reprojected(table[:, 2:], found.crs, WGS84)
    middle = np.linalg.norm(table[:, :2] - table[:, :2].mean(axis=0), axis=1).argmin()
    plane = plane_round(*lon_lat[middle])
    table[:, 2:] = reprojected(lon_lat, WGS84, plane)
    return found._replace(crs=plane, tie_points=tuple(map(tuple, table.tolist())))


def _allow_a_curve(tie_points: Sequence[Sequence[float]]) -> bool:
    """Whether they fix the quadratic that GDAL fits to six or more. Two rows of points do not."""
    pixels = np.array(tie_points)[:, :2]
    x, y = ((pixels - pixels.mean(axis=0)) / np.ptp(pixels, axis=0).clip(1)).T
    terms = np.column_stack([np.ones(len(x)), x, y, x * x, x * y, y * y])
    return len(terms) >= terms.shape[1] and bool(np.linalg.cond(terms) < _WORST_CONDITION)


def _as_affine(found: Georeference) -> Georeference:
    points = [GroundControlPoint(row, column, x, y) for column, row, x, y in found.tie_points]
    pixels = np.array(found.tie_points)[:, :2]
    if np.linalg.matrix_rank(pixels - pixels[0]) < 2:
        raise ValueError("the tie points lie in a line")
    return found._replace(transform=tuple(from_gcps(points))[:6], tie_points=())


def _system(own: CRS | None, side_files: Mapping[str, Path]) -> str:
    """The picture's own, or else that of its .prj, which GIS programs write but GDAL does not look for."""
    if own:
        return str(own.to_wkt())
    text = _read(side_files[".prj"]).decode(errors="replace").strip() if ".prj" in side_files else ""
    if not text:
        return ""
    # Not CRS.from_user_input, which would also follow a path or an address.
    try:
        if text.upper().startswith("EPSG:"):
            return str(CRS.from_epsg(text.partition(":")[2]).to_wkt())
        return str((CRS.from_proj4(text) if text.startswith("+") else CRS.from_wkt(text)).to_wkt())
    except (CRSError, ValueError):
        raise UnusablePlaceError(f"{side_files['.prj'].name} names no known coordinate system") from None


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise WakelineError(f"{file}: cannot be read: {error.strerror}") from error
