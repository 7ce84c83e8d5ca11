"""Finding the files of labels in a data set's folder, in all of its splits."""

from collections.abc import Collection, Mapping, Sequence
from itertools import compress
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypeVar

import numpy as np
from natsort import natsorted

from tracker_core.errors import WakelineError
from tracker_core.formats.exchange import Source
from tracker_core.formats.frame_rule import FrameRule
from tracker_core.formats.gathering import Gatherer
from tracker_core.formats.picture_names import undecorated, videos_among
from tracker_core.formats.text import read_text
from tracker_core.media.frame_files import FRAME_FOLDERS, images_in
from tracker_core.wording import counted, listed

Option = TypeVar("Option")
_NOT_LABELS = {"classes", "labels", "train", "val", "valid", "validation", "test", "default", "license"}
_LABEL_FOLDERS = "labels", "labelTxt", "*/labels", "*/labelTxt", "obj_*_data"
_SPLITS = "train", "val", "valid", "test"


class LabelledPictures(NamedTuple):
    """The files of a format that has one for each picture."""

    files: list[Path]
    pictures: list[Path]
    """Those that lie with the labels, labelled or not."""
    notes: list[str]

    @classmethod
    def of(cls, source: Source) -> "LabelledPictures":
        path = source.path
        files = label_files(path)
        folders = list(dict.fromkeys(file.parent for file in files))
        pictures = [picture for folder in folders for picture in _pictures_beside(folder)]
        notes = splits_note([folder.relative_to(path).as_posix() for folder in folders if path.is_dir()])
        is_own = of_one_video([each.name for each in (*files, *pictures)], source, notes)
        own_files = list(compress(files, is_own))
        if not own_files:
            raise WakelineError(f"{path}: has no labels for that video")
        return cls(_without_copies(own_files), list(compress(pictures, is_own[len(files) :])), notes)

    def place(self, gatherer: Gatherer, source: Source) -> int:
        """Put boxes that were gathered under their files' positions on their frames. Returns the length."""
        gatherer.notes += self.notes
        names = [f"{file.parent.name}/{file.name}" for file in self.files]
        labelled = np.array([file.stat().st_size > 0 for file in self.files])
        beside = [picture.name for picture in self.pictures]
        frames = FrameRule(source, gatherer.notes).of_pictures(names, labelled, beside)
        gatherer.place(frames.__getitem__)
        return max(int(frames.max()) + 1, len(set(beside)))


def label_files(path: Path) -> list[Path]:
    """A file itself; or the text files of a folder's folders of labels, or else its own and its splits'."""
    if not path.is_dir():
        return [path]
    named = [file for folder in _LABEL_FOLDERS for file in path.glob(f"{folder}/**/*.txt")]
    loose = [file for folder in (".", *_SPLITS) for file in (path / folder).glob("*.txt")]
    for files in (named, loose):
        if labels := natsorted({file for file in files if _is_label(file)}):
            return labels
    raise WakelineError(f"{path}: holds no .txt files of labels")


def splits_note(splits: Collection[str]) -> list[str]:
    if len(splits) < 2:
        return []
    return [f"{listed(splits)} were read as one clip; which split a frame was in is not kept"]


def choose_one(options: Mapping[Option, Sequence[str]], source: Source, notes: list[str]) -> Option:
    """Of the videos in a file or a folder, the one that `--video` or the clip's name asks for.

    `options` gives the names by which each is known.
    """
    if len(options) == 1:
        return next(iter(options))
    wanted = _spellings([source.video]) if source.video else _names_of_clip(source)
    chosen = [option for option, names in options.items() if wanted & _spellings(names)]
    if len(chosen) != 1:
        examples = listed((names[0] for names in options.values()), 3)
        raise WakelineError(
            f"{source.path}: holds {len(options):,} videos ({examples}); name one with --video"
        )
    notes.append(f"read {options[chosen[0]][0]}, and left out {counted(len(options) - 1, 'other video')}")
    return chosen[0]


def of_one_video(names: Sequence[str], source: Source, notes: list[str]) -> list[bool]:
    """Which pictures to read, where their names show that they are of several videos."""
    videos = videos_among(names)
    if videos is None or FrameRule(source, notes).has_any_of(names):
        return [True] * len(names)
    chosen = choose_one({video: [video] for video in videos}, source, notes)
    return [video == chosen for video in videos]


def one_file(source: Source, patterns: Sequence[str], notes: list[str]) -> Path:
    """A file itself; or of a folder, one that fits the first pattern that any fits."""
    for pattern in patterns if source.path.is_dir() else ():
        if files := natsorted(file for file in source.path.glob(pattern) if file.is_file()):
            names = {file: [file.relative_to(source.path).parts[0]] for file in files}
            return choose_one(names, source, notes)
    return source.path


def _names_of_clip(source: Source) -> set[str]:
    if source.clip is None:
        return set()
    path = source.clip.path.absolute()
    return _spellings([path.parent.name if path.name in FRAME_FOLDERS else path.name])


def _spellings(names: Sequence[str]) -> set[str]:
    paths = [PurePosixPath(name) for name in names]
    return {*names, *(path.name for path in paths), *(path.stem for path in paths), *map(undecorated, names)}


def _is_label(file: Path) -> bool:
    name = file.stem.lower()
    return not name.startswith((".", "readme")) and name not in _NOT_LABELS


def _without_copies(files: Sequence[Path]) -> list[Path]:
    """Small sets often have the same picture in two splits."""
    first: dict[str, Path] = {}
    kept = []
    for file in files:
        original = first.setdefault(file.name, file)
        if original is file or read_text(original) != read_text(file):
            kept.append(file)
    return kept


def _pictures_beside(labels: Path) -> list[Path]:
    """Those in the labels' own folder, or in the `images` that mirrors it."""
    folder = labels.absolute()
    places = [folder]
    for above in (folder, folder.parent):
        if above.name.startswith("label"):
            places.append(above.parent / "images" / folder.relative_to(above))
    return next(filter(None, (images_in(place) for place in places if place.is_dir())), [])
