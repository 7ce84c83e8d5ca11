"""COCO, with the fields for video that TAO, CocoVID and CVAT add."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from tracker_core.annotations.rows import Flag, is_rotated, rotate
from tracker_core.errors import WakelineError
from tracker_core.formats.exchange import Format, Holds, Imported, Layout, Outgoing, Source
from tracker_core.formats.flat import Flat, corners, is_covered, lines, state_names, texts
from tracker_core.formats.gathering import NO_ID, Gatherer, hide
from tracker_core.formats.picture_names import frames_of
from tracker_core.formats.text import read_json
from tracker_core.tracking.results import State

_Entry = dict[str, Any]
_NOTHING: _Entry = {}
_STATES = {str(state): state for state in State if state is not State.LOST}
_ANNOTATION = (
    ',\n{"id":%d,"image_id":%d,"video_id":1,"category_id":%d,"track_id":%d,"instance_id":%d,"bbox":[%n,%n,%n,%n],'
    '"area":%n,"iscrowd":0,"score":%n,"state":"%s",%s"attributes":{"track_id":%d,"occluded":%s}}'
)


def read(source: Source) -> Imported:
    contents = read_json(source.path / "annotations.json" if source.path.is_dir() else source.path)
    if not isinstance(contents, dict) or not {"images", "annotations"} <= contents.keys():
        raise WakelineError(f"{source.path}: is not COCO, which has `images` and `annotations`")
    try:
        return _imported(source, contents)
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
        cause = f"it lacks or never declares {error}" if isinstance(error, KeyError) else error
        raise WakelineError(f"{source.path}: is not laid out as COCO is: {str(cause)[:120]}") from error


def _imported(source: Source, contents: _Entry) -> Imported:
    gatherer, images, found = Gatherer(source.path), _one_video(source, contents), contents["annotations"]
    if len(images) < len(contents["images"]):
        own = {image["id"] for image in images}
        found = [each for each in found if each["image_id"] in own]
    if key := next(
        (key for key in ("frame_index", "frame_id") if all(key in image for image in images)), None
    ):
        numbers = [int(image[key]) for image in images]
    else:
        numbers = frames_of([image["file_name"] for image in images], source, gatherer.notes)
    frame_of = {image["id"]: number for image, number in zip(images, numbers, strict=True)}
    if boxless := len(found) - len(found := [each for each in found if each.get("bbox")]):
        gatherer.notes.append(f"left out {boxless:,} annotation(s) that have no box")
    boxes = np.array([each["bbox"] for each in found], float).reshape(len(found), 4)
    if (is_bad := np.isnan(boxes).any(axis=1)).any():
        raise ValueError(f"the bbox {found[is_bad.argmax()]['bbox']} lacks a number")
    rows = gatherer.rows(np.array([frame_of[each["image_id"]] for each in found], np.int64), boxes)
    extras = [each.get("attributes") or _NOTHING for each in found]
    _describe(rows, found, extras)
    ids = [
        e.get("track_id", e.get("instance_id", x.get("track_id"))) for e, x in zip(found, extras, strict=True)
    ]
    classes = {each["id"]: str(each["name"] or "") for each in contents.get("categories", ())}
    labels = [classes.get(number := each.get("category_id", "")) or str(number) for each in found]
    gatherer.add(np.array([NO_ID if number is None else number for number in ids], np.int64), rows, labels)
    gatherer.attributes = {
        track["id"]: {str(k): str(v) for k, v in track.get("attributes", {}).items()}
        for track in contents.get("tracks", ())
    }
    for count, note in (
        (sum(bool(each.get("iscrowd")) for each in found), "crowd region(s) are taken as plain boxes"),
        (
            sum(bool(each.get("segmentation")) and "rotated" not in each for each in found),
            "outline(s) were left out",
        ),
    ):
        gatherer.notes += [f"{count:,} {note}"] if count else []
    sizes = {(int(image["width"]), int(image["height"])) for image in images if "width" in image}
    return Imported(
        gatherer.tracks(),
        gatherer.notes,
        sizes.pop() if len(sizes) == 1 else None,
        max(numbers, default=0) + 1,
    )


def _one_video(source: Source, contents: _Entry) -> list[_Entry]:
    names = {video["id"]: str(video.get("name", video["id"])) for video in contents.get("videos", ())}
    used = dict.fromkeys(image.get("video_id") for image in contents["images"])
    if len(used) < 2:
        return list(contents["images"])
    wanted = source.video or (source.clip.path.stem if source.clip else None)
    chosen = [
        each for each in used if wanted in (name := names.get(each, ""), name.rpartition("/")[2], str(each))
    ]
    if len(chosen) != 1:
        examples = ", ".join(names.get(each, str(each)) for each in list(used)[:3])
        raise WakelineError(
            f"{source.path}: holds {len(used)} videos, such as {examples}; name one with --video"
        )
    return [image for image in contents["images"] if image.get("video_id") == chosen[0]]


def _describe(rows: np.ndarray, found: list[_Entry], extras: list[_Entry]) -> None:
    states = np.array([_STATES.get(each.get("state", ""), -1) for each in found], np.int64)
    covered = np.array(
        [bool(e.get("occluded") or x.get("occluded")) for e, x in zip(found, extras, strict=True)], bool
    )
    hide(rows, covered)
    rows["state"][states >= 0] = states[states >= 0]
    rows["flags"][states == State.PREDICTED] = Flag.DOUBTFUL
    rows["score"] = np.array([each.get("score", 1) for each in found], float).clip(0, 1)
    rotate(rows, np.array([extra.get("rotation") or 0 for extra in extras], float))
    if own := [row for row, each in enumerate(found) if "rotated" in each]:
        rows["rotated"][own] = np.array([found[row]["rotated"] for row in own], float).clip(-1e9, 1e9)


def write(outgoing: Outgoing) -> Layout:
    pictures = ((f"images/{name}", frame) for frame, name in enumerate(outgoing.frame_names))
    return Layout({"annotations.json": _text(outgoing)}, pictures=pictures)


def _text(outgoing: Outgoing) -> Iterator[str]:
    flat, clip = Flat.of(outgoing.tracks, by_frame=True), outgoing.project.clip
    (names, classes), rows, ids = flat.classes(1), flat.rows, flat.ids
    size, class_of = (
        {"width": clip.width, "height": clip.height},
        dict(zip(ids.tolist(), classes.tolist(), strict=True)),
    )
    head = {
        "info": {"description": outgoing.name},
        "licenses": [],
        "videos": [{"id": 1, "name": outgoing.name, **size}],
        "categories": [{"id": number, "name": name} for number, name in enumerate(names, 1)],
        "tracks": [
            {
                "id": t.id,
                "name": str(t.id),
                "category_id": class_of[t.id],
                "video_id": 1,
                "attributes": t.attributes,
            }
            for t in flat.tracks
        ],
        "images": [
            {
                "id": frame + 1,
                "file_name": name,
                "video_id": 1,
                "frame_index": frame,
                "frame_id": frame,
                **size,
            }
            for frame, name in enumerate(outgoing.frame_names)
        ],
    }
    turned, outlines = is_rotated(rows), np.full(len(rows), '"segmentation":[],', object)
    template = '"segmentation":[[%n,%n,%n,%n,%n,%n,%n,%n]],"rotated":[%n,%n,%n],'
    outlines[turned] = texts(template, corners(rows[turned]), rows["rotated"][turned])
    columns = (
        np.arange(1, len(rows) + 1),
        rows["frame"] + 1,
        classes,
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


FORMAT = Format("coco", "COCO with tracks", ".json", ~Holds(0), read, write)
