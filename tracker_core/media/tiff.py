"""TIFF and GeoTIFF pictures of any depth and any number of bands, read a window at a time."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import rasterio
from rasterio.enums import ColorInterp
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from tracker_core.cores import usable_cores
from tracker_core.geometry import Frame, Image
from tracker_core.media.clip import LARGE_PIXELS, DamagedFrameError, check_size
from tracker_core.media.lazy import LazyFrame
from tracker_core.media.stretch import Stretch, valid_values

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
        name = f"GTIFF_DIR:{self.number}:{self.file.absolute()}" if self.number else str(self.file.absolute())
        try:
            with (
                rasterio.Env(**_SETTINGS, GDAL_NUM_THREADS=threads),
                rasterio.open(name, driver="GTiff") as dataset,
            ):
                check_size(self.file, dataset.width, dataset.height)
                yield dataset
        except (RasterioError, UnicodeError) as error:
            where = f"page {self.number} " if self.number else ""
            raise DamagedFrameError(f"{self.file}: {where}is damaged or not an image") from error


def pages_of(file: Path) -> list[Page]:
    with Page(file).opened() as dataset:
        return [Page(file, int(name.split(":")[1])) for name in dataset.subdatasets] or [Page(file)]


class Rendering(NamedTuple):
    """How the bands of a clip's frames become a picture."""

    bands: list[int]
    """Blue, green and red; or one for grey."""
    notes: list[str]

    @classmethod
    def of(cls, page: Page) -> "Rendering":
        with page.opened() as dataset:
            meanings, count = list(dataset.colorinterp), dataset.count
        colours = ColorInterp.blue, ColorInterp.green, ColorInterp.red
        if set(colours) <= set(meanings):
            return cls([meanings.index(colour) + 1 for colour in colours], [])
        if count < 3:
            return cls([1], [])
        # Satellites number their bands by wavelength, and cameras begin with red.
        blue, green, red = (1, 2, 3) if count > 3 else (3, 2, 1)
        note = (
            f"its {count} bands have no colours; {red}, {green} and {blue} are shown as red, green and blue"
        )
        return cls([blue, green, red], [note])

    def sample(self, page: Page) -> np.ndarray:
        """The page's `valid_values`."""
        with page.opened() as dataset:
            parts = [self._bands(dataset, window) for window in _sample_windows(dataset)]
            return valid_values(np.hstack(parts), dataset.nodata)

    def read(self, dataset: rasterio.DatasetReader, window: Window, stretch: Stretch | None) -> Image:
        pixels = self._bands(dataset, window)
        if stretch:
            pixels = stretch(pixels)
        if dataset.colorinterp[0] == ColorInterp.palette:
            colours = dataset.colormap(1)
            return np.array([colours.get(value, (0, 0, 0))[2::-1] for value in range(256)], np.uint8)[pixels]
        return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)

    def _bands(self, dataset: rasterio.DatasetReader, window: Window) -> np.ndarray:
        return _bands_last(dataset, self.bands if dataset.count >= max(self.bands) else [1], window)


def read_page(
    page: Page,
    rendering: Rendering,
    stretch_for: Callable[[str], Stretch | None],
    report: Callable[[DamagedFrameError], None],
) -> Frame:
    """`stretch_for` is given the name of the page's data type."""
    with page.opened() as dataset:
        read = partial(rendering.read, stretch=stretch_for(dataset.dtypes[0]))
        if dataset.width * dataset.height > LARGE_PIXELS:
            return TiffFrame(page, dataset.width, dataset.height, read, report)
        return read(dataset, Window(0, 0, dataset.width, dataset.height))


class TiffFrame(LazyFrame):
    """What cannot be read of it is black, and is reported. Any thread may use it."""

    def __init__(
        self,
        page: Page,
        width: int,
        height: int,
        read: Callable[[rasterio.DatasetReader, Window], Image],
        report: Callable[[DamagedFrameError], None],
    ) -> None:
        self._page, self._read_window, self._report = page, read, report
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
            return self._read_window(dataset, Window(left, top, columns, rows))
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
