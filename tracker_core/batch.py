"""Tracking or detecting over a folder of clips, with a file of results for each."""

import hashlib
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from tracker_core import library
from tracker_core.datasets.archive import clips_under, first_targets, label_files
from tracker_core.errors import WakelineError
from tracker_core.files import digest_of, make_folder, remove_scraps, write_text
from tracker_core.formats.catalogue import BY_SUFFIX
from tracker_core.media.frame_files import find_frames
from tracker_core.progress import Progress
from tracker_core.spreading import Workers, spread
from tracker_core.tracking.loading import check_weights, method_key
from tracker_core.tracking.settings import Settings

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
                if (notes := job._reason_to_skip(item)) is None:
                    items.append(item)
                else:
                    yield Ending(name, Status.SKIPPED, job._path(name), notes)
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
        size = sum(file.stat().st_size for file in files)
        targets = [] if self.detect else first_targets(clip)
        if not self.detect and self._path(name).resolve() in (each.resolve() for each in label_files(clip)):
            raise WakelineError(
                f"{self._path(name)}: holds its first boxes; choose another folder for results"
            )
        key = hashlib.sha256(f"{method} {len(files)} {size} {targets}".encode()).hexdigest()[:16]
        return _Item(name, clip, key, size)

    def _reason_to_skip(self, item: _Item) -> list[str] | None:
        """None if the work must be done. A file that somebody else has made or changed is never replaced."""
        path, key, digest = self._path(item.name), "", ""
        if not path.is_file():
            return None
        with suppress(FileNotFoundError):
            key, _, digest = self._receipt(item.name).read_text("utf-8", "replace").partition(" ")
        if key == item.key:
            return []
        if digest == digest_of(path):
            return None
        raise WakelineError(f"{path}: was made or changed by other means; delete it to have it made again")

    def _work(self, item: _Item, device: str, progress: Progress) -> list[str]:
        path, receipt = self._path(item.name), self._receipt(item.name)
        options: dict[str, Any] = {"device": device, "fps": self.fps, "gsd": self.gsd, "progress": progress}
        with library.open_clip(item.clip) as clip:
            if self.detect:
                project = library.detect(clip, self.settings, **options)
            else:
                project = library.track(clip, first_targets(item.clip), self.settings, **options)
            make_folder(path.parent)
            remove_scraps(path)
            if self._reason_to_skip(item) is None:  # Somebody may have been at the old result meanwhile.
                path.unlink(missing_ok=True)
                # First, so that wherever this is killed, a result that exists has its receipt.
                write_text(receipt, item.key)
                clip.notes += library.export(project, clip, path)
                write_text(receipt, f"{item.key} {digest_of(path)}")
            return clip.notes + clip.damage_notes

    def _path(self, name: str) -> Path:
        return self.out / f"{name}{self.suffix}"

    def _receipt(self, name: str) -> Path:
        return self.out / _RECEIPTS / f"{name}{self.suffix}.key"
