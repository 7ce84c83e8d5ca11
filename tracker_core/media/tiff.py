"""TIFF and GeoTIFF pictures of any depth and any number of bands, read a window at a time."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import rasterio
from rasterio.enums import ColorInterp
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.transform import from_gcps
from rasterio.windows import Window

from tracker_core.cores import usable_cores
from tracker_core.geometry import Frame, Image
from tracker_core.media.clip import LARGE_PIXELS, DamagedFrameError, check_size
from tracker_core.media.georeference import Georeference
from tracker_core.media.lazy import LazyFrame
from tracker_core.media.stretch import Stretch

_TILE, _STRIP = 256, 1024
_SAMPLED_WHOLE, _SAMPLES, _SAMPLE = 4_000_000, 6, 128
_MOST_TILES = 64
"""A larger part is read in one go, and not kept."""
_SETTINGS = {"GDAL_DISABLE_READDIR_ON_OPEN": "TRUE", "GDAL_CACHEMAX": 64 * 2**20}
warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)


class Page(NamedTuple):
    file: Path
    number: int = 0
    """From 1 in a file of several; else 0."""

    @contextmanager
    def opened(self, threads: int = 1) -> Iterator[rasterio.DatasetReader]:
        # Only the TIFF driver: GDAL would follow a virtual raster dressed as one to other files or hosts.
        name = f"GTIFF_DIR:{self.number}:" * bool(self.number) + str(self.file.absolute())
        try:
            with (
                rasterio.Env(**_SETTINGS, GDAL_NUM_THREADS=threads),
                rasterio.open(name, driver="GTiff") as dataset,
            ):
                check_size(self.file, dataset.width, dataset.height)
                yield dataset
        except (RasterioError, UnicodeError) as error:
            where = f"page {self.number} " * bool(self.number)
            raise DamagedFrameError(f"{self.file}: {where}is damaged or not an image") from error


def pages_of(file: Path) -> list[Page]:
    with Page(file).opened() as dataset:
        return [Page(file, int(name.split(":")[1])) for name in dataset.subdatasets] or [Page(file)]


def georeference_of(file: Path) -> Georeference | None:
    with Page(file).opened() as dataset:
        points, their_crs = dataset.gcps
        if dataset.crs and not dataset.transform.is_identity:
            return Georeference(tuple(dataset.transform)[:6], dataset.crs.to_wkt(), "its GeoTIFF tags")
        if len(points) > 2 and their_crs:
            return Georeference(
                tuple(from_gcps(points))[:6], their_crs.to_wkt(), "the tie points of its GeoTIFF tags"
            )
    return None


class Rendering(NamedTuple):
    """How the bands of a clip's first frame become a picture."""

    bands: list[int]
    """Blue, green and red; or one for grey."""
    stretch: Stretch
    notes: list[str]

    @classmethod
    def of(cls, page: Page) -> "Rendering":
        with page.opened() as dataset:
            meanings, notes = list(dataset.colorinterp), []
            if {ColorInterp.red, ColorInterp.green, ColorInterp.blue} <= set(meanings):
                bands = [
                    meanings.index(each) + 1
                    for each in (ColorInterp.blue, ColorInterp.green, ColorInterp.red)
                ]
            elif dataset.count < 3:
                bands = [1]
            else:
                # Satellites number their bands by wavelength, and cameras begin with red.
                bands = [1, 2, 3] if dataset.count > 3 else [3, 2, 1]
                notes = [
                    f"its {dataset.count} bands have no colours; {bands[2]}, {bands[1]} and {bands[0]} "
                    f"are shown as red, green and blue"
                ]
            if dataset.dtypes[0] == "uint8":
                return cls(bands, Stretch(), notes)
            sample = np.hstack([_bands_last(dataset, bands, window) for window in _sample_windows(dataset)])
            return cls(bands, Stretch.of(sample, dataset.nodata), notes)

    def read(self, dataset: rasterio.DatasetReader, window: Window) -> Image:
        pixels = self.stretch(
            _bands_last(dataset, self.bands if dataset.count >= max(self.bands) else [1], window)
        )
        if dataset.colorinterp[0] == ColorInterp.palette:
            colours = dataset.colormap(1)
            return np.array([colours.get(value, (0, 0, 0))[2::-1] for value in range(256)], np.uint8)[pixels]
        return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)


