"""Each layout, built small. Every picture has its own number painted on it."""

import json

import cv2
import numpy as np
import pytest

from tests.clips import number_on, numbered
from tracker_core import WakelineError
from tracker_core.datasets.finding import find_videos
from tracker_core.networks.profiles import COMPACT
from tracker_core.training.filmed import FilmedFootage
from tracker_core.training.pairing import Jitter, Pairing
from tracker_core.training.pool import sample_stream

BOX = [10, 20, 30, 40]
ONE, ZERO = "11,21,30,40\n", "10,20,30,40\n"
EDGES = "<bndbox><xmax>39</xmax><xmin>10</xmin><ymax>59</ymax><ymin>20</ymin></bndbox>"
SHARES = f"{10 / 160},{40 / 160},{20 / 96},{60 / 96}"


def pictures(pattern, numbers=(1, 2, 3)):
    return {pattern.format(number): number for number in numbers}


def vid(*objects):
    return "<annotation>" + "".join(f"<object>{each}{EDGES}</object>" for each in objects) + "</annotation>"


# The files; then for each reference its name, the pictures on which it shows, and its attributes.
LAYOUTS = {
    "OTB": (
        pictures("Jog/img/{:04}.jpg")
        | {
            "Jog/groundtruth_rect.1.txt": "",
            "Jog/groundtruth_rect.2.txt": ONE.replace(",", "\t") * 3,
            "Jog/attrs.txt": "OCC, DEF",
        }
        | pictures("David/img/{:04}.jpg", range(1, 303))
        | {"David/groundtruth_rect.txt": ONE * 2},
        [("David", [300, 301], ""), ("Jog-2", [1, 2, 3], "DEF OCC")],
    ),
    "TC-128": (
        pictures("Ball/img/{:04}.jpg", range(5, 10))
        | {"Ball/Ball_gt.txt": ONE * 2, "Ball/Ball_frames.txt": "7,8", "Ball/Ball_att.txt": "SV\nFM\n"},
        [("Ball", [7, 8], "FM SV")],
    ),
    "UAV123": (
        pictures("data_seq/UAV123/car1/{:06}.jpg", range(1, 6))
        | {"anno/UAV123/car1_1.txt": ONE * 3, "anno/UAV123/car1_2.txt": ONE + "NaN,NaN,NaN,NaN\n" + ONE}
        | {"anno/UAV123/att/car1_2.txt": "1,0,0,0,1,0,0,0,0,0,0,0", "anno/UAV20L/car1.txt": ONE * 5},
        [("car1_1", [1, 2, 3], ""), ("car1_2", [3, 5], "FOC SV")],
    ),
    "LaSOT": (
        pictures("boat/boat-1/img/{:08}.jpg", range(1, 5))
        | {
            "boat/boat-1/groundtruth.txt": ONE * 4,
            "boat/boat-1/full_occlusion.txt": "0,1,0,0",
            "boat/boat-1/out_of_view.txt": "0,0,0,1",
        },
        [("boat-1", [1, 3], "")],
    ),
    "GOT-10k": (
        pictures("val/a/{:08}.jpg", range(1, 5))
        | {
            "val/list.txt": "a",
            "val/a/groundtruth.txt": ONE * 4,
            "val/a/absence.label": "0\n1\n0\n0\n",
            "val/a/cover.label": "8\n8\n0\n3\n",
        }
        | pictures("test/GOT-10k_Test_1/{:08}.jpg")
        | {"test/GOT-10k_Test_1/groundtruth.txt": ONE},
        [("GOT-10k_Test_1", [1], ""), ("a", [1, 4], "")],
    ),
    "VOT": (
        pictures("bag/color/{:08}.jpg")
        | {"list.txt": "bag", "bag/groundtruth.txt": "10.5,20.5,39.5,20.5,39.5,59.5,10.5,59.5\n" * 3}
        | {"bag/occlusion.tag": "0\n1\n0\n", "bag/size_change.tag": "0\n0\n0\n"},
        [("bag", [1, 2, 3], "occlusion")],
    ),
    "SatSOT": (
        pictures("car_01/img/{:04}.jpg")
        | {
            "car_01/groundtruth.txt": ZERO + "none\n" + ZERO,
            "SatSOT.json": json.dumps({"car_01": {"attr": ["TO"]}}),
        },
        [("car_01", [1, 3], "TO")],
    ),
    "SV248S": (
        pictures("01/sequences/000000/{:06}.tiff")
        | {
            "01/annotations/000000.rect": ZERO * 3,
            "01/annotations/000000.state": "0\n2\n0\n",
            "01/annotations/000000.attr": "0,2,0,0,0,0,0,0,0,0",
        }
        | {"01/annotations/000000.abs": json.dumps({"details": {"class_name": "ship"}})},
        [("01_000000", [1, 3], "LTO ship")],
    ),
    "OOTB": (
        pictures("ship_1/img/{:04}.jpg")
        | {
            "ship_1/groundtruth.txt": "10.5 20.5 39.5 20.5 39.5 59.5 10.5 59.5\n" * 3,
            "anno/ship_1.txt": "0,1,0,0,1" + ",0" * 11,
        },
        [("ship_1", [1, 2, 3], "DEF ship")],
    ),
    "VISO": (
        pictures("mot/car/001/img/{:06}.jpg")
        | pictures("mot/ship/002/img/{:06}.jpg")
        | {"mot/car/001/gt/gt.txt": "3,4,10,20,30,40,1,1,1,1\n1,4,10,20,30,40,1,1,1,1\n"}
        | {"mot/ship/002/gt/gt.txt": "2 0 10 20 40 60 1 1 1 1\n3 0 10 20 40 60 1 1 1 1\n"},
        [("car-001-4", [1, 3], "car"), ("ship-002-0", [2, 3], "ship")],
    ),
    "ImageNet VID": (
        pictures("Data/VID/train/part/v/{:06}.JPEG", range(3))
        | {
            f"Annotations/VID/train/part/v/{n:06}.xml": vid("<trackid>5</trackid>") if n else vid()
            for n in range(3)
        },
        [("v-5", [1, 2], "")],
    ),
    "ImageNet DET": (
        {"Data/DET/train/n01/p.JPEG": 7, "Annotations/DET/train/n01/p.xml": vid("", "")},
        [("p-0", [7], ""), ("p-1", [7], "")],
    ),
    "COCO": (
        {
            "train2017/p.jpg": 7,
            "annotations/instances_train2017.json": json.dumps(
                {
                    "images": [{"id": 9, "file_name": "p.jpg"}, {"id": 3, "file_name": "empty.jpg"}],
                    "annotations": [
                        {"image_id": 9, "bbox": BOX},
                        {"image_id": 9, "bbox": [0, 0, 5, 5], "iscrowd": 1},
                    ],
                }
            ),
        },
        [("p-0", [7], "")],
    ),
    "YouTube-BB": (
        pictures("frames/a-b+3+0+{}000.jpg", (9, 10, 11))
        | {
            "yt_bb_detection_train.csv": f"a-b,9000,3,boat,0,present,{SHARES}\n"
            "a-b,10000,3,boat,0,absent,-1,-1,-1,-1\n"
            f"a-b,11000,3,boat,0,present,{SHARES}\ngone,0,3,boat,0,present,{SHARES}\n"
        },
        [("a-b+3+0", [9, 11], "")],
    ),
    "plain": (
        pictures("port/img/{}.png") | {"port/tracks/public-car.txt": "skip\n" + ZERO * 2},
        [("port-public-car", [2, 3], "port public")],
    ),
}


