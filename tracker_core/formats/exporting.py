"""Writing a project in any format, as a file or as a data set. A failure leaves nothing half written."""

import glob
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np

from tracker_core.analysis.survey import Survey
from tracker_core.annotations.project import Project
from tracker_core.annotations.rows import has_box, is_seen
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.formats.exchange import Format, Holds, Layout, Outgoing
from tracker_core.formats.flat import UNLABELLED
from tracker_core.formats.importing import origin_notes
from tracker_core.formats.losses import losses
from tracker_core.formats.sequence_labels import is_plain_labels
from tracker_core.media.clip import Clip
from tracker_core.media.copying import picture_names, write_pictures
from tracker_core.output.gate import Gate
from tracker_core.progress import Progress
from tracker_core.wording import counted, listed

_PREVIEW_CHARACTERS = 4000


@dataclass(frozen=True)
class Choices:
    only_reviewed: bool = False
    only_seen: bool = False
    """Without predicted, interpolated and hidden boxes."""
    frames: str | None = None
    """`png` or `jpg`, to write the frames too."""
    origin: int | None = None
    """What to count pixels from, in place of the format's usual one."""
    in_scene: bool = False
    """For an area that was saved as a clip: in the pixels of the scene that it was cut from."""
    one_class: bool = False
    """Write every track as of one class, since TrackEval scores no other."""


class Export:
    """Its `notes` and `preview` are ready before anything is written."""

    def __init__(
        self, project: Project, clip: Clip | None, kind: Format, choices: Choices, *, as_folder: bool
    ) -> None:
        if choices.frames not in (None, "png", "jpg"):
            raise WakelineError(f"frames are written as png or jpg, not {choices.frames!r}")
        if choices.frames and (clip is None or clip.is_missing):
            raise WakelineError("writing the frames needs the clip")
        if choices.frames and choices.in_scene and any(project.clip.origin):
            raise WakelineError(
                "boxes in the scene's pixels would not fit these frames; choose one or the other"
            )
        self._clip = clip
        self._choices = choices
        self._kind = kind
        self.as_folder = as_folder or not kind.suffix or bool(choices.frames)
        chosen, self.notes = _chosen(project, choices)
        origin = kind.origin if choices.origin is None else choices.origin
        dx, dy = np.add(origin, project.clip.origin if choices.in_scene else (0, 0)).tolist()
        self._outgoing = Outgoing(
            replace(chosen, tracks={number: track.moved(dx, dy) for number, track in chosen.tracks.items()}),
            _name_of(project),
            picture_names(clip, project.clip.frames, choices.frames),
            bool(choices.frames),
            Survey(project, clip),
        )
        self._layout: Layout = kind.write(self._outgoing)
        self.notes += [*origin_notes(kind, choices.origin), *self._layout.notes]
        if self.as_folder:
            self.notes += self._layout.sidecar_notes
        self.notes += losses(chosen, kind, as_folder=self.as_folder)
        gives_size = kind.name in ("cvat", "coco") or (kind.name == "mot" and self.as_folder)
        if gives_size and project.clip.size_is_assumed:
            self.notes.append(
                f"the frames' size is not known, and is given as {project.clip.width}×{project.clip.height}"
            )

    def preview(self) -> str:
        """The start of the first file."""
        text = ""
        for block in chain.from_iterable(list(self._kind.write(self._outgoing).main.values())[:1]):
            text += block[:_PREVIEW_CHARACTERS]
            if len(text) >= _PREVIEW_CHARACTERS:
                break
        return text

    def files(self, path: Path) -> Mapping[Path, Iterable[str]]:
        """Several tracks in a format that has a file for each go to `NAME.ID.txt`, as in OTB itself."""
        main = self._layout.main
        if self.as_folder:
            return {path / name: text for name, text in {**main, **self._layout.sidecars}.items()}
        numbered = [path.with_stem(f"{path.stem}.{number}") for number in self._outgoing.project.tracks]
        return dict(zip([path] if len(main) == 1 else numbered, main.values(), strict=True))

    def check(self, path: Path, gate: Gate) -> None:
        """Refuse a destination that `write` would refuse."""
        if self.as_folder:
            gate.check_folder(path)
            return
        for own_path in dict.fromkeys([path, *self.files(path)]):
            gate.check_text(own_path)

    def write(self, path: Path, gate: Gate, progress: Progress) -> list[str]:
        """Returns the notes."""
        if self.as_folder:
            return self.notes + self._write_folder(path, gate, progress)
        self.check(path, gate)
        files = self.files(path)
        is_file_a_track = Holds.IDS not in self._kind.holds
        with gate.files(path, may_vary=is_file_a_track) as stage:
            for own_path, text in files.items():
                _write_text(stage(own_path), text, progress)
        notes = _notes_on_files(path, list(files)) if is_file_a_track else []
        if self._kind.origin and self._choices.origin is None and any(map(is_plain_labels, files)):
            notes.append("a file of this name is read as counting pixels from 0; give --to-origin 0 for that")
        return notes + self.notes

    def _write_folder(self, path: Path, gate: Gate, progress: Progress) -> list[str]:
        notes = []
        with gate.folder(path) as scratch:
            for own_path, text in self.files(scratch).items():
                own_path.parent.mkdir(parents=True, exist_ok=True)
                _write_text(own_path, text, progress)
            if self._clip and self._choices.frames:
                pictures = [(scratch / name, frame) for name, frame in self._layout.pictures]
                notes = write_pictures(self._clip, pictures, progress)
        return notes


