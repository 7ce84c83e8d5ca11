"""Writing a project in any format, as a file or as a data set. A failure leaves nothing half written."""

import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from tracker_core.analysis.survey import Survey
from tracker_core.annotations.project import Project
from tracker_core.annotations.rows import Flag, has, has_box, is_rotated, is_seen
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.files import filling, replacing
from tracker_core.formats.exchange import Format, Holds, Layout, Outgoing
from tracker_core.formats.flat import is_covered
from tracker_core.formats.importing import origin_notes
from tracker_core.media.clip import Clip
from tracker_core.media.copying import picture_names, write_pictures
from tracker_core.progress import Progress
from tracker_core.tracking.results import State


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
        self._clip, self._choices = clip, choices
        self.as_folder = as_folder or not kind.suffix or bool(choices.frames)
        tracks, self.notes = _chosen(project, choices)
        origin = kind.origin if choices.origin is None else choices.origin
        dx, dy = (origin + own * choices.in_scene for own in project.clip.origin)
        self._ids = list(tracks)
        moved = replace(project, tracks={number: track.moved(dx, dy) for number, track in tracks.items()})
        name = (
            re.sub(r"[^\w.]+", "_", project.clip.path.stem.removesuffix(" (clip not known)")).strip("._")
            or "clip"
        )
        names = picture_names(clip, project.clip.frames, choices.frames)
        outgoing = Outgoing(moved, name[:60], names, bool(choices.frames), Survey(project, clip))
        self._make = lambda: kind.write(outgoing)
        self._layout: Layout = self._make()
        self.notes += [*origin_notes(kind, choices.origin), *self._layout.notes]
        self.notes += _losses(
            list(tracks.values()), kind, has_sidecars=self.as_folder or not self._layout.sidecars
        )
        if project.clip.size_is_assumed and (
            kind.name in ("cvat", "coco") or (kind.name == "mot" and self.as_folder)
        ):
            self.notes.append(
                f"the frames' size is not known, and is given as {project.clip.width}×{project.clip.height}"
            )

    def preview(self) -> str:
        """The start of the first file."""
        text = ""
        for block in chain.from_iterable(list(self._make().main.values())[:1]):
            if len(text := text + block[:4000]) >= 4000:
                break
        return text

    def files(self, path: Path) -> Mapping[Path, Iterable[str]]:
        """Several tracks in a format that has a file for each go to `NAME.ID.txt`, as in OTB itself."""
        main = self._layout.main
        if self.as_folder:
            return {path / name: text for name, text in {**main, **self._layout.sidecars}.items()}
        names = (
            [path.with_stem(f"{path.stem}.{number}") for number in self._ids] if len(main) != 1 else [path]
        )
        return dict(zip(names, main.values(), strict=True))

    def write(self, path: Path, progress: Progress) -> list[str]:
        """Returns the notes."""
        if not self.as_folder:
            files = self.files(path)
            with ExitStack() as all_or_none:
                for own_path, text in files.items():
                    _write_text(all_or_none.enter_context(replacing(own_path)), text, progress)
            names = [each.name for each in files]
            return [
                f"it holds one track a file: wrote {names[0]} to {names[-1]}" for _ in names[1:2]
            ] + self.notes
        with filling(path) as scratch:
            for own_path, text in self.files(scratch).items():
                own_path.parent.mkdir(parents=True, exist_ok=True)
                _write_text(own_path, text, progress)
            if self._clip and self._choices.frames:
                pictures = [(scratch / name, frame) for name, frame in self._layout.pictures]
                return self.notes + write_pictures(self._clip, pictures, progress)
        return self.notes


def _write_text(path: Path, blocks: Iterable[str], progress: Progress) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        for block in blocks:
            progress(0, 0)
            file.write(block)


def _chosen(project: Project, choices: Choices) -> tuple[dict[int, Track], list[str]]:
    accepted = [track for track in project.tracks.values() if not track.proposed]
    wanted = [track for track in accepted if track.reviewed or not choices.only_reviewed]
    unseen = sum(int((has_box(t.rows) & ~is_seen(t.rows)).sum()) for t in wanted) * choices.only_seen
    counts = {
        "proposal(s) that nobody has accepted": len(project.tracks) - len(accepted),
        "track(s) that are not reviewed": len(accepted) - len(wanted),
        "box(es) in which the target was not seen": unseen,
    }
    kept = [track.with_rows(track.rows[is_seen(track.rows)]) for track in wanted] if unseen else wanted
    notes = [f"left out {count:,} {what}" for what, count in counts.items() if count]
    tracks = {track.id: track for track in kept if has_box(track.rows).any()}
    if project.tracks and not tracks:
        raise WakelineError("; ".join(["there is nothing to export", *notes]))
    return tracks, notes


def _losses(tracks: list[Track], kind: Format, *, has_sidecars: bool) -> list[str]:
    is_mot = kind.name == "mot"
    holds = kind.holds if has_sidecars else kind.holds & ~(Holds.CLASSES if is_mot else Holds.HIDING)
    used = {
        "track ids": (Holds.IDS, not kind.suffix),
        "the names of classes": (Holds.CLASSES, any(track.label for track in tracks)),
        "attributes": (Holds.ATTRIBUTES, any(track.attributes for track in tracks)),
        "rotation": (Holds.ROTATION, any(is_rotated(track.rows).any() for track in tracks)),
        "scores": (
            Holds.SCORES,
            any((track.rows["score"][has_box(track.rows)] < 1).any() for track in tracks),
        ),
        "which boxes were placed by hand": (Holds.STATES, any(track.keyframes for track in tracks)),
    }
    title = kind.title + ("" if has_sidecars else " as a single file")
    lost = [what for what, (need, is_used) in used.items() if is_used and need not in holds]
    notes = [f"{title} cannot hold {', '.join(lost)}"] if lost else []
    if Holds.STATES not in holds:
        passed = 0 if Holds.HIDING in holds else sum(int(is_covered(track.rows).sum()) for track in tracks)
        passed += sum(
            int(((t.rows["state"] == State.INTERPOLATED) & ~has(t.rows, Flag.HIDDEN)).sum()) for t in tracks
        )
        notes += [f"{passed:,} predicted or interpolated box(es) look like seen ones in it"] * bool(passed)
    return notes
