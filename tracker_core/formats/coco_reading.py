"""Reading COCO, as TAO, CocoVID, CVAT, Datumaro, DIVE, Label Studio, Roboflow and Wakeline write it."""

from collections.abc import Collection, Iterable, Sequence
from itertools import compress
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from natsort import natsorted

from tracker_core.annotations.rows import Flag, rotate
from tracker_core.errors import WakelineError
from tracker_core.formats.attributes import as_text, columns_of
from tracker_core.formats.calibration import Calibration, positive
from tracker_core.formats.classes import class_table
from tracker_core.formats.exchange import Imported, Source
from tracker_core.formats.frame_rule import FrameRule
from tracker_core.formats.gathering import IGNORED, NO_ID, Gatherer, flag_column, hide, mark_outside
from tracker_core.formats.label_folders import choose_one, of_one_video, splits_note
from tracker_core.formats.picture_names import NOT_IN_CLIP, NumberedNames, stem_of
from tracker_core.formats.text import read_json
from tracker_core.tracking.results import State

Entry = dict[str, Any]
_FILES = "annotations.json", "annotations/instances*.json", "**/*.coco.json", "result.json"
_STATES = {str(state): state for state in State if state is not State.LOST}
_OWN_ATTRIBUTES = {"track_id", "occluded", "rotation", "score", "outside", "keyframe"}
"""What CVAT and Datumaro keep among a box's attributes, and a project keeps elsewhere."""
_BOX_ATTRIBUTES = "attributes", "dive_detection_attributes"
_TRACK_ATTRIBUTES = "track_attributes", "dive_track_attributes"
_READ_FIELDS = {
    "file": {"info", "videos", "categories", "tracks", "images", "annotations"},
    "info": {"calibration", "description"},
    "videos": {"id", "name", "width", "height", "annotation_fps", "fps"},
    "categories": {"id", "name"},
    "tracks": {"id", "name", "category_id", "video_id", "attributes"},
    "images": {"id", "file_name", "width", "height", "video_id", "frame_index", "frame_id", "time_s"},
    "annotations": {
        *("id", "image_id", "video_id", "category_id", "track_id", "instance_id", "bbox", "area", "score"),
        *("state", "rotated", "segmentation", "occluded", "visibility", "iscrowd", "ignore"),
        *_BOX_ATTRIBUTES,
        *_TRACK_ATTRIBUTES,
    },
}


def coco_files(path: Path) -> list[Path]:
    """A file itself, or a folder's file for each split."""
    if not path.is_dir():
        return [path]
    return next(filter(None, (natsorted(path.glob(pattern)) for pattern in _FILES)), [])


def read_coco(source: Source) -> Imported:
    files = coco_files(source.path)
    if not files:
        raise WakelineError(f"{source.path}: holds no file of COCO annotations")
    try:
        contents = _merged([_load(file) for file in files])
        imported = _Reader(source, contents).read()
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
        cause = f"it lacks or never declares {error}" if isinstance(error, KeyError) else error
        raise WakelineError(f"{source.path}: is not laid out as COCO is: {str(cause)[:120]}") from error
    imported.notes += splits_note([file.relative_to(source.path).as_posix() for file in files])
    return imported


def _load(path: Path) -> Entry:
    contents = read_json(path)
    if isinstance(contents, dict) and {"images", "annotations"} <= contents.keys():
        return contents
    raise WakelineError(
        f"{path}: is not COCO, which has `images` and `annotations`; if it is the JSON of Label Studio, "
        "DIVE or Datumaro, export COCO from that tool"
    )


