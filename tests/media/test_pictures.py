"""Which pictures a clip gives, which way up, and how bright."""

import os
import subprocess
import sys
from fractions import Fraction

import av
import numpy as np
import pytest
from av.stream import Disposition

from tests.clips import numbered, numbers_of, write_folder, write_shown, write_streams, write_video
from tests.media.test_rasters import write_tiff
from tracker_core import WakelineError, open_clip

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
FOOTAGE = (160, 96), 12, Disposition(0)


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
@pytest.mark.parametrize(
    "other",
    [
        ((64, 48), 1, Disposition.default),
        ((640, 480), 1, Disposition.default),
        ((640, 480), 1, Disposition.attached_pic),
        ((80, 48), 12, Disposition.default),
    ],
    ids=["thumbnail", "poster", "cover", "preview"],
)
def test_the_footage_is_read_whatever_stream_comes_first(tmp_path, suffix, other):
    clip = open_clip(write_streams(tmp_path / f"clip.{suffix}", [other, FOOTAGE]))
    assert (clip.width, numbers_of(clip)) == (160, list(range(12)))


def test_cover_art_alone_is_no_video(tmp_path):
    with av.open(tmp_path / "song.mp3", "w") as container:
        sound = container.add_stream("mp3", 44_100, layout="mono")
        cover = container.add_stream("mjpeg", width=160, height=96, pix_fmt="yuvj420p")
        container.mux(cover.encode(av.VideoFrame.from_ndarray(numbered(1), "bgr24")) + cover.encode())
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 44_100), np.int16), "s16", "mono")
        silence.sample_rate = 44_100
        container.mux(sound.encode(silence) + sound.encode())
    with pytest.raises(WakelineError, match="holds no video"):
        open_clip(tmp_path / "song.mp3")


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("is_mirrored", [False, True])
def test_frames_are_turned_and_mirrored_as_the_display_matrix_asks(tmp_path, degrees, is_mirrored):
    stored = np.kron(np.arange(0, 240, 40, np.uint8).reshape(2, 3, 1), np.ones((32, 32, 3), np.uint8))
    with av.open(tmp_path / "clip.mp4", "w") as container:
        stream = container.add_stream("libx264", rate=25, width=96, height=64)
        stream.set_display_rotation(degrees, hflip=is_mirrored)  # Anticlockwise, and then mirrored.
        container.mux(stream.encode(av.VideoFrame.from_ndarray(stored, "bgr24")) + stream.encode())
    shown = np.rot90(stored, degrees // 90)
    shown = shown[:, ::-1] if is_mirrored else shown
    assert np.abs(open_clip(tmp_path / "clip.mp4").frame(0) - shown.astype(int)).mean() < 3


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "avi"])
def test_pixel_aspect_is_read_and_frames_keep_their_stored_size(tmp_path, suffix):
    clip = open_clip(write_shown(tmp_path / f"clip.{suffix}", list(map(numbered, range(20))), Fraction(4, 3)))
    assert (clip.width, clip.height, clip.pixel_aspect) == (160, 96, pytest.approx(4 / 3))


def test_a_quarter_turn_turns_the_pixels_too(tmp_path):
    clip = open_clip(write_shown(tmp_path / "clip.mp4", [numbered(0)], 2, (0, 1, -1, 0)))
    assert (clip.width, clip.height, clip.pixel_aspect) == (96, 160, 0.5)


def write_deep(folder, kind, frames):
    if kind == "png":
        return write_folder(folder, frames)
    if kind == "tif":
        for index, frame in enumerate(frames):
            write_tiff(folder / f"{index}.tif", frame[None], nodata=7777)
        return folder
    with av.open(path := folder.with_suffix(".mkv"), "w") as container:
        stream = container.add_stream("ffv1", 25, width=80, height=60, pix_fmt="gray16le")
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "gray16le")))
        container.mux(stream.encode())
    return path


@pytest.mark.parametrize("kind", ["png", "tif", "mkv"])
@pytest.mark.parametrize(
    ("low", "high", "count"),
    [(0, 0, 1), (0, 0, 7), (65_535, 65_535, 1), (4095, 4095, 1), (7777, 7777, 1), (1, 9, 1), (1, 60_000, 1)],
    ids=["zero", "mostly zero", "saturated", "saturated at 12 bits", "no data", "dark", "noise"],
)
def test_deep_frames_are_usable_whatever_the_first_ones_hold(tmp_path, kind, low, high, count):
    rng = np.random.default_rng(0)
    bad = rng.integers(low, high, (60, 80), np.uint16, endpoint=True)
    ground = rng.integers(1000, 3000, (60, 80), np.uint16)
    clip = open_clip(write_deep(tmp_path / "clip", kind, [bad] * count + [ground] * (10 - count)))
    assert clip.frame(9).mean() == pytest.approx(98, abs=5)
    assert clip.frame(9).std() > 50


READ_WITH_FEW_DESCRIPTORS = """
import resource, sys
from tests.clips import number_on
from tracker_core import Box, open_clip
from tracker_core.media import area_cache, clip
from tracker_core.media.read_ahead import read_ahead
from tracker_core.progress import unwatched

clip.LARGE_PIXELS = 100
resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48))
video = open_clip(sys.argv[1])
cached = area_cache.with_area(video, Box(0, 0, 150, 60))
assert cached.fill(unwatched) == 120
for each in (video, cached):
    views = list(read_ahead(each, range(119, -1, -1)))
    assert [number_on(view[:60, :150]) for view in views] == list(range(119, -1, -1))
"""


@pytest.mark.skipif(os.name != "posix", reason="it sets a POSIX limit")
def test_frames_of_a_large_video_hold_no_file_descriptors(tmp_path, pytestconfig):
    command = [sys.executable, "-c", READ_WITH_FEW_DESCRIPTORS, write_video(tmp_path / "clip.mp4", 120)]
    result = subprocess.run(command, capture_output=True, text=True, cwd=pytestconfig.rootpath)
    assert result.returncode == 0, result.stderr
