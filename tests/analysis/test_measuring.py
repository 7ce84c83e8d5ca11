import json
import math
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from rasterio.transform import Affine
from rasterio.warp import transform

from tests.clips import write_folder
from tests.media.test_rasters import write_tiff
from tracker_core import State, Survey, Target, WakelineError, export, open_clip, open_project, track
from tracker_core.analysis.relations import closest_approach, passages
from tracker_core.annotations.project import ClipFacts, Project, Zone
from tracker_core.annotations.rows import NO_RUN, new_rows
from tracker_core.annotations.track import Track
from tracker_core.media.georeference import ControlPoint, Georeference

NAME = '<b>&"=1+1'
GRIDS = {
    "EPSG:32650": Affine(0.92, 0.1, 205_000, 0.1, -0.92, 2_468_000),
    "EPSG:4326": Affine(1.6e-5, 0, 10.7, 0, -0.8e-5, 59.9),
}


def measured(*paths, unseen=(), **fields):
    rng, tracks = np.random.default_rng(1), {}
    for number, path in enumerate(paths, 1):
        boxes = np.hstack(
            [path + rng.normal(0, 0.15, path.shape) - (10, 3), np.tile((20, 6), (len(path), 1))]
        )
        tracks[number] = Track(number, rows=new_rows(range(len(path)), boxes, State.TRACKED))
        tracks[number].rows["state"][list(unseen)] = State.PREDICTED
    return Survey(Project(ClipFacts(Path("clip"), len(paths[0]), 999, 999), tracks, **fields)).all()


def sailing(speeds, headings=0.0, start=(100, 100)):
    steps = np.asarray(speeds) * np.exp(1j * np.radians(headings))
    return np.column_stack([steps.real, steps.imag]).cumsum(axis=0) + start


@pytest.fixture(scope="module")
def tracked(lane, lane_folder):
    return track(
        open_clip(lane_folder), [Target(lane.box(mover, 0)) for mover in lane.movers[:3]], fps=10, gsd=2
    )


@pytest.mark.parametrize("is_imported", [False, True])
def test_speed_and_course_are_over_the_ground_and_an_anchored_ship_stands(tracked, lane_folder, is_imported):
    project = replace(tracked, tracks=dict(tracked.tracks))
    for number, each in project.tracks.items() if is_imported else ():
        rows = each.rows.copy()
        rows["run"] = NO_RUN
        project.tracks[number] = each.with_rows(rows)
    ship, car, anchored = Survey(project, open_clip(lane_folder)).all()
    assert (ship.speed.value, car.speed.value) == pytest.approx((18, 20), rel=0.02)
    assert (ship.course.value, car.course.value) == pytest.approx((90 + math.degrees(0.2), 90), abs=2)
    assert abs(ship.size[0].value - 60) < ship.size[0].margin < 15
    assert not anchored.speeds.any() and math.isnan(anchored.course.value) and anchored.distance.value == 0


def test_a_run_that_took_a_wake_for_the_ground_does_not_change_the_speed(tracked, lane_folder):
    (run,) = tracked.tracks[1].runs.values()
    steps = run.steps.copy()
    steps["offset"][:, 0] += 0.5 * steps["frame"]
    misled = replace(tracked, tracks={1: replace(tracked.tracks[1], runs={1: replace(run, steps=steps)})})
    assert Survey(misled, open_clip(lane_folder)).all()[0].speed.value == pytest.approx(18, rel=0.02)


def test_a_stop_and_a_turn_are_found_where_they_are():
    frames = np.arange(400)
    (found,) = measured(
        sailing((frames < 100) | (frames >= 180), np.interp(frames, [250, 310], [0, 90])), fps=10
    )
    ((first, last, seconds),), ((_, _, degrees),) = found.stops, found.turns
    assert (first, last) == pytest.approx((100, 180), abs=8) and abs(seconds.value - 8) < seconds.margin
    assert degrees.value == pytest.approx(90, abs=6) and found.distance.value == pytest.approx(320, rel=0.02)


def test_an_unseen_stretch_widens_the_interval_and_repeated_frames_change_no_speed():
    (whole,), (gapped,) = (measured(sailing(np.ones(200)), unseen=gap) for gap in ((), range(80, 120)))
    assert (
        gapped.speed_margins[100] > 3 * whole.speed_margins[100] and gapped.speed.margin > whole.speed.margin
    )
    (padded,) = measured(sailing(np.tile([2.5, 0, 0, 2.5, 0], 40)))
    assert padded.speeds[10:-10] == pytest.approx(1, rel=0.02)


def test_lines_zones_and_the_closest_approach():
    paths = (
        sailing(np.ones(200)),
        sailing(np.ones(200), 180, (300, 130)),
        sailing(np.zeros(200), start=(150, 110)),
    )
    east, west, standing = found = measured(*paths, fps=10, gsd=2)
    line = Zone("", ((150, 120), (150, 90)))
    assert [(each.track, each.inward, each.outward) for each in passages(line, found)] == [
        (1, [pytest.approx(49, abs=1)], [])
    ]
    zone = Zone("", ((120, 90), (170, 90), (170, 140), (120, 140)))
    assert [each.inside.value for each in passages(zone, found)] == pytest.approx([5, 5, 19.9], abs=0.11)
    frame, distance = closest_approach(east, west)
    assert (frame, distance.value) == pytest.approx((99, 60), abs=1.1) and standing.speed.value == 0


