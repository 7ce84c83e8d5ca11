"""One writer to a project file at a time."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from tracker_core.annotations.project import MadeBy, Project
from tracker_core.annotations.project_file import save_project
from tracker_core.errors import WakelineError
from tracker_core.files import path_key, stamp_of, state_folder


class InUseError(WakelineError):
    """Another window or command has the project."""


class Claim:
    """The system lets go of its lock when the process ends, however that happens. The lock reaches one
    user on one machine; against any other writer, the file must be as it was last seen."""

    def __init__(self, path: Path) -> None:
        self.path, self.stamp = path, stamp_of(path)
        self._lock = FileLock(state_folder("locks") / path_key(path), timeout=0, thread_local=False)
        # Where no lock can be made, as in a read-only home, the stamp still guards the file.
        with suppress(OSError):
            try:
                self._lock.acquire()
            except Timeout:
                raise InUseError(f"{path}: is open in another window") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def covers(self, path: Path) -> bool:
        return path_key(path) == path_key(self.path)

    def save(self, project: Project) -> None:
        """Save from the window, after which no command replaces the file unasked."""
        if stamp_of(self.path) not in (self.stamp, None):
            raise WakelineError(
                f"{self.path}: was changed by something else since it was opened; save under another name"
            )
        save_project(replace(project, made_by=MadeBy.WINDOW), self.path)
        self.stamp = stamp_of(self.path)

    def release(self) -> None:
        self._lock.release()