def build(root, files):
    for name, contents in files.items():
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            contents.encode()
            if isinstance(contents, str)
            else cv2.imencode(path.suffix, numbered(contents))[1].tobytes()
        )
    return root


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_box_is_on_its_own_picture_and_can_be_learned_from(layout, tmp_path):
    files, wanted = LAYOUTS[layout]
    videos, found = find_videos(build(tmp_path / "数据 set", files)), []
    assert {video.layout for video in videos} == {layout}
    for reference in (each for video in videos for each in video.read()):
        clip, rows = reference.frames.open(), np.flatnonzero(reference.truth.visible)
        assert reference.truth.boxes[rows] == pytest.approx(np.tile(BOX, (len(rows), 1)))
        shown_on = [number_on(clip.frame(reference.first + row)) for row in rows]
        found.append((reference.name, shown_on, " ".join(sorted(reference.attributes))))
    assert found == wanted
    sampler = Pairing(56, Jitter(0, 0), Jitter(0, 0))
    label = next(sample_stream(np.random.default_rng(0), [FilmedFootage(videos)], sampler, COMPACT)).label
    assert [*label[:2], label[2] / label[3], label[4]] == pytest.approx([0, 0, 30 / 40, 1])


def test_videos_of_one_name_in_two_folders_stay_apart(tmp_path):
    files = {f"{split}/{name}": contents for split in "ab" for name, contents in LAYOUTS["plain"][0].items()}
    assert [video.read()[0].name for video in find_videos(build(tmp_path, files))] == [
        "a-port-public-car",
        "b-port-public-car",
    ]


@pytest.mark.parametrize(
    ("layout", "change", "cause"),
    [
        ("SatSOT", {"car_01/groundtruth.txt": ZERO * 2}, "has 2 lines for 3 frames"),
        ("LaSOT", {"boat/boat-1/out_of_view.txt": "0,1"}, "has 2 lines for 4 frames"),
        ("VISO", {"mot/car/001/gt/gt.txt": "9,1,1,1,5,5"}, "frame 9, which is not among"),
        (
            "ImageNet DET",
            {"Annotations/DET/train/n01/p.xml": "<annotation>"},
            "p.xml: is not laid out as ImageNet",
        ),
        ("COCO", {"annotations/instances_train2017.json": "{}"}, "is not laid out as COCO"),
    ],
)
def test_labels_that_do_not_fit_are_refused(layout, change, cause, tmp_path):
    with pytest.raises(WakelineError, match=cause):
        find_videos(build(tmp_path, LAYOUTS[layout][0] | change))[0].read()