def on_the_grid(crs, points):
    return np.array(transform(crs, "EPSG:4326", *(GRIDS[crs] * tuple(np.transpose(points))))).T


@pytest.fixture(params=GRIDS)
def georeferenced(request, lane, tmp_path):
    crs = request.param
    for frame in range(60):
        bands = lane.render(frame).transpose(2, 0, 1)[::-1]
        write_tiff(
            tmp_path / "clip" / f"{frame}.tif", bands, crs=crs, transform=GRIDS[crs], photometric="rgb"
        )
    clip = open_clip(tmp_path / "clip")
    project = track(clip, [Target(lane.box(lane.movers[0], 20), 20)], fps=10)
    project.tracks[1] = replace(project.tracks[1], label=NAME)
    truth = [
        lane.box(lane.movers[0], n).moved(*np.negative(lane.camera.offset(n))).centre for n in range(20, 60)
    ]
    return project, clip, on_the_grid(crs, truth), np.abs(np.diff(on_the_grid(crs, [(0, 0), (1, 1)]), axis=0))


def test_geojson_read_by_gdal_lies_within_a_pixel_of_the_truth(georeferenced, tmp_path):
    import pyogrio.raw
    import shapely

    project, clip, truth, a_pixel = georeferenced
    export(project, clip, tmp_path / "job.h5")
    export(open_project(tmp_path / "job.h5")[0], clip, tmp_path / "out.geojson")
    about, _, (geometry,), values = pyogrio.raw.read(tmp_path / "out.geojson", columns=["label", "speed_mps"])
    assert (np.abs(shapely.get_coordinates(shapely.from_wkb(geometry)) - truth) < a_pixel).all()
    assert (about["crs"], values[0][0]) == ("EPSG:4326", NAME)
    east, north = np.radians(truth[-1] - truth[0]) * 6_371_000 * (math.cos(math.radians(truth[0, 1])), 1)
    assert values[1][0] == pytest.approx(math.hypot(east, north) / 3.9, rel=0.02)
    export(project, clip, tmp_path / "out.csv")
    row = dict(
        zip(
            *(line.rsplit(",", 7)[1:] for line in (tmp_path / "out.csv").read_text().splitlines()[:2]),
            strict=True,
        )
    )
    assert float(row["course_deg"]) == pytest.approx(math.degrees(math.atan2(east, north)), abs=2)
    assert (np.abs(np.array([row["lon"], row["lat"]], float) - truth[0]) < a_pixel).all()


def test_kml_has_a_time_for_each_place_and_keeps_a_name_as_text(georeferenced, tmp_path):
    project, clip, truth, a_pixel = georeferenced
    project.start = "2024-05-17T11:30:00+02:00"
    export(project, clip, tmp_path / "out.kml")
    (mark,) = ElementTree.parse(tmp_path / "out.kml").iterfind(".//{*}Placemark")
    assert mark.findtext("{*}name") == f"1  {NAME}"
    assert [each.text for each in mark.iterfind(".//{*}when")][::39] == [
        "2024-05-17T09:30:02.000Z",
        "2024-05-17T09:30:05.900Z",
    ]
    assert (
        np.abs(np.loadtxt([each.text for each in mark.iterfind(".//{*}coord")])[:, :2] - truth) < a_pixel
    ).all()


@pytest.mark.parametrize("suffix", ["geojson", "kml"])
def test_maps_are_refused_without_georeferencing(tracked, tmp_path, suffix):
    with pytest.raises(WakelineError, match="is not georeferenced"):
        export(tracked, None, tmp_path / f"out.{suffix}")


def test_a_world_file_is_read_as_gdal_reads_it(tmp_path):
    import rasterio

    folder = write_folder(tmp_path / "clip", [np.zeros((9, 9, 3), np.uint8)])
    (folder / "0001.pgw").write_bytes(b"0.92\r\n0.1\r\n0.2\r\n-0.92\r\n205000\r\n2468000\r\n")
    with rasterio.open(folder / "0001.png") as picture:
        assert open_clip(folder).georeference[:2] == (pytest.approx(tuple(picture.transform)[:6]), "")
    (folder / "0001.prj").write_text(rasterio.CRS.from_epsg(32650).to_wkt(morph_to_esri_dialect=True))
    assert open_clip(folder).georeference.lon_lat(np.zeros((1, 2)))[0] == pytest.approx(
        (114.137, 22.293), abs=0.01
    )


@pytest.mark.parametrize("count", [2, 4])
def test_control_points_give_the_places_between_them(count):
    pixels = np.array([(10, 20), (900, 700), (880, 30), (40, 650), (400, 300)], float)
    places = on_the_grid("EPSG:32650", pixels)
    fitted = Georeference.fitted([ControlPoint(*row) for row in np.hstack([pixels, places])[:count].tolist()])
    assert fitted.lon_lat(pixels) == pytest.approx(places, abs=2e-6)


def test_a_track_is_cut_at_the_antimeridian(tmp_path):
    place = Georeference((1e-5, 0, 179.999, 0, -1e-5, 10), "EPSG:4326", "")
    (found,) = measured(sailing(np.ones(40), start=(80.5, 9)))
    export(
        Project(ClipFacts(Path("a"), 40, 999, 99, georeference=place), {1: found.track}),
        None,
        tmp_path / "a.geojson",
    )
    before, after = json.loads((tmp_path / "a.geojson").read_text())["features"][0]["geometry"]["coordinates"]
    assert (before[-1][0], after[0][0], before[-1][1]) == (180, -180, after[0][1])
