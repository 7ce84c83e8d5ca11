"""The clips under a folder, and the first boxes that lie beside each."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from natsort import natsorted

from tracker_core.annotations import project_file
from tracker_core.annotations.project import Project
from tracker_core.annotations.series import Series
from tracker_core.annotations.track import Track
from tracker_core.datasets import single_target
from tracker_core.errors import WakelineError
from tracker_core.formats.sequence_labels import layout_of, origin_of
from tracker_core.geometry import Box
from tracker_core.media.frame_files import FRAME_FOLDERS, IMAGE_SUFFIXES
from tracker_core.media.opening import VIDEO_SUFFIXES
from tracker_core.tracking.settings import Target

_DEEPEST = 4
_FEWEST_FRAMES = 2


def clips_under(folder: Path, but: Path) -> dict[str, Path]:
    """Videos and folders of frames, each by a name that is its own and may have slashes."""
    if not folder.is_dir():
        raise WakelineError(f"{folder}: is not a folder" if folder.exists() else f"{folder}: no such folder")
    root = Path(os.path.abspath(folder))  # noqa: PTH100 - resolving would lose the name of a linked folder.
    paths = list(_walk(root, but.resolve(), _DEEPEST, is_top=True))
    if not paths:
        raise WakelineError(f"{folder}: holds no video and no folder of frames")
    whole = {path: PurePosixPath(*path.relative_to(root).parts or [root.name]) for path in paths}
    short = {path: name if path.is_dir() else name.with_suffix("") for path, name in whole.items()}
    counts = Counter(str(name).casefold() for name in short.values())
    return {
        str((whole if counts[str(name).casefold()] > 1 else short)[path]): path
        for path, name in short.items()
    }


def label_files(clip: Path) -> list[Path]:
    """A project or a text file of the clip's name; or what a benchmark keeps in the clip's folder."""
    stem = clip.name if clip.is_dir() else clip.stem
    found = single_target.sequence_files(clip) or single_target.track_files(clip) if clip.is_dir() else []
    named = (clip.with_name(stem + suffix) for suffix in (project_file.SUFFIX, ".txt"))
    return found or [path for path in named if path.is_file()][:1]


def first_targets(clip: Path) -> list[Target]:
    """Each target's first visible box, and nothing else of its labels."""
    files = label_files(clip)
    if not files:
        wanted = (
            f"groundtruth.txt in it, and no {clip.name}.h5 beside it"
            if clip.is_dir()
            else f"{clip.stem}.txt or {clip.stem}.h5 beside it"
        )
        raise WakelineError(f"{clip}: has no first box: there is no {wanted}")
    if files[0].suffix == project_file.SUFFIX:
        targets = [target for _, target in tracks_to_start(project_file.load_project(files[0]))]
    elif layout_of(files[0]) in ("OTB", "TC-128"):  # Their labels may begin on a later picture.
        references = single_target.read_sequence(clip, files)
        targets = [_first_target(each.truth, each.first) for each in references if each.truth.visible.any()]
    else:
        truths = [single_target.read_truth(path)[0].moved(-origin_of(path)) for path in files]
        targets = [_first_target(truth) for truth in truths if truth.visible.any()]
    if not targets:
        raise WakelineError(f"{files[0]}: has no visible box to start from")
    return targets


def project_beside(clip: Path) -> Path | None:
    """The project of the clip's name, if there is one."""
    path = clip.with_name((clip.name if clip.is_dir() else clip.stem) + project_file.SUFFIX)
    return path if path.is_file() else None


def tracks_to_start(project: Project) -> list[tuple[Track, Target]]:
    """Each accepted track that has a visible box, with the first such box."""
    accepted = [track for track in project.tracks.values() if not track.proposed]
    series = (Series.of_track(track, track.span.stop) for track in accepted)
    pairs = zip(accepted, series, strict=True)
    return [(track, _first_target(boxes)) for track, boxes in pairs if boxes.visible.any()]


def _first_target(truth: Series, first: int = 0) -> Target:
    row = int(truth.visible.argmax())
    return Target(Box(*truth.boxes[row].tolist()), first + row)


def _walk(folder: Path, but: Path, depth: int, *, is_top: bool = False) -> Iterator[Path]:
    try:
        entries = natsorted(path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))
    except OSError as error:
        if is_top:
            raise WakelineError(f"{folder}: cannot be read: {error.strerror}") from error
        yield folder  # It fails in its turn, with its cause.
        return
    if any((folder / name).is_dir() for name in FRAME_FOLDERS) and (not is_top or label_files(folder)):
        yield folder
        return
    below: list[Path] = []
    for path in entries:
        if path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir():
            below.append(path)
        elif depth and path.suffix.lower() not in IMAGE_SUFFIXES and path.is_dir() and path.resolve() != but:
            below += _walk(path, but, depth - 1)
    # Pictures beside clips are their previews, and labels without any frames are a clip that has lost them.
    pictures = sum(path.suffix.lower() in IMAGE_SUFFIXES for path in entries)
    yield from below or [folder] * (pictures >= _FEWEST_FRAMES or (folder / "groundtruth.txt").exists())
