"""Speeds, courses and places from each kind of georeferencing, and from pixels that are not square."""

import csv
import json
import math

import av
import cv2
import numpy as np
import pytest
import rasterio
from rasterio.control import GroundControlPoint
from rasterio.rpc import RPC
from rasterio.transform import Affine
from rasterio.warp import transform

from tests.clips import project_with_path, write_folder, write_shown, write_video
from tests.media.test_rasters import write_tiff
from tracker_core import Box, Survey, WakelineError, export, open_clip, open_project, report, save_area
from tracker_core.analysis.rendering import Look, Renderer
from tracker_core.analysis.scale import Scale
from tracker_core.media import places
from tracker_core.media.georeference import ControlPoint, Georeference
from tracker_core.progress import unwatched

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
FRAMES = 16
SEA = np.full((96, 160, 3), 60, np.uint8)
EASTWARD = [(72.0 + frame, 48.0) for frame in range(FRAMES)]
STANDING = [(80.0, 48.0)] * FRAMES
UTM = "EPSG:32650"


def tiffs(folder, tags_of):
    for frame in range(FRAMES):
        write_tiff(folder / f"{frame}.tif", SEA[None, ..., 0], **tags_of(frame))
    return open_clip(folder)


def lon_lat_near(lon, lat, pixels):
    """Of a grid of 1 m pixels, north up, whose pixel (80, 48) is at a place."""
    east, north = (np.subtract(pixels, (80, 48)) * (1, -1)).T
    return np.array(
        transform(f"+proj=aeqd +lon_0={lon} +lat_0={lat} +datum=WGS84", "EPSG:4326", east, north)
    ).T


def rpcs(lon, lat, column=79.5):
    """Pixels of 1e-5°, with the centre of `column` at a place that lies 500 m high, seen from a slant."""

    def terms(*first):
        return [*first, *[0] * (20 - len(first))]

    return RPC(
        height_off=500,
        height_scale=500,
        lat_off=lat,
        lat_scale=0.01,
        long_off=lon,
        long_scale=0.01,
        line_off=47.5,
        line_scale=1000,
        samp_off=column,
        samp_scale=1000,
        line_num_coeff=terms(0, 0, -1),
        line_den_coeff=terms(1),
        samp_num_coeff=terms(0, 1, 0, 0.1),
        samp_den_coeff=terms(1),
    )


def rows_exported(project, clip, path):
    export(project, clip, path)
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("grid", [(2, 2), (3, 2), (5, 2), (4, 4)])
@pytest.mark.parametrize(
    ("lon", "lat", "lowest_lon"),
    [(180, -17, -180), (0, 51, 0), (200, 20, 0), (30, 89.9999, -180), (0, -90, -180)],
)
def test_tie_points_hold_at_seams_and_poles(tmp_path, lon, lat, lowest_lon, grid):
    pixels = [(x, y) for x in np.linspace(0, 160, grid[0]) for y in np.linspace(0, 96, grid[1])]
    points = [
        GroundControlPoint(y, x, (own_lon - lowest_lon) % 360 + lowest_lon, own_lat)
        for (x, y), (own_lon, own_lat) in zip(pixels, lon_lat_near(lon, lat, pixels), strict=True)
    ]
    write_tiff(tmp_path / "0.tif", SEA[None, ..., 0], gcps=points, crs="EPSG:4326")
    place, probes = open_clip(tmp_path).georeference, np.array([(10.0, 20), (150, 70)])
    assert place.lon_lat(probes) == pytest.approx(lon_lat_near(lon, lat, probes), abs=1e-4)
    assert np.linalg.svd(place.metres_at((80, 48)))[1] == pytest.approx([1, 1], abs=1e-4)