def _merged(splits: Sequence[Entry]) -> Entry:
    """One file from those of several splits. Each numbers its own images, and may number its own classes."""
    if len(splits) == 1:
        return splits[0]
    images: dict[object, Entry] = {}
    annotations: list[Entry] = []
    categories: dict[str, Entry] = {}
    for split in splits:
        class_ids = {}
        for category in split.get("categories", ()):
            taken = [known["id"] for known in categories.values()]
            number = max(taken) + 1 if category["id"] in taken else category["id"]
            class_ids[category["id"]] = categories.setdefault(category["name"], category | {"id": number})[
                "id"
            ]
        image_ids = {}
        for image in split["images"]:
            if (key := (image.get("video_id"), image["file_name"])) not in images:
                image_ids[image["id"]] = len(images)
                images[key] = image | {"id": len(images)}
        repeated = {image["id"] for image in split["images"]} - image_ids.keys()
        for found in split["annotations"]:
            if found["image_id"] in repeated:
                raise ValueError("two splits label the same picture; convert one of their files")
            class_id = class_ids.get(found.get("category_id"), found.get("category_id", ""))
            annotations.append(found | {"image_id": image_ids[found["image_id"]], "category_id": class_id})
    rest = {name: value for split in splits for name, value in split.items()}
    lists = {
        name: [each for split in splits for each in split.get(name, ())] for name in ("videos", "tracks")
    }
    tables = {"images": list(images.values()), "categories": list(categories.values())}
    return rest | lists | tables | {"annotations": annotations}


