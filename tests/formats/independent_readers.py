"""Run in an environment of its own: prints, as JSON, the frames and boxes that other tools find in
exports."""

import contextlib
import json
import sys
from pathlib import Path

import numpy as np


def datumaro(path, name, first=0):
    import datumaro as dm

    for item in dm.Dataset.import_from(str(path), name):
        frame = int(item.id.split("_")[-1]) - first
        for each in item.annotations:
            if name == "dota":
                points = np.reshape(each.as_polygon(), (-1, 2))
                yield frame, *points.min(axis=0), *np.ptp(points, axis=0)
            elif not each.attributes.get("outside"):
                yield frame, *each.get_bbox()


def trackeval(root):
    import trackeval

    settings = {"GT_FOLDER": str(root), "TRACKERS_FOLDER": str(root), "TRACKERS_TO_EVAL": ["mot-results"]}
    settings |= {
        "TRACKER_SUB_FOLDER": "",
        "SEQ_INFO": {"mot": None},
        "SKIP_SPLIT_FOL": True,
        "DO_PREPROC": False,
    }
    next((root / "mot-results").glob("*.txt")).rename(root / "mot-results" / "mot.txt")
    raw = trackeval.datasets.MotChallenge2DBox(settings).get_raw_seq_data("mot-results", "mot")
    return [
        [(frame, *box) for frame, boxes in enumerate(raw[key]) for box in boxes]
        for key in ("gt_dets", "tracker_dets")
    ]


def pycocotools(path):
    from pycocotools.coco import COCO

    coco = COCO(path)
    return [(coco.imgs[each["image_id"]]["frame_index"], *each["bbox"]) for each in coco.anns.values()]


def supervision(root):
    import supervision as sv

    for path, _, found in sv.DetectionDataset.from_yolo(
        *(str(root / n) for n in ("images", "labels", "data.yaml"))
    ):
        for left, top, right, bottom in found.xyxy:
            yield int(Path(path).stem.split("_")[-1]), left, top, right - left, bottom - top


def got10k(dataset, origin):
    for pictures, boxes in (each[:2] for each in dataset):
        assert len(pictures) == len(boxes)
        yield from (
            (frame, x - origin, y - origin, w, h) for frame, (x, y, w, h) in enumerate(boxes) if w > 0
        )


def read_all(root):
    from got10k import datasets

    (root / "got").mkdir()
    (root / "got10k").rename(root / "got" / "val")
    for sequence, official in zip(sorted((root / "otb").iterdir()), ("Boy", "Car4"), strict=True):
        sequence.rename(sequence.with_name(official))
    found = {
        "datumaro cvat": datumaro(root / "cvat", "cvat"),
        "datumaro mot": datumaro(root / "mot", "mot_seq", 1),
        "datumaro dota": datumaro(root / "dota", "dota"),
        "pycocotools": pycocotools(root / "coco" / "annotations.json"),
        "supervision": supervision(root / "yolo"),
        "got10k got10k": got10k(datasets.GOT10k(str(root / "got"), "val"), 1),
        "got10k otb": got10k(datasets.OTB(str(root / "otb"), download=False), 1),
        "got10k vot": got10k(datasets.VOT(str(root / "vot"), 2018, "default", download=False), 0),
    }
    found["trackeval truth"], found["trackeval results"] = trackeval(root)
    return {name: sorted(list(map(float, row)) for row in rows) for name, rows in found.items()}


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        result = read_all(Path(sys.argv[1]))
    print(json.dumps(result))
