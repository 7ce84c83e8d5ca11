"""Matching the names that a file gives its pictures to the names of a clip's frames."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from tracker_core.media.clip import MAX_FRAMES
from tracker_core.media.frame_files import IMAGE_SUFFIXES
from tracker_core.media.name_hashes import without_hash

NOT_IN_CLIP = -(2**31)
"""Stands for the frame of a picture that the clip does not have."""

_EXTENSIONS = "|".join(suffix[1:] for suffix in IMAGE_SUFFIXES)
_INNER_EXTENSIONS = re.compile(rf"([._-]({_EXTENSIONS}))+$")
_DATE_DIGITS = 6
_NUMBERED = re.compile(r"(.*?)([0-9]+)([^0-9]*)")


class NumberedNames(NamedTuple):
    """Names that differ only in one number."""

    prefix: str
    digits: list[str]

    @classmethod
    def of(cls, names: Sequence[str]) -> "NumberedNames | None":
        """None if they differ in more, or if their numbers are too large to count frames."""
        parts = [found for name in names if (found := _NUMBERED.fullmatch(undecorated(name)))]
        if len(parts) != len(names) or len({(found[1], found[3]) for found in parts}) != 1:
            return None
        digits = [found[2] for found in parts]
        numbers = {int(each[-18:]) for each in digits}
        return cls(parts[0][1], digits) if len(numbers) == len(names) and max(numbers) <= MAX_FRAMES else None

    @property
    def numbers(self) -> np.ndarray:
        return np.array([int(each[-18:]) for each in self.digits])

    @property
    def are_video_frames(self) -> bool:
        """Whether they are as CVAT, DIVE and Wakeline name the frames of a video, which count from 0."""
        return self.prefix == "frame_" and all(len(each) == 6 for each in self.digits)


def videos_among(names: Sequence[str]) -> list[str] | None:
    """Each name's video, if they are the frames of several: `a_1`, `a_2`, `b_1`. Dates do not count."""
    parts = [found for name in names if (found := _NUMBERED.fullmatch(undecorated(name)))]
    if len(parts) < len(names) or any(sum(map(str.isdigit, found[1])) >= _DATE_DIGITS for found in parts):
        return None
    videos = [found[1].strip("_") for found in parts]
    numbers = [found[2].lstrip("0") for found in parts]
    repeat_across_videos = len(set(numbers)) < len(set(zip(videos, numbers, strict=True)))
    return videos if repeat_across_videos else None


def video_frame_name(frame: int) -> str:
    return f"frame_{frame:06}"


def stem_of(name: str) -> str:
    """A picture's or a label file's name, without its folders and its suffix."""
    path = PurePosixPath(name.strip().replace("\\", "/"))
    return path.stem if path.suffix.lower() in (*IMAGE_SUFFIXES, ".txt") else path.name


def undecorated(name: str) -> str:
    """A name without what labelling tools add to it or change in it: hashes, escapes, case, punctuation."""
    text = unicodedata.normalize("NFC", stem_of(unquote(name))).casefold()
    text = _INNER_EXTENSIONS.sub("", without_hash(text))
    return re.sub(r"[\W_]+", "_", text).strip("_")


def frames_by_name(names: Sequence[str], clip_names: Sequence[str]) -> np.ndarray:
    """The frame of each name, or `NOT_IN_CLIP`, by the strictest comparison that matches the most."""
    best = np.full(len(names), NOT_IN_CLIP)
    for compare in (_by_stem, _by_undecorated_name, _by_ending):
        frames = compare(names, clip_names)
        if (frames != NOT_IN_CLIP).sum() > (best != NOT_IN_CLIP).sum():
            best = frames
        if NOT_IN_CLIP not in best:
            break
    return best


def look_up(keys: Sequence[object], clip_keys: Sequence[object]) -> np.ndarray:
    """The position of each key among the clip's. Nothing matches if the clip has a key twice."""
    frames = {key: frame for frame, key in enumerate(clip_keys)}
    if len(frames) < len(clip_keys):
        frames.clear()
    return np.array([frames.get(key, NOT_IN_CLIP) for key in keys], np.int64)


def _by_key(key: Callable[[str], str], names: Sequence[str], clip_names: Sequence[str]) -> np.ndarray:
    return look_up([key(name) for name in names], [key(name) for name in clip_names])


def _by_stem(names: Sequence[str], clip_names: Sequence[str]) -> np.ndarray:
    return _by_key(stem_of, names, clip_names)


def _by_undecorated_name(names: Sequence[str], clip_names: Sequence[str]) -> np.ndarray:
    return _by_key(undecorated, names, clip_names)


def _by_ending(names: Sequence[str], clip_names: Sequence[str]) -> np.ndarray:
    """For names that have gained or lost a prefix, such as their folder's name."""
    own, clips = NumberedNames.of(names), NumberedNames.of(clip_names)
    if own and clips and not own.are_video_frames and not clips.are_video_frames:
        shorter, longer = sorted((own.prefix, clips.prefix), key=len)
        if longer != shorter and longer.endswith(shorter):
            return look_up(own.digits, clips.digits)
    return np.full(len(names), NOT_IN_CLIP)