def read_page(page: Page, rendering: Rendering, report: Callable[[DamagedFrameError], None]) -> Frame:
    with page.opened() as dataset:
        if dataset.width * dataset.height > LARGE_PIXELS:
            return TiffFrame(page, dataset.width, dataset.height, rendering, report)
        return rendering.read(dataset, Window(0, 0, dataset.width, dataset.height))


class TiffFrame(LazyFrame):
    """What cannot be read of it is black, and is reported. Any thread may use it."""

    def __init__(
        self,
        page: Page,
        width: int,
        height: int,
        rendering: Rendering,
        report: Callable[[DamagedFrameError], None],
    ) -> None:
        self._page, self._rendering, self._report = page, rendering, report
        self._tiles: dict[tuple[int, int], Image] = {}
        self._whole: Image | None = None
        self._lock = threading.Lock()
        super().__init__(width, height)

    def _part(self, top: int, bottom: int, left: int, right: int) -> Image:
        rows, columns = range(top // _TILE, -(-bottom // _TILE)), range(left // _TILE, -(-right // _TILE))
        with self._lock:
            if self._whole is not None:
                return self._whole[top:bottom, left:right]
            if len(rows) * len(columns) > _MOST_TILES:
                part = self._in_strips(top, bottom, left, right)
                self._whole = part if part.shape == self.shape else None
                return part
            if missing := [
                (row, column) for row in rows for column in columns if (row, column) not in self._tiles
            ]:
                with self._page.opened() as dataset:
                    for row, column in missing:
                        self._tiles[row, column] = self._read(
                            dataset, row * _TILE, column * _TILE, _TILE, _TILE
                        )
            block = cv2.vconcat(
                [cv2.hconcat([self._tiles[row, column] for column in columns]) for row in rows]
            )
        return block[top % _TILE :, left % _TILE :][: bottom - top, : right - left]

    def _in_strips(self, top: int, bottom: int, left: int, right: int) -> Image:
        result = np.empty((bottom - top, right - left, 3), np.uint8)
        with self._page.opened(threads=usable_cores()) as dataset:
            for start in range(top, bottom, _STRIP):
                rows = min(_STRIP, bottom - start)
                result[start - top :][:rows] = self._read(dataset, start, left, rows, right - left)
        return result

    def _read(self, dataset: rasterio.DatasetReader, top: int, left: int, rows: int, columns: int) -> Image:
        rows, columns = min(rows, self.shape[0] - top), min(columns, self.shape[1] - left)
        try:
            return self._rendering.read(dataset, Window(left, top, columns, rows))
        except RasterioError:
            self._report(DamagedFrameError(f"{self._page.file}: is damaged in part"))
            return np.zeros((rows, columns, 3), np.uint8)


def _bands_last(dataset: rasterio.DatasetReader, bands: list[int], window: Window) -> np.ndarray:
    planes = dataset.read(bands, window=window)
    planes = np.abs(planes) if planes.dtype.kind == "c" else planes
    if len(bands) == 1:
        return planes[0]
    return cv2.merge(list(planes)) if planes.dtype == np.uint8 else np.dstack(list(planes))


def _sample_windows(dataset: rasterio.DatasetReader) -> list[Window]:
    width, height = dataset.width, dataset.height
    if width * height <= _SAMPLED_WHOLE or min(width, height) < _SAMPLE:
        return [Window(0, 0, width, height)]
    across, down = (
        np.linspace(0, side - _SAMPLE, _SAMPLES + 2)[1:-1].astype(int) for side in (width, height)
    )
    return [Window(x, y, _SAMPLE, _SAMPLE) for x in across for y in down]
