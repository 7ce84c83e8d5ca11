"""Tracking or detecting over a folder of clips, with a file of results for each."""

import hashlib
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from tracker_core import library
from tracker_core.annotations import project_file, relinking
from tracker_core.annotations.project import ClipFacts, Project
from tracker_core.annotations.review import with_encounters
from tracker_core.annotations.rows import is_pinned
from tracker_core.annotations.track import Track
from tracker_core.datasets.archive import (
    clips_under,
    first_targets,
    label_files,
    project_beside,
    tracks_to_start,
)
from tracker_core.errors import WakelineError
from tracker_core.files import digest_of, make_folder
from tracker_core.formats.catalogue import BY_SUFFIX
from tracker_core.media.clip import Clip
from tracker_core.media.content import content_key
from tracker_core.media.frame_files import find_frames
from tracker_core.media.missing import MissingClipError
from tracker_core.media.opening import open_media
from tracker_core.output.gate import Gate
from tracker_core.output.receipt import Receipt
from tracker_core.progress import Progress
from tracker_core.spreading import Workers, spread
from tracker_core.tracking.loading import check_weights, method_key
from tracker_core.tracking.runs import Run
from tracker_core.tracking.settings import Settings
from tracker_core.wording import counted

_RECEIPTS = ".finished"


class Status(StrEnum):
    DONE = "done"
    SKIPPED = "skipped"
    FAILED = "failed"


class Ending(NamedTuple):
    name: str
    status: Status
    path: Path
    """Of the result."""
    notes: list[str]
    """For a failure, its cause."""


class _Item(NamedTuple):
    name: str
    clip: Path
    key: str
    """Stands for all that decides the result."""
    size: int