def test_a_ship_crosses_the_180th_meridian_between_tie_points(tmp_path):
    corners = [(0, 0), (160, 0), (0, 96), (160, 96)]
    lon_lat = lon_lat_near(180, -17, corners)
    points = [GroundControlPoint(y, x, *place) for (x, y), place in zip(corners, lon_lat, strict=True)]
    clip = tiffs(tmp_path / "clip", lambda _: {"gcps": points, "crs": "EPSG:4326"})
    rows = rows_exported(project_with_path(clip, EASTWARD, fps=10.65), clip, tmp_path / "out.csv")
    assert {(float(row["speed_mps"]), float(row["course_deg"])) for row in rows} == {(10.65, 90)}
    assert float(rows[0]["lon"]) > 179.99 and float(rows[-1]["lon"]) < -179.99


def following_by_tags(folder):
    return tiffs(folder, lambda n: {"crs": UTM, "transform": Affine(1, 0, 500_000 + n, 0, -1, 2e6)})


def following_across_the_seam(folder):
    def corner(frame):
        return (179.99992 + frame / 111_319.5 + 180) % 360 - 180

    return tiffs(folder, lambda n: {"crs": "EPSG:4326", "transform": Affine(1e-5, 0, corner(n), 0, -1e-5, 0)})


def following_by_rpcs(folder):
    return tiffs(folder, lambda n: {"rpcs": rpcs(10, 0, 79.5 - n / 1.113195)})


def following_by_world_files(folder):
    write_folder(folder, [SEA] * FRAMES)
    (folder / "0001.prj").write_text(rasterio.CRS.from_string(UTM).to_wkt())
    for frame in set(range(FRAMES)) - {6}:
        (folder / f"{frame + 1:04}.pgw").write_text(f"1\n0\n0\n-1\n{500_000 + frame}\n2000000\n")
    return open_clip(folder)


@pytest.mark.parametrize(
    "make", [following_by_tags, following_across_the_seam, following_by_rpcs, following_by_world_files]
)
def test_frames_that_follow_a_ship_give_its_speed_also_in_a_crop_and_without_the_clip(tmp_path, make):
    clip = make(tmp_path / "clip")
    project = project_with_path(clip, STANDING, fps=10)
    save_area(project, clip, Box(40, 20, 80, 60), tmp_path / "area")
    export(project, clip, tmp_path / "job.h5")
    last_places = []
    for each in (
        (project, clip),
        open_project(tmp_path / "area/tracks.h5"),
        (open_project(tmp_path / "job.h5")[0], None),
    ):
        row = rows_exported(*each, tmp_path / f"{len(last_places)}.csv")[-1]
        assert (float(row["speed_mps"]), float(row["course_deg"])) == pytest.approx((10, 90), abs=0.02)
        last_places.append((float(row["lon"]), float(row["lat"])))
    assert np.ptp(last_places, axis=0).max() < 2e-7


def test_each_frame_of_a_long_clip_has_its_own_grid_even_if_it_is_turned(tmp_path, monkeypatch):
    monkeypatch.setattr(places, "_STORED_FRAMES", 3)
    grids = [
        Affine(1, 0, 500_000 + n**2, 0, -1, 2e6) @ Affine.rotation(3 * n) @ Affine.scale(1 + n / 50)
        for n in range(FRAMES)
    ]
    clip = tiffs(tmp_path / "clip", lambda n: {"crs": UTM, "transform": grids[n]})
    path = [~grid @ (500_100, 2e6 - 20 - n) for n, grid in enumerate(grids)]
    (measured,) = Survey(project_with_path(clip, path, fps=10), clip).all()
    assert measured.speeds == pytest.approx(10, abs=0.01)
    assert measured.course.value == pytest.approx(180, abs=0.1)


@pytest.mark.parametrize("lon", [114.2, 179.9999])
@pytest.mark.parametrize("side_file", ["", "RPB", "RPCTXT"])
def test_rpcs_place_a_frame_at_the_scenes_height(tmp_path, lon, side_file):
    options = {"profile": "BASELINE", side_file: "YES"} if side_file else {}
    write_tiff(tmp_path / "0.tif", SEA[None, ..., 0], rpcs=rpcs(lon, 22), **options)
    assert (len(open_clip(tmp_path).files()) > 1) == bool(side_file)
    found = open_clip(tmp_path).georeference.lon_lat(np.array([(80.0, 48), (130, 28)]))
    assert found.ravel() == pytest.approx([lon, 22, (lon + 180.0005) % 360 - 180, 22.0002], abs=1e-7)


