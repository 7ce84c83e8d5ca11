"""The open project, its undo history, and the runs that are still coming in."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from tracker_core import library
from tracker_core.annotations.project import Edit, Project
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.geometry import Box, check_box
from tracker_core.media.clip import Clip
from tracker_core.tracking.runs import Run
from tracker_core.tracking.settings import MAX_TRACKS


class Document(QObject):
    """Widgets read `tracks` and call the edits. A run lies over the project until it ends, and then
    becomes one undo step, so a person can go on editing and undoing beneath it."""

    changed = Signal()

    def __init__(self, project: Project, clip: Clip, path: Path | None, parent: QObject) -> None:
        super().__init__(parent)
        self.clip, self.path = clip, path
        self.history = QUndoStack(self)
        self.tracks: Mapping[int, Track] = project.tracks
        self._project = project
        self._live: Mapping[int, list[Run]] = {}
        self._last_id = max(project.tracks, default=0)

    @property
    def name(self) -> str:
        return (self.path or self._project.clip.path).name

    @property
    def has_unsaved_work(self) -> bool:
        return bool(self._live) or not self.history.isClean()

    @property
    def project(self) -> Project:
        """As shown, live runs included."""
        return replace(self._project, tracks=dict(self.tracks))

    def is_saved_as(self, path: Path) -> bool:
        return not self.has_unsaved_work and self.path is not None and self.path.resolve() == path.resolve()

    def add_track(self, frame: int, box: Box) -> int:
        check_box(box, self.clip.width, self.clip.height)
        if len(self.tracks) >= MAX_TRACKS:
            raise WakelineError(f"A project holds at most {MAX_TRACKS:,} tracks.")
        self._last_id += 1
        self._edit("Draw Box", {self._last_id: Track(self._last_id).with_box(frame, box)})
        return self._last_id

    def place_box(self, track_id: int, frame: int, box: Box) -> None:
        check_box(box, self.clip.width, self.clip.height)
        self._edit("Correct Box", {track_id: self._project.tracks[track_id].with_box(frame, box)})

    def rename(self, track_id: int, label: str) -> None:
        if label != self.tracks[track_id].label:
            self._edit("Rename Track", {track_id: replace(self._project.tracks[track_id], label=label)})

    def delete(self, track_id: int) -> None:
        self._edit("Delete Track", {track_id: None})

    def show_live(self, runs: Mapping[int, list[Run]]) -> None:
        self._live = runs
        self._refresh()

    def keep_live(self) -> None:
        tracked = {number: self.tracks[number] for number in self._live if number in self.tracks}
        self._live = {}
        if tracked:
            self._edit("Track", tracked)

    def save(self, path: Path) -> None:
        library.export(self.project, self.clip, path)
        self.path = path
        self.history.setClean()
        self.changed.emit()

    def apply(self, edit: Edit) -> None:
        edit.apply(self._project)
        self._refresh()

    def _edit(self, name: str, after: Mapping[int, Track | None]) -> None:
        self.history.push(_Command(name, self, Edit.setting(self._project, after)))

    def _refresh(self) -> None:
        tracks = dict(self._project.tracks)
        for number in self._live.keys() & tracks.keys():
            for run in self._live[number]:
                tracks[number] = tracks[number].with_run(run)
        self.tracks = tracks
        self.changed.emit()


class _Command(QUndoCommand):
    def __init__(self, name: str, document: Document, edit: Edit) -> None:
        super().__init__(name)
        self._document, self._edit = document, edit

    def redo(self) -> None:
        self._document.apply(self._edit)

    def undo(self) -> None:
        self._document.apply(self._edit.inverse())
