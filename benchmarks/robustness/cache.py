"""The videos that the benchmark makes, kept in the user's cache folder."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

from tracker_core.files import cache_folder, make_folder, replacing
from tracker_core.geometry import Image
from tracker_core.media.pyav import av

VERSION = 1
"""Raise it after any change to the pictures or the truth, including one to the renderer that they share
with training."""


def cached_path(name: str) -> Path:
    folder = cache_folder("robustness") / f"version-{VERSION}"
    make_folder(folder)
    return folder / name


def write_h264(path: Path, images: Iterable[Image], size: tuple[int, int], fps: Fraction, crf: int) -> None:
    """Encode on one thread, so that the pictures do not depend on the number of cores."""
    options = {"crf": str(crf), "preset": "veryfast", "g": "50", "threads": "1"}
    with replacing(path) as scratch, av.open(scratch, "w", format="mp4") as container:
        stream = container.add_stream("libx264", fps, options, width=size[0], height=size[1])
        for image in images:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode())
