"""Which frame a label belongs to. Every reader asks here.

1. If the file names its pictures and the names match the clip's, the names decide.
2. Otherwise the format's own numbers decide, with its start and rate.
3. A file that has only names goes by the numbers in them, or by their order.
4. What is still ambiguous is refused.
"""

from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import NoReturn

import numpy as np
from natsort import index_natsorted, natsorted

from tracker_core.errors import WakelineError
from tracker_core.formats.exchange import Source
from tracker_core.formats.picture_names import (
    NOT_IN_CLIP,
    NumberedNames,
    frames_by_name,
    look_up,
    stem_of,
    undecorated,
    video_frame_name,
)
from tracker_core.geometry import Floats
from tracker_core.wording import counted

SAME_RATE_SHARE = 0.01
"""Rates that differ by less are one rate, rounded in two ways, as 29.97 and 30 are."""
_ASK_FOR_THE_FIRST = "give the number of the clip's first frame with --first-frame"


class FrameRule:
    """Finds the frames of one file's labels. What it assumes, it appends to `notes`."""

    def __init__(self, source: Source, notes: list[str]) -> None:
        self._source = source
        self._clip = source.clip
        self._notes = notes

    def of_numbers(self, numbers: np.ndarray, first: int = 0, rate: float | None = None) -> np.ndarray:
        """The frames of a format's own numbers, which count from `first` at `rate` a second."""
        if self._source.first_frame is not None:
            first = self._source.first_frame
        if len(numbers) and numbers.min() < first:
            self._refuse(f"has frame {numbers.min()}, but counts frames from {first}; {_ASK_FOR_THE_FIRST}")
        clip_rate = self._clip.fps if self._clip else None
        if not (rate and clip_rate) or abs(clip_rate / rate - 1) < SAME_RATE_SHARE:
            return numbers - first
        self._notes.append(f"annotated at {rate:g} fps, and moved to the clip's frames at {clip_rate:g} fps")
        return self.of_times((numbers - first) / rate)

    def of_times(self, seconds: Floats) -> np.ndarray:
        """The nearest frames of a clip that has times. The seconds are all different, and count from 0."""
        assert self._clip and self._clip.fps
        times = np.array(self._clip.times)
        past_the_end = np.maximum(seconds - times[-1], 0) * self._clip.fps
        positions = np.interp(seconds, times, np.arange(len(times))) + past_the_end
        frames = positions.clip(max=-NOT_IN_CLIP - 1).round().astype(np.int64)
        if len(np.unique(frames)) < len(frames):
            self._refuse("was annotated at a higher rate than the clip has, so it is of another video")
        return frames

    def of_picture_numbers(self, numbers: np.ndarray, *, is_beside: bool) -> np.ndarray:
        """For MOT, whose frame N is the picture numbered N, and else the Nth picture.

        `is_beside` says that the clip is the one in the labels' own folder.
        """
        pictures = NumberedNames.of(self._clip_names)
        if pictures and pictures.numbers.min() >= 1 and self._source.first_frame is None:
            frames = look_up(numbers.tolist(), pictures.numbers.tolist())
            fits_by_order = numbers.max(initial=0) <= len(self._clip_names)
            if NOT_IN_CLIP not in frames and (is_beside or not fits_by_order):
                return frames
        return self.of_numbers(numbers, first=1)

    def of_task_numbers(self, numbers: np.ndarray, task: range | None) -> np.ndarray:
        """For CVAT, whose numbers are the source video's. The clip may hold only the `task`'s pictures."""
        if task and self._clip and self._source.first_frame is None:
            pictures = NumberedNames.of(self._clip_names)
            if pictures and pictures.are_video_frames and all(n in task for n in pictures.numbers.tolist()):
                return frames_by_name(list(map(video_frame_name, numbers.tolist())), self._clip_names)
            if len(self._clip) == len(task) <= task[-1] and all(n in task for n in numbers.tolist()):
                self._notes.append(f"the clip is taken to hold only the task's frames, from {task.start} on")
                return (numbers - task.start) // task.step
        return self.of_numbers(numbers)

    def by_names(
        self, names: Sequence[str], labelled: np.ndarray, numbers: np.ndarray | None = None
    ) -> np.ndarray | None:
        """The frames of pictures that the clip has by name, or None if the names decide nothing.

        `labelled` says which pictures have boxes. `numbers` are the format's own, if it has any.
        """
        if not self._clip_names or self._source.first_frame is not None:
            return None
        frames = frames_by_name(names, self._clip_names)
        matched = frames != NOT_IN_CLIP
        if not matched.any():
            return None
        self._check_distinct(np.array(names)[matched].tolist(), frames[matched].tolist())
        covers_the_clip = matched.sum() == len(self._clip_names)
        if covers_the_clip:
            return frames
        series = NumberedNames.of(names)
        if series and series.are_video_frames:
            return self._by_made_up_names(names, frames, series.numbers, numbers)
        if matched[labelled].all():
            return frames
        if numbers is None or not np.array_equal(frames[matched], numbers[matched]):
            self._refuse(
                f"only some of its pictures are in the clip: {names[matched.argmax()]} is, and "
                f"{names[(labelled & ~matched).argmax()]} is not; give the clip that it was made on"
            )
        return None

    def of_pictures(
        self, names: Sequence[str], labelled: np.ndarray, beside: Sequence[str] = ()
    ) -> np.ndarray:
        """For a file that has only names. `beside` are those of the pictures that lie with it."""
        self._check_distinct(names, [stem_of(name) for name in names])
        if (frames := self.by_names(names, labelled)) is not None:
            return frames
        stems = [stem_of(name) for name in names]
        everything = list(dict.fromkeys([*stems, *map(stem_of, beside)]))
        series = NumberedNames.of(everything)
        if series and self._source.first_frame is not None:
            return self.of_numbers(series.numbers[: len(names)])
        if self._clip:
            is_whole = len(everything) == len(self._clip)
        else:
            is_whole = not series or (len(everything) == 1 and not series.are_video_frames)
        if is_whole:
            self._notes.append("the pictures were taken as frames from 0, in the order of their names")
            return _ranks(everything)[: len(names)]
        if series is None:
            assert self._clip
            self._refuse(
                f"names {counted(len(everything), 'picture')}, such as {names[0]}, and neither the names nor "
                f"their count match the clip's {counted(len(self._clip), 'frame')}"
            )
        return self._of_numbered_names(series, names[0])[: len(names)]

    def in_order_of_names(self, names: Sequence[str], numbers: np.ndarray, *, is_whole: bool) -> np.ndarray:
        """Correct numbers that a tool gave to pictures sorted as text, with 10 before 2.

        `is_whole` says that the file lists every picture, without which the numbers cannot be corrected.
        """
        listed = [names[position] for position in numbers.argsort()]
        if listed != sorted(listed) or listed == natsorted(listed):
            return numbers
        cause = "its frames follow the pictures' names as text, 10 before 2"
        if is_whole:
            self._notes.append(f"{cause}; they were put in the order of their numbers")
            return np.sort(numbers)[_ranks(names)]
        if self._clip:
            self._refuse(f"{cause}; give the folder of those pictures as the clip")
        self._notes.append(f"{cause}; give --clip to go by the names")
        return numbers

    def has_any_of(self, names: Sequence[str]) -> bool:
        """Whether the clip has a picture of just the same name as one of these."""
        return not {stem_of(name) for name in names}.isdisjoint(map(stem_of, self._clip_names))

    def _by_made_up_names(
        self, names: Sequence[str], frames: np.ndarray, in_names: np.ndarray, numbers: np.ndarray | None
    ) -> np.ndarray | None:
        """Tools name a video's frames from `frame_000000`, and FFmpeg from `frame_000001`."""
        if NOT_IN_CLIP in frames:
            return None
        pictures = NumberedNames.of(self._clip_names)
        is_from_one = pictures and np.array_equal(pictures.numbers, np.arange(len(self._clip_names)) + 1)
        if not is_from_one or PurePosixPath(names[0]).name in self._clip_names:
            return frames
        if numbers is not None and np.array_equal(numbers, in_names):
            return None
        self._notes.append(
            "its names were matched to the clip's, which begin at 1, but CVAT names a video's frames from 0; "
            "if it was made on the video, give --first-frame 0"
        )
        return frames

    @cached_property
    def _clip_names(self) -> list[str]:
        if self._clip is None or self._clip.kind != "folder":
            return []
        return [self._clip.frame_name(frame) for frame in range(len(self._clip))]

    def _of_numbered_names(self, series: NumberedNames, example: str) -> np.ndarray:
        numbers = series.numbers
        pictures = NumberedNames.of(self._clip_names)
        if pictures and pictures.numbers.min() >= 1 and not series.are_video_frames:
            frames = look_up(numbers.tolist(), pictures.numbers.tolist())
            if NOT_IN_CLIP not in frames:
                self._notes.append("pictures were matched to the clip's by the numbers in their names")
                return frames
        first = self._first_number(series)
        if first is None:
            self._refuse(
                f"its pictures, such as {example}, may be numbered from 0 or from 1; {_ASK_FOR_THE_FIRST}"
            )
        self._notes.append(f"frames were taken from the numbers in the names, with {first} as the first")
        return numbers - first

    def _first_number(self, series: NumberedNames) -> int | None:
        """The number that numbered pictures give the clip's first frame, if that can be told."""
        numbers = series.numbers
        if numbers.min() == 0:
            return 0
        if self._clip and numbers.max() == len(self._clip):
            return 1
        if series.are_video_frames:
            return 0
        # Ultralytics names a video's frames after it, counting from 1.
        is_after_the_clip = self._clip and series.prefix == f"{undecorated(self._clip.path.stem)}_"
        return 1 if numbers.min() == 1 or is_after_the_clip or not self._clip else None

    def _check_distinct(self, names: Sequence[str], keys: Sequence[object]) -> None:
        seen: dict[object, str] = {}
        for name, key in zip(names, keys, strict=True):
            if key in seen:
                self._refuse(
                    f"{seen[key]} and {name} are one frame, so it holds several clips, or augmented copies"
                )
            seen[key] = name

    def _refuse(self, cause: str) -> NoReturn:
        raise WakelineError(f"{self._source.path}: {cause}")


def _ranks(names: Sequence[str]) -> np.ndarray:
    """Each name's position among them all, with numbers in numerical order."""
    series = NumberedNames.of(names)
    order = series.numbers.argsort() if series else index_natsorted([stem_of(name) for name in names])
    return np.argsort(order)