@pytest.mark.parametrize(("unit", "metres"), [('"metre",1', 1), ('"foot",0.3048', 0.3048)])
def test_a_local_system_gives_a_scale_and_no_place(tmp_path, unit, metres):
    crs = rasterio.CRS.from_wkt(f'LOCAL_CS["site",UNIT[{unit}]]')
    clip = tiffs(tmp_path / "clip", lambda _: {"crs": crs, "transform": Affine(2, 0, 100, 0, -2, 100)})
    project = project_with_path(clip, EASTWARD, fps=10)
    row = rows_exported(project, clip, tmp_path / "out.csv")[5]
    assert float(row["speed_mps"]) == pytest.approx(20 * metres, abs=0.01) and "lon" not in row
    stored_by_format_3 = Georeference.of_record([[2, 0, 100, 0, -2, 100], crs.to_wkt(), "its tags", 0])
    assert stored_by_format_3.metres_at((0, 0)) == pytest.approx(np.diag([2, -2]) * metres)


@pytest.mark.parametrize(
    "tags",
    [
        {"crs": "EPSG:4326", "transform": Affine(1, 0, 500_000, 0, -1, 2e6)},
        {"crs": "IAU_2015:30100", "transform": Affine(1e-5, 0, 10, 0, -1e-5, 10)},
        {"crs": UTM, "gcps": [GroundControlPoint(n, n, 500_000 + n, 2e6 - n) for n in (0, 10, 20)]},
    ],
    ids=["metres called degrees", "the Moon", "tie points in a line"],
)
def test_georeferencing_that_places_nothing_is_named_and_left_out(tmp_path, tags):
    write_tiff(tmp_path / "0.tif", SEA[None, ..., 0], **tags)
    clip = open_clip(tmp_path)
    assert clip.georeference is None and "is not used" in clip.notes[0]


def test_a_first_frame_without_tags_does_not_cost_the_clip_its_place(tmp_path):
    tags = {"crs": UTM, "transform": Affine(2, 0, 500_000, 0, -2, 2e6)}
    clip = tiffs(tmp_path / "clip", lambda frame: tags if frame else {})
    assert Survey(project_with_path(clip, EASTWARD, fps=10), clip).all()[0].speed.value == pytest.approx(
        20, rel=1e-3
    )


@pytest.mark.parametrize("has_rpcs", [False, True])
def test_pictures_from_all_over_the_world_still_open_as_a_clip(tmp_path, has_rpcs):
    def tags(frame):
        if has_rpcs:
            return {"rpcs": rpcs(-170 + 5 * frame, 80 - 7 * frame)}
        return {"crs": f"EPSG:{32601 + 3 * frame}", "transform": Affine(1, 0, 500_000, 0, -1, 5e5 * frame)}

    clip = tiffs(tmp_path / "clip", tags)
    assert len(rows_exported(project_with_path(clip, STANDING[:1]), clip, tmp_path / "out.csv")) == 1


def test_side_files_place_pictures_and_videos_alike(tmp_path):
    video, folder = write_video(tmp_path / "clip.mp4", 2), write_folder(tmp_path / "clip", [SEA])
    (tmp_path / "clip.WLD").write_bytes(b"\xef\xbb\xbf0,5\r\n0\r\n0\r\n-0,5\r\n500000,25\r\n1999999,75\r\n")
    (tmp_path / "clip.prj").write_text(UTM)
    (folder / "0001.png.aux.xml").write_text(
        f"<PAMDataset><SRS>{UTM}</SRS><GeoTransform>500000,0.5,0,2000000,0,-0.5</GeoTransform></PAMDataset>"
    )
    for path, source in ((video, "clip.WLD"), (folder, "0001.png.aux.xml")):
        place = open_clip(path).georeference
        assert (place.transform, place.source) == ((0.5, 0, 500_000, 0, -0.5, 2e6), source)
        assert place.lon_lat(np.zeros((1, 2)))[0, 0] == pytest.approx(117)


