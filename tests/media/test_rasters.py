"""TIFF in its many forms, and frames too large to convert whole."""

import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

import av
import cv2
import numpy as np
import pytest
import rasterio

from tests.clips import number_on, numbered, write_folder, write_video
from tracker_core import Box, Target, WakelineError, load, open_clip, open_project, save_area, track
from tracker_core.media import area_cache, clip, tiff
from tracker_core.media.lazy import LazyFrame
from tracker_core.media.read_ahead import read_ahead
from tracker_core.progress import unwatched

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


def write_tiff(path, bands, **options):
    path.parent.mkdir(exist_ok=True)
    count, height, width = bands.shape
    with rasterio.open(path, "w", "GTiff", width, height, count, dtype=bands.dtype, **options) as file:
        file.write(bands)


@pytest.fixture
def all_large(monkeypatch):
    for module in (clip, tiff):
        monkeypatch.setattr(module, "LARGE_PIXELS", 100)


@pytest.mark.parametrize("count", [1, 2, 3, 4, 8])
@pytest.mark.parametrize("kind", ["uint16", "int16", "float32", "float64"])
def test_deep_frames_show_their_target_without_flicker_and_it_is_tracked(tmp_path, kind, count):
    ground, scale = (
        np.random.default_rng(0).integers(200, 400, (90, 120)).astype(np.float32),
        1e-3 if "f" in kind else 1,
    )
    ground = cv2.GaussianBlur(ground, (0, 0), 1.5)
    for frame in range(8):
        pixels = ground.copy()
        pixels[40:46, 20 + frame : 26 + frame] = 900
        pixels[:4] = np.nan if "f" in kind else 0
        write_tiff(tmp_path / "港 #1?" / f"{frame}.tif", np.tile(pixels * scale, (count, 1, 1)).astype(kind))
    deep = open_clip(tmp_path / "港 #1?")
    assert 3 < deep.frame(0)[50:].mean() < 200 and deep.frame(7)[42, 30, 1] > deep.frame(7)[50:].max()
    assert np.array_equal(deep.frame(0)[50:], deep.frame(7)[50:])
    assert track(deep, [Target(Box(20, 40, 6, 6))]).tracks[1].box_at(7).centre == pytest.approx(
        (30, 43), abs=1
    )