class _Reader:
    def __init__(self, source: Source, contents: Entry) -> None:
        self._source = source
        self._contents = contents
        self._gatherer = Gatherer(source.path)
        self._notes = self._gatherer.notes
        self._videos = {video["id"]: video for video in contents.get("videos") or ()}

    def read(self) -> Imported:
        images = self._images_of_one_video()
        annotations = self._annotations_on(images)
        video = self._videos.get(images[0].get("video_id"), {}) if images else {}
        rate = _rate_of(video)
        frames = self._frames_of(images, {found["image_id"] for found in annotations}, rate)
        frame_of = dict(zip((image["id"] for image in images), frames.tolist(), strict=True))
        if len(frame_of) < len(images):
            raise ValueError("two images have one id")
        names = {each["id"]: as_text(each["name"]) for each in self._contents.get("categories") or ()}
        self._add(annotations, np.array([frame_of[found["image_id"]] for found in annotations], int), names)
        self._name_the_unread()
        numbered = {int(float(key)): name for key, name in names.items() if _is_whole(key)}
        sizes = {(int(image["width"]), int(image["height"])) for image in images if image.get("width")}
        if len(sizes) > 1:
            self._notes.append(f"its pictures have {len(sizes):,} different sizes, unlike a clip's frames")
        return Imported(
            self._gatherer.tracks(),
            self._notes,
            size=sizes.pop() if len(sizes) == 1 else None,
            frames=int(frames.max(initial=0)) + 1,
            calibration=self._calibration(rate),
            times={
                frame_of[image["id"]]: float(image["time_s"])
                for image in images
                if image.get("time_s") is not None and frame_of[image["id"]] != NOT_IN_CLIP
            },
            classes=class_table(numbered, 1, self._notes),
        )

    def _images_of_one_video(self) -> list[Entry]:
        """Videos are told apart by their ids, or else by the folders of pictures that have one name."""
        images = self._contents["images"]
        keys = [image.get("video_id") for image in images]
        names = {key: [str(self._videos.get(key, {}).get("name", key)), str(key)] for key in set(keys)}
        files = [str(image.get("file_name", image["id"])).replace("\\", "/") for image in images]
        if len(names) == 1 and len({stem_of(file) for file in files}) < len(set(files)):
            keys = [PurePosixPath(file).parent for file in files]
            names = {folder: [str(folder), *folder.parts] for folder in set(keys)}
        if not names:
            return []
        chosen = choose_one({key: names[key] for key in keys}, self._source, self._notes)
        own = [(image, file) for image, file, key in zip(images, files, keys, strict=True) if key == chosen]
        is_own = of_one_video([file for _, file in own], self._source, self._notes)
        return [image for image, _ in compress(own, is_own)]

    def _annotations_on(self, images: Sequence[Entry]) -> list[Entry]:
        annotations = self._contents["annotations"]
        if len(images) < len(self._contents["images"]):
            own = {image["id"] for image in images}
            annotations = [found for found in annotations if found["image_id"] in own]
        boxed = [found for found in annotations if found.get("bbox")]
        self._gatherer.count(len(annotations) - len(boxed), "annotation", "left out {} without a box")
        return boxed

    def _frames_of(
        self, images: Sequence[Entry], labelled_ids: Collection[Any], rate: float | None
    ) -> np.ndarray:
        rule = FrameRule(self._source, self._notes)
        field = next(
            (key for key in ("frame_index", "frame_id") if all(key in each for each in images)), None
        )
        labelled = np.array([image["id"] in labelled_ids for image in images], bool)
        if field is None:
            return rule.of_pictures([image["file_name"] for image in images], labelled)
        names = [as_text(image.get("file_name")) for image in images]
        numbers = np.array([int(image[field]) for image in images], np.int64)
        if len(np.unique(numbers)) < len(numbers):
            raise ValueError(f"two images have one {field}")
        first = self._first_number(field, numbers, names)
        if (frames := rule.by_names(names, labelled, numbers - first)) is not None:
            return frames
        if first and self._source.first_frame is None:
            self._notes.append(f"its {field} is taken to count from 1")
        numbers = rule.in_order_of_names(names, numbers, is_whole=_is_unbroken(numbers, first))
        return rule.of_numbers(numbers, first, rate)

    def _first_number(self, field: str, numbers: np.ndarray, names: Sequence[str]) -> int:
        """Both fields count from 0, but converters from MOT list every picture with a `frame_id` from 1."""
        if not len(numbers) or not _is_unbroken(numbers, 1):
            return 0
        if self._source.clip and len(numbers) == len(self._source.clip):
            return 1
        series = NumberedNames.of(names)
        names_say_0 = series and (series.are_video_frames or (series.numbers == numbers + 1).all())
        return int(field == "frame_id" and not names_say_0)

    def _calibration(self, rate: float | None) -> Calibration:
        info = self._contents.get("info")
        own = Calibration.in_text(as_text(info.get("calibration")) if isinstance(info, dict) else "")
        clip = self._source.clip
        return own._replace(frame_rate=rate) if rate and not (clip and clip.fps) else own

    def _add(self, annotations: Sequence[Entry], frames: np.ndarray, classes: dict[Any, str]) -> None:
        boxes = np.array([found["bbox"] for found in annotations], float).reshape(len(annotations), 4)
        if (is_bad := np.isnan(boxes).any(axis=1)).any():
            raise ValueError(f"the bbox {annotations[is_bad.argmax()]['bbox']} lacks a number")
        fields = set[str]().union(*annotations)
        extras = _joined(annotations, fields.intersection(_BOX_ATTRIBUTES))
        rows = self._gatherer.rows(frames, boxes)
        self._describe(rows, annotations, extras)
        attributes = columns_of(extras, but=_OWN_ATTRIBUTES)
        is_crowd = _flags(found.get("iscrowd") for found in annotations)
        self._gatherer.count(int(is_crowd.sum()), "crowd region", "took {} as boxes to be ignored")
        if is_crowd.any() or "ignore" in fields:
            attributes[IGNORED] = flag_column(is_crowd | _flags(found.get("ignore") for found in annotations))
        ids = self._track_ids(annotations, extras)
        numbers = [found.get("category_id", "") for found in annotations]
        labels = [classes.get(number) or str(number) for number in numbers]
        if holders := fields.intersection(_TRACK_ATTRIBUTES):
            attributes |= columns_of(_joined(annotations, holders))
        self._gatherer.add(ids, rows, labels, attributes=attributes)
        outlines = sum(bool(found.get("segmentation")) and "rotated" not in found for found in annotations)
        self._gatherer.count(outlines, "outline", "kept only the boxes of {}")

    def _track_ids(self, annotations: Sequence[Entry], extras: Sequence[Entry]) -> np.ndarray:
        """Ids that are not numbers become the attribute `id` of tracks numbered from 1."""
        given = [
            found.get("track_id", found.get("instance_id", extra.get("track_id")))
            for found, extra in zip(annotations, extras, strict=True)
        ]
        names = [name for name in dict.fromkeys(given) if name is not None]
        if all(map(_is_whole, names)):
            numbers = {name: int(str(name).removesuffix(".0")) for name in names}
        else:
            numbers = {name: number for number, name in enumerate(names, 1)}
            for name, number in numbers.items():
                self._gatherer.attributes[number]["id"] = str(name)
        for track in self._contents.get("tracks") or ():
            if track["id"] in numbers:
                own = {str(name): as_text(value) for name, value in (track.get("attributes") or {}).items()}
                if as_text(track.get("name")) not in ("", str(numbers[track["id"]])):
                    own.setdefault("name", str(track["name"]))
                self._gatherer.attributes[numbers[track["id"]]] |= own
        return np.array([numbers.get(name, NO_ID) for name in given], np.int64)

    def _describe(self, rows: np.ndarray, annotations: Sequence[Entry], extras: Sequence[Entry]) -> None:
        """Fill in the rows' states, flags, scores and angles."""
        pairs = list(zip(annotations, extras, strict=True))
        visibility = _numbers(found.get("visibility", 1) for found in annotations)
        covered = _flags(found.get("occluded") or extra.get("occluded") for found, extra in pairs)
        hide(rows, covered | (visibility == 0))
        self._gatherer.count_partly_visible(visibility)
        rows["state"][_flags(extra.get("keyframe") for extra in extras) & ~covered] = State.MANUAL
        states = np.array([_STATES.get(found.get("state", ""), -1) for found in annotations], np.int64)
        rows["state"][states >= 0] = states[states >= 0]
        rows["flags"][states == State.PREDICTED] = Flag.DOUBTFUL
        scores = _numbers(found.get("score", extra.get("score", 1)) for found, extra in pairs)
        rows["score"] = self._gatherer.scores(np.nan_to_num(scores, nan=1))
        rotate(rows, _numbers(extra.get("rotation") or 0 for extra in extras))
        if turned := [row for row, found in enumerate(annotations) if "rotated" in found]:
            rows["rotated"][turned] = _numbers(annotations[row]["rotated"] for row in turned).clip(-1e9, 1e9)
        mark_outside(rows, _flags(extra.get("outside") for extra in extras))

    def _name_the_unread(self) -> None:
        for table, known in _READ_FIELDS.items():
            entries = self._contents if table == "file" else self._contents.get(table) or ()
            entries = [entries] if isinstance(entries, dict) else entries
            if not all(isinstance(entry, dict) for entry in entries):
                self._gatherer.skip(table)
                continue
            for field in sorted(set[str]().union(*entries) - known):
                if any(entry.get(field) for entry in entries):
                    self._gatherer.skip(field if table == "file" else f"{table}.{field}")


def _rate_of(video: Entry) -> float | None:
    """The rate at which the frames count. DIVE gives it, since it may be lower than the video's."""
    given = video.get("annotation_fps") or video.get("fps")
    return positive(given) if given else None


def _joined(annotations: Sequence[Entry], holders: Collection[str]) -> list[Entry]:
    """Each annotation's attributes, from all the fields that hold some."""
    joined: list[Entry] = [{}] * len(annotations)
    for holder in sorted(holders):
        given = [found.get(holder) or {} for found in annotations]
        joined = [known | more if known else more for known, more in zip(joined, given, strict=True)]
    return joined


def _numbers(values: Iterable[Any]) -> np.ndarray:
    return np.array(list(values), float)


def _flags(values: Iterable[Any]) -> np.ndarray:
    return np.array([value in (True, "true", "True", "1") for value in values], bool)


def _is_whole(value: object) -> bool:
    """Whether an id is a whole number, however it is written."""
    return str(value).removeprefix("-").removesuffix(".0").isdecimal()


def _is_unbroken(numbers: np.ndarray, first: int) -> bool:
    return np.array_equal(np.sort(numbers), np.arange(first, first + len(numbers)))