@pytest.mark.parametrize("text", ["", "1\n0\n0\n", "a\nb\nc\nd\ne\nf\n", "0\n0\n0\n0\n5\n5\n"])
def test_a_damaged_world_file_is_named(tmp_path, text):
    (write_folder(tmp_path / "clip", [SEA]) / "0001.pgw").write_text(text)
    with pytest.raises(WakelineError, match=r"0001\.pgw: is not a world file"):
        open_clip(tmp_path / "clip")


@pytest.fixture
def wide_pixels(tmp_path):
    """A disc 40 px across as shown, in pixels of 2:1, and a target that goes north-east as shown."""
    picture = cv2.ellipse(SEA.copy(), (130, 60), (10, 20), 0, 0, 360, (255, 255, 255), -1)
    clip = open_clip(write_shown(tmp_path / "wide.mp4", [picture] * FRAMES, 2))
    return project_with_path(clip, [(30 + n, 70 - 2 * n) for n in range(FRAMES)], gsd=1), clip


def test_wide_pixels_give_the_course_as_shown_also_in_a_crop(wide_pixels, tmp_path):
    project, clip = wide_pixels
    save_area(project, clip, Box(10, 10, 80, 80), tmp_path / "area")
    for each in (project, open_project(tmp_path / "area/tracks.h5")[0]):
        (measured,) = Survey(each).all()
        assert (measured.course.value, measured.speed.value) == pytest.approx((45, 25 * math.hypot(2, 2)))
    assert "2 × 1 m/px" in Scale.of(project).describe_length()


def test_wide_pixels_give_true_lengths_and_true_places_from_two_control_points(wide_pixels):
    project, clip = wide_pixels
    for path, size in ((EASTWARD, (21.5, 9.5)), ([(80, 20 + 2 * n) for n in range(FRAMES)], (5.5, 41.5))):
        length, width = Survey(project_with_path(clip, path, size, gsd=1)).all()[0].size
        assert (length.value, width.value) == pytest.approx((40, 8), rel=0.01)
    pixels = np.array([(10.0, 10), (150, 80), (10, 80)])
    truth = lon_lat_near(114, 22, pixels * (2, 1))
    project.control_points = tuple(ControlPoint(*row) for row in np.hstack([pixels, truth])[:2].tolist())
    assert Scale.of(project).georeference.lon_lat(pixels) == pytest.approx(truth, abs=1e-7)


def test_wide_pixels_are_rendered_in_proportion(wide_pixels, tmp_path):
    Renderer(*wide_pixels, Look(labels=False)).still(0, tmp_path / "still.png")
    still = cv2.imread(str(tmp_path / "still.png"))
    _, _, width, height = cv2.boundingRect(cv2.inRange(still[:-60], (250,) * 3, (255,) * 3))
    assert still.shape[1] / still.shape[0] == pytest.approx(320 / 96, rel=0.01)
    assert width == pytest.approx(height, rel=0.06)


def test_every_output_says_which_rate_and_scale_it_used(tmp_path):
    clip = following_by_tags(tmp_path / "clip")
    project = project_with_path(clip, STANDING, fps=10)
    facts = "a capture rate of 10 fps, as typed", "1 m/px, from its GeoTIFF tags"
    renderer = Renderer(project, clip, Look())
    renderer.video(range(2), tmp_path / "out.mp4", unwatched)
    with av.open(tmp_path / "out.mp4") as video:
        texts = [video.metadata["comment"], json.dumps(renderer.notes)]
    for write, name in ((export, "out.geojson"), (export, "out.kml"), (report, "out.html")):
        texts += [" ".join(write(project, clip, tmp_path / name)), (tmp_path / name).read_text("utf-8")]
    assert [all(fact in text for fact in facts) for text in texts] == [True] * 8