@dataclass(frozen=True)
class Batch:
    folder: Path
    out: Path
    settings: Settings = field(default_factory=Settings)
    detect: bool = False
    suffix: str = ".csv"
    fps: float | None = None
    gsd: float | None = None

    def clips(self) -> dict[str, Path]:
        return clips_under(Path(self.folder), but=Path(self.out))

    def run(
        self,
        workers: Workers | None = None,
        device: str = "auto",
        watch: Callable[[dict[str, float]], None] = lambda _: None,
        downloading: Progress | None = None,
    ) -> Generator[Ending, None, None]:
        """Each clip as it ends. `watch` hears how far those under way have come. It may raise, to cancel."""
        if self.suffix not in BY_SUFFIX:
            raise WakelineError(f"unknown kind of file {self.suffix!r}: choose from {', '.join(BY_SUFFIX)}")
        library.check_scale(self.fps, self.gsd)
        clips, workers = self.clips(), workers or Workers()
        job = replace(self, out=Path(self.out).absolute(), settings=self.settings.anchored())
        # Wrong weights are refused once and not for every clip, and a backbone is fetched once.
        check_weights(job.settings, "cpu" if workers.scheduler else device, downloading)
        make_folder(job.out)
        method, items = f"{method_key(job.settings)} {self.detect} {self.fps} {self.gsd}", []
        for name, clip in clips.items():
            watch({})
            try:
                item = job._item(name, clip, method)
                if job._is_finished(item):
                    yield Ending(name, Status.SKIPPED, job._path(name), [])
                else:
                    items.append(item)
            except (WakelineError, OSError) as error:
                yield Ending(name, Status.FAILED, job._path(name), [str(error)])
        items.sort(key=lambda item: -item.size)  # So that no worker is left alone with a long one at the end.

        def by_name(shares: dict[int, float]) -> None:
            watch({items[position].name: share for position, share in shares.items()})

        with closing(spread(job._work, items, workers, device, by_name)) as results:
            for position, notes_or_error in results:
                name = items[position].name
                if isinstance(notes_or_error, WakelineError):
                    yield Ending(name, Status.FAILED, job._path(name), [str(notes_or_error)])
                else:
                    yield Ending(name, Status.DONE, job._path(name), notes_or_error)

    def _item(self, name: str, clip: Path, method: str) -> _Item:
        files = find_frames(clip)[0] if clip.is_dir() else [clip]
        first_boxes = "" if self.detect else first_targets(clip)
        project = self._project_of(name, clip)
        parts = method, content_key(clip), first_boxes, project and digest_of(project)
        key = hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
        return _Item(name, clip, key, sum(file.stat().st_size for file in files))

    def _is_finished(self, item: _Item) -> bool:
        """Refuses a clip whose result would replace a file that somebody else has made or changed."""
        receipt = self._receipt(item)
        if receipt.is_current:
            return True
        gate = self._gate(item)
        for path in filter(Path.exists, dict.fromkeys([self._path(item.name), *receipt.files])):
            gate.check_unprotected(path)
        return False

    def _work(self, item: _Item, device: str, progress: Progress) -> list[str]:
        path = self._path(item.name)
        with open_media(item.clip) as media:
            saved = self._project_of(item.name, item.clip)
            project, clip = _opened(saved, media) if saved else (None, media)
            result = self._tracked(item, clip, project, device, progress)
            make_folder(path.parent)
            # Another worker may have taken the clip over meanwhile, and finished first.
            notes = (
                []
                if self._is_finished(item)
                else library.export_through(self._gate(item), result, clip, path)
            )
            return clip.notes + notes + clip.damage_notes

    def _tracked(
        self, item: _Item, clip: Clip, project: Project | None, device: str, progress: Progress
    ) -> Project:
        """With the rate and the scale of the clip's `project`, and all that its tracks had."""
        options: dict[str, Any] = {"device": device, "fps": self.fps, "gsd": self.gsd, "progress": progress}
        if self.detect:
            return library.detect(clip, self.settings, **options)
        result = library.track(clip, first_targets(item.clip), self.settings, **options)
        if project is None or label_files(item.clip)[0].suffix != project_file.SUFFIX:
            return result
        begun = (track for track, _ in tracks_to_start(project))
        runs = (run for track in result.tracks.values() for run in track.runs.values())
        tracks = {track.id: _tracked_afresh(track, run) for track, run in zip(begun, runs, strict=True)}
        if left_out := len(project.tracks) - len(tracks):
            clip.notes.append(f"left out {counted(left_out, 'track')}: proposals, or without a visible box")
        return replace(project, tracks=with_encounters(tracks, {}), fps=result.fps, gsd=result.gsd)

    def _gate(self, item: _Item) -> Gate:
        inputs = [item.clip] if self.detect else [item.clip, *label_files(item.clip)]
        return Gate(inputs, overwrite=True, receipt=self._receipt(item))

    def _project_of(self, name: str, clip: Path) -> Path | None:
        """The project beside a clip, unless it is only this batch's own result."""
        saved = project_beside(clip)
        return None if saved is None or saved.resolve() == self._path(name).resolve() else saved

    def _path(self, name: str) -> Path:
        return self.out / f"{name}{self.suffix}"

    def _receipt(self, item: _Item) -> Receipt:
        return Receipt(
            self._path(item.name), self.out / _RECEIPTS / f"{item.name}{self.suffix}.key", item.key
        )


def _opened(saved: Path, media: Clip) -> tuple[Project, Clip]:
    """The project beside a clip, which must have been made on that footage."""
    project = project_file.load_project(saved)
    clip = project.clip.as_read(media)
    try:
        project.clip.check(clip)
    except MissingClipError:
        raise WakelineError(f"{saved}: was made on other footage than {clip.path}") from None
    clip.notes += relinking.attach(project, ClipFacts.of(clip))
    clip.project_fields = project.calibration()
    return project, clip


def _tracked_afresh(track: Track, run: Run) -> Track:
    """With a new run's boxes in place of all that a person did not place or mark."""
    is_kept = is_pinned(track.rows) | (track.rows["frame"] == run.steps["frame"][0])
    return track.with_rows(track.rows[is_kept]).with_run(run)