def test_colours_and_palettes_come_out_as_opencv_reads_them(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (3, 20, 30), np.uint8)
    write_tiff(tmp_path / "a" / "1.tif", pixels, photometric="rgb")
    write_tiff(tmp_path / "b" / "1.tif", pixels[:1], photometric="palette")
    with rasterio.open(tmp_path / "b" / "1.tif", "r+") as file:
        file.write_colormap(1, {n: (n, 255 - n, n // 2, 255) for n in range(256)})
    for name in "ab":
        assert np.array_equal(open_clip(tmp_path / name).frame(0), cv2.imread(str(tmp_path / name / "1.tif")))


def test_the_pages_of_one_tiff_are_frames(tmp_path):
    cv2.imwritemulti(str(tmp_path / "pages.tif"), [numbered(n) for n in range(5)])
    pages = open_clip(tmp_path / "pages.tif")
    assert [number_on(pages.frame(n)) for n in (4, 0, 2)] == [4, 0, 2] and len(pages) == 5


def test_a_virtual_raster_is_not_followed_and_a_damaged_first_frame_is_passed(tmp_path):
    folder = write_folder(tmp_path / "clip", map(numbered, range(3)))
    source = f"<SimpleSource><SourceFilename>{folder}/0001.png</SourceFilename></SimpleSource>"
    band = f'<VRTRasterBand dataType="Byte" band="1">{source}</VRTRasterBand>'
    (folder / "0000.tif").write_text(f'<VRTDataset rasterXSize="160" rasterYSize="96">{band}</VRTDataset>')
    assert (len(opened := open_clip(folder)), list(opened.damaged), number_on(opened.frame(3))) == (4, [0], 2)


def test_a_giant_picture_is_refused_by_its_header(tmp_path):
    header = b"IHDR" + struct.pack(">IIBBBBB", 30_000, 30_000, 8, 2, 0, 0, 0)
    (tmp_path / "1.png").write_bytes(
        b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header))
    )
    with pytest.raises(WakelineError, match="400 megapixels"):
        open_clip(tmp_path)


def test_a_video_that_is_cut_short_gives_what_it_has_and_says_so(tmp_path):
    write_video(tmp_path / "whole.mp4", 100)
    with (
        av.open(tmp_path / "whole.mp4") as source,
        av.open(path := tmp_path / "cut.mp4", "w", options={"movflags": "faststart"}) as copy,
    ):
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in source.demux():
            packet.stream = stream
            if packet.size:
                copy.mux(packet)
    path.write_bytes(path.read_bytes()[:-900])
    cut = open_clip(path)
    assert 20 < len(cut) < 100 and "cut short" in cut.notes[0] and number_on(cut.frame(15)) == 15


@pytest.mark.parametrize("space", [1, 5])
def test_any_part_of_a_large_video_frame_is_as_ffmpeg_converts_it(tmp_path, monkeypatch, space):
    picture = cv2.resize(np.random.default_rng(0).integers(30, 220, (6, 8, 3), np.uint8), (640, 602))
    with av.open(path := tmp_path / "clip.mp4", "w") as container:
        stream = container.add_stream("libx264", width=640, height=602)
        stream.codec_context.colorspace = space
        container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")) + stream.encode())
    by_ffmpeg = open_clip(path).frame(0)
    monkeypatch.setattr(clip, "LARGE_PIXELS", 100)
    view = open_clip(path).view(0)
    assert isinstance(view, LazyFrame) and np.abs(view[:, :].astype(int) - by_ffmpeg).max() <= 4
    for top, left in ((0, 0), (1, 3), (255, 600), (300, 2)):
        assert np.array_equal(
            view[top : top + 301, left : left + 77], view[:, :][top : top + 301, left : left + 77]
        )


def test_a_large_video_is_read_backward(tmp_path, all_large):
    large = open_clip(write_video(tmp_path / "clip.mp4", 30))
    assert [number_on(view[:, :]) for view in read_ahead(large, range(29, -1, -1))] == list(range(29, -1, -1))


def test_any_part_of_a_large_tiff_is_the_same_and_damage_stays_local(tmp_path, all_large):
    pixels = np.random.default_rng(0).integers(0, 256, (3, 700, 900), np.uint8)
    write_tiff(path := tmp_path / "clip" / "1.tif", pixels, tiled=True, compress="deflate", photometric="rgb")
    large, whole = open_clip(path.parent), pixels[::-1].transpose(1, 2, 0)
    assert np.array_equal(large.view(0)[250:520, 700:1000], whole[250:520, 700:])
    path.write_bytes(path.read_bytes()[:-9000])
    assert np.array_equal(large.view(0)[:500, :], whole[:500]) and not large.damaged
    assert not large.view(0)[600:, 800:].any() and "damaged in part" in large.damage_notes[0]


def test_a_cached_area_changes_no_track_and_keeps_within_its_bound(lane, lane_folder, all_large, monkeypatch):
    plain, target = open_clip(lane_folder), Target(lane.box(lane.movers[0], 0), last=40)
    cached = area_cache.with_area(plain, Box(10, 0, 120, 100))
    monkeypatch.setattr(area_cache, "MOST_BYTES", 60 * 36_000)
    assert cached.fill(unwatched) == cached.fill(unwatched) == 60
    assert list(track(cached, [target]).tracks[1]) == list(track(plain, [target]).tracks[1])
    assert area_cache.with_area(plain, Box(0, 0, 100, 60)).fill(unwatched) == 100
    assert 100 * 18_000 <= area_cache.clear_cache() <= area_cache.MOST_BYTES and area_cache.clear_cache() == 0


def test_a_changed_frame_is_not_taken_from_the_cache(tmp_path, all_large):
    cached = area_cache.with_area(
        open_clip(folder := write_folder(tmp_path / "clip", [numbered(1)] * 2)), Box(0, 0, 150, 60)
    )
    cached.fill(unwatched)
    cv2.imwrite(str(folder / "0002.png"), numbered(6))
    assert number_on(cached.view(1)[:60, :150]) == 6


def test_boxes_keep_their_place_between_a_scene_and_an_area_saved_from_it(lane, lane_folder, tmp_path):
    scene = open_clip(lane_folder)
    project = track(scene, [Target(lane.box(lane.movers[n], 0), last=20) for n in (0, 1)])
    save_area(project, scene, Box(30, 10, 100, 80), tmp_path / "area")
    part, area = open_project(tmp_path / "area" / "tracks.h5")
    assert np.array_equal(area.frame(7), scene.frame(7)[10:90, 30:130]) and list(part.tracks) == [1]
    assert tuple(part.tracks[1].box_at(9)) == pytest.approx(
        tuple(project.tracks[1].box_at(9).moved(-30, -10))
    )
    back = load(tmp_path / "area" / "tracks.h5", clip=lane_folder)[0]
    assert back.tracks[1].rows["box"] == pytest.approx(project.tracks[1].rows["box"])


def test_readers_of_a_large_video_take_turns_and_each_gets_its_own_frames(tmp_path, all_large):
    large = open_clip(write_video(tmp_path / "clip.mp4", 60))

    def hop(seed):
        with large.reader() as reader:
            return all(
                number_on(reader.frame(n)) == n
                for n in np.random.default_rng(seed).integers(0, 60, 12).tolist()
            )

    with ThreadPoolExecutor(3) as pool:
        hopping = [pool.submit(hop, seed) for seed in range(3)]
        assert [number_on(view[:, :]) for view in read_ahead(large, range(60))] == list(range(60))
        assert all(each.result(30) for each in hopping)
