"""Other tools' files, against the contents that their SOURCES.md lists."""

import pytest

from tests.conftest import shared
from tracker_core import WakelineError, load
from tracker_core.annotations.rows import has_box
from tracker_core.formats.flat import corners

SAMPLES = {
    "otb/man/groundtruth_rect.txt": (1, 134, 0, (69, 48, 26, 39)),
    "lasot/airplane-1/groundtruth.txt": (1, 25, 0, (367, 101, 41, 16)),
    "vot/bag/groundtruth.txt": (1, 196, 0, (292.23, 128.36, 145.96, 132.47)),
    "vot/upright_polygons.txt": (1, 25, 0, (367, 101, 41, 16)),
    "vot/results_with_codes.txt": (1, 18, 1, (367, 102, 410, 118)),
    "mot/TUD-Campus": (8, 359, 0, (399, 182, 121, 229)),
    "mot/TUD-Campus-results.txt": (13, 222, 0, (113.84, 274.5, 57.307, 130.05)),
    "mot/TUD-Stadtmitte/gt/gt.txt": (10, 1156, 0, (88, 99, 61.08, 218.56)),
    "mot/nine-column/gt/gt.txt": (2, 10, 0, (100, 150, 50, 120)),
    "cvat/video_step3.xml": (1, 1, 10, (3, 4, 7, 1)),
    "cvat/video_two_tracks.xml": (2, 9, 0, (100, 150, 50, 120)),
    "cvat/images_not_video.xml": (1, 1, 0, (0, 2, 4, 2)),
    "coco/cocovid.json": (5, 10, 1, (44.9668, 46.5006, 51.3109, 4.579)),
    "coco/tao.json": (2, 4, 390, (156, 97, 150, 301)),
    "coco/plain.json": (7, 7, 0, (491, 1035, 153, 182)),
    "yolo/2007_000032.txt": (4, 4, 0, (26, 189, 18, 49)),
    "yolo/oriented.txt": (2, 2, 0, (6.6985, 42.6544, 153.2695, 139.4912)),
    "viame/dive_export.csv": (4, 40, 0, (77, 326, 357, 256)),
    "viame/no_header.csv": (51, 51, 0, (181, 257, 222, 77)),
    "dota/P0004__1__0___0.txt": (4, 4, 0, (398, 694, 67, 24)),
}


def read(name):
    return load(shared("formats") / name, origin=0, size=(500, 281) if "yolo" in name else None)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_has_its_listed_contents(name):
    (count, boxes, frame, box), tracks = SAMPLES[name], read(name)[0].tracks.values()
    assert (len(tracks), sum(has_box(track.rows).sum() for track in tracks)) == (count, boxes)
    assert any(
        tuple(track.box_at(frame) or ()) == pytest.approx(box, abs=0.002)
        for track in tracks
        if track.box_at(frame)
    )


def test_classes_flags_and_angles_come_along():
    assert [track.label for track in read("mot/nine-column")[0].tracks.values()] == ["person", "car"]
    assert {track.label for track in read("mot/TUD-Stadtmitte")[0].tracks.values()} == {""}
    assert {track.label for track in read("yolo/2007_000032.txt")[0].tracks.values()} == {
        "person",
        "aeroplane",
    }
    person, car = read("cvat/video_two_tracks.xml")[0].tracks.values()
    assert (person.keyframes, person.at(2).condition, person.box_at(4).x) == ([0, 3], "hidden", 140)
    assert [mark.condition for mark in car][3:] == ["outside", "manual"]
    assert corners(read("vot/bag")[0].tracks[1].rows)[0, :4] == pytest.approx(
        [334.02, 128.36, 438.19, 188.78], abs=0.02
    )
    assert read("viame/dive_export.csv")[0].tracks[1].attributes["FishLength"] == "20"


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("cvat/video_step3.xml", "2 points, 2 polyline"),
        ("coco/cocovid.json", "3 crowd"),
        ("viame/dive_export.csv", "10 before 2"),
        ("dota/P0004__1__0___0.txt", "not rectangles"),
        ("vot/results_with_codes.txt", "start or failure"),
    ],
)
def test_what_is_odd_in_a_sample_is_reported(name, note):
    assert note in " ".join(read(name)[2])


@pytest.mark.parametrize("name", ["roads_legacy_crs", "utm_not_rfc7946", "rfc7946_polygon"])
def test_map_features_are_refused_with_the_reason(name):
    with pytest.raises(WakelineError, match="places on a map"):
        read(f"geojson/{name}.geojson")
