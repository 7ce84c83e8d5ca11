"""Writing COCO, with the fields for video that TAO, CocoVID and CVAT add."""

import json
from collections.abc import Iterator

import numpy as np

from tracker_core.annotations.rows import is_rotated
from tracker_core.formats.calibration import Calibration
from tracker_core.formats.classes import ClassNumbers
from tracker_core.formats.coco_reading import read_coco
from tracker_core.formats.exchange import Format, Holds, Layout, Outgoing
from tracker_core.formats.flat import UNLABELLED, Flat, corners, is_covered, lines, state_names, texts

_ANNOTATION = (
    ',\n{"id":%d,"image_id":%d,"video_id":1,"category_id":%d,"track_id":%d,"instance_id":%d,"bbox":[%n,%n,%n,%n],'
    '"area":%n,"iscrowd":0,"score":%n,"state":"%s",%s"attributes":{"track_id":%d,"occluded":%s}}'
)


def write(outgoing: Outgoing) -> Layout:
    pictures = ((f"images/{name}", frame) for frame, name in enumerate(outgoing.frame_names))
    return Layout({"annotations.json": _text(outgoing)}, pictures=pictures)


def _text(outgoing: Outgoing) -> Iterator[str]:
    project = outgoing.project
    flat = Flat.of(outgoing.tracks, by_frame=True)
    rows, ids = flat.rows, flat.ids
    classes = ClassNumbers.of(project, first=1, as_list=False)
    size = {"width": project.clip.width, "height": project.clip.height}
    images = [
        {"id": frame + 1, "file_name": name, "video_id": 1, "frame_index": frame, "frame_id": frame, **size}
        for frame, name in enumerate(outgoing.frame_names)
    ]
    for image, seconds in zip(images, project.times().tolist(), strict=True):
        if np.isfinite(seconds):
            image["time_s"] = round(seconds, 6)
    head = {
        "info": {"description": outgoing.name, "calibration": str(Calibration.of(project))},
        "licenses": [],
        "videos": [{"id": 1, "name": outgoing.name, **size}],
        "categories": [{"id": number, "name": name} for name, number in classes.numbers.items()],
        "tracks": [
            {
                "id": track.id,
                "name": str(track.id),
                "category_id": classes.numbers[track.label or UNLABELLED],
                "video_id": 1,
                "attributes": track.attributes,
            }
            for track in flat.tracks
        ],
        "images": images,
    }
    turned, outlines = is_rotated(rows), np.full(len(rows), '"segmentation":[],', object)
    template = '"segmentation":[[%n,%n,%n,%n,%n,%n,%n,%n]],"rotated":[%n,%n,%n],'
    outlines[turned] = texts(template, corners(rows[turned]), rows["rotated"][turned])
    columns = (
        np.arange(1, len(rows) + 1),
        rows["frame"] + 1,
        classes.of_rows(flat),
        ids,
        ids,
        rows["box"],
        rows["box"][:, 2:].prod(axis=1),
    )
    covered = np.array(["false", "true"], object)[is_covered(rows).astype(int)]
    blocks = lines(_ANNOTATION, *columns, rows["score"], state_names(rows), outlines, ids, covered)
    yield json.dumps(head)[:-1] + ', "annotations": [' + next(blocks, ",")[1:]
    yield from blocks
    yield "\n]}\n"


FORMAT = Format("coco", "COCO with tracks", ".json", ~(Holds.OUTSIDE | Holds.REVIEW), read_coco, write)