def _name_of(project: Project) -> str:
    """The clip's, made fit for a file."""
    name = project.clip.path.stem.removesuffix(" (clip not known)")
    return re.sub(r"[^\w.]+", "_", name).strip("._")[:60] or "clip"


def _notes_on_files(path: Path, written: list[Path]) -> list[str]:
    notes = []
    if len(written) > 1:
        notes.append(f"it holds one track a file: wrote {written[0].name} to {written[-1].name}")
    alike = path.parent.glob(f"{glob.escape(path.stem)}*{glob.escape(path.suffix)}")
    family = {file for file in alike if re.fullmatch(r"(\.\d+)?", file.stem[len(path.stem) :])}
    if others := sorted(file.name for file in family - set(written)):
        notes.append(f"not part of this export, and left since they may hold other work: {listed(others)}")
    return notes


def _write_text(path: Path, blocks: Iterable[str], progress: Progress) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        for block in blocks:
            progress(0, 0)
            file.write(block)


def _chosen(project: Project, choices: Choices) -> tuple[Project, list[str]]:
    """The project with only what is to be exported, and notes on the rest."""
    accepted = [track for track in project.tracks.values() if not track.proposed]
    wanted = [track for track in accepted if track.reviewed or not choices.only_reviewed]
    kept = (
        [track.with_rows(track.rows[is_seen(track.rows)]) for track in wanted]
        if choices.only_seen
        else wanted
    )
    tracks = {track.id: track for track in kept if has_box(track.rows).any()}
    left_out = [
        (len(project.tracks) - len(accepted), "proposal", "that nobody has accepted"),
        (len(accepted) - len(wanted), "track", "not marked as reviewed"),
        (_boxes_in(wanted) - _boxes_in(kept), "box", "in which the target was not seen"),
        (len(kept) - len(tracks), "track", "without a box"),
    ]
    notes = [f"left out {counted(count, noun)} {which}" for count, noun, which in left_out if count]
    if project.tracks and not tracks:
        raise WakelineError("; ".join(["there is nothing to export", *notes]))
    if choices.one_class:
        tracks = {number: replace(track, label=UNLABELLED) for number, track in tracks.items()}
        return replace(project, tracks=tracks, classes={}), notes
    return replace(project, tracks=tracks), notes


def _boxes_in(tracks: Iterable[Track]) -> int:
    return sum(int(has_box(track.rows).sum()) for track in tracks)
