"""The open project, its undo history, and the runs that are still coming in."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from tracker_core.annotations import editing
from tracker_core.annotations.project import ClipFacts, Edit, Project
from tracker_core.annotations.review import with_encounters
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.geometry import Box, RotatedBox, check_box
from tracker_core.media.area_cache import with_area
from tracker_core.media.clip import Clip
from tracker_core.tracking.runs import Run
from tracker_core.tracking.settings import MAX_TRACKS

_UNDO_STEPS = 1000
Correction = tuple[int, int]
"""A track and a frame."""


class Document(QObject):
    """Widgets read `tracks` and call the edits. A run lies over the project until it ends, and then
    becomes one undo step, so a person can go on editing and undoing beneath it."""

    changed = Signal()
    clip_changed = Signal()
    corrected = Signal(int, int)
    withdrawn = Signal(int, int)
    """A correction was undone."""
    released = Signal(object)
    """These tracks are no longer the run's."""

    def __init__(self, project: Project, clip: Clip, parent: QObject) -> None:
        super().__init__(parent)
        self.clip = with_area(clip, project.area)
        self.history = QUndoStack(self, undoLimit=_UNDO_STEPS)
        self.tracks: Mapping[int, Track] = project.tracks
        self.live: Mapping[int, list[Run]] = {}
        self.depth = 0
        """Edits made less edits undone. Unlike the history's index, it goes on rising at the limit."""
        self._project = project
        self._last_id = max(project.tracks, default=0)

    @property
    def has_unsaved_work(self) -> bool:
        return bool(self.live) or not self.history.isClean()

    @property
    def project(self) -> Project:
        """As shown, live runs included."""
        return replace(self._project, tracks=dict(self.tracks))

    @property
    def area(self) -> Box | None:
        return self._project.area

    def new_ids(self, count: int, beside: Collection[int] = ()) -> range:
        """`beside` are ids that are about to be taken as well."""
        if len({*self.tracks, *beside}) + count > MAX_TRACKS:
            raise WakelineError(f"A project holds at most {MAX_TRACKS:,} tracks.")
        first = max(self._last_id, *self.tracks, *beside, 0) + 1
        self._last_id = first + count - 1
        return range(first, first + count)

    def add_track(self, frame: int, box: Box | RotatedBox, label: str = "") -> int:
        track = Track(0, label).with_box(frame, box)
        check_box(Box(*track.rows["box"][0]), self.clip.width, self.clip.height)
        (number,) = self.new_ids(1)
        self.edit("Draw Box", {number: replace(track, id=number)})
        return number

    def place_box(self, track_id: int, frame: int, shape: RotatedBox, *, is_nudge: bool = False) -> None:
        """Nudges of one box, one after another, are one undo step."""
        check_box(shape.upright, self.clip.width, self.clip.height)
        track = editing.corrected(self._project.tracks[track_id], frame, shape)
        correction = track_id, frame
        self._push(
            _Command("Correct Box", self, Edit({track_id: track}), correction, is_nudge and correction)
        )

    def describe(self, name: str, ids: Iterable[int], fields: Callable[[Track], Mapping[str, Any]]) -> None:
        """Set anything of some tracks but their boxes."""
        changes = {track: fields(track) for track in (self._project.tracks[number] for number in ids)}
        self.edit(
            name,
            {
                track.id: replace(track, **own)
                for track, own in changes.items()
                if any(getattr(track, field) != value for field, value in own.items())
            },
        )

    def reshape(self, name: str, ids: Collection[int], change: Callable[[Track], Track | None]) -> None:
        """Change the boxes of some tracks. One that is left with none is deleted."""
        changed = {track.id: change(track) for track in self.settled(ids)}
        self.edit(
            name, {n: track if track and track.nearest_box(0) else None for n, track in changed.items()}
        )

    def settled(self, ids: Collection[int]) -> list[Track]:
        """The tracks, taken out of the run if they are in it, with what it had found of them."""
        self.keep_live(ids)
        self.released.emit(set(ids))
        return [self.tracks[number] for number in ids]

    def edit(self, name: str, tracks: Mapping[int, Track | None] | None = None, **fields: Any) -> None:
        if tracks or fields:
            self._push(_Command(name, self, Edit(tracks or {}, fields)))

    def amend(self, tracks: Mapping[int, Track]) -> None:
        """Make each change a part of the step that last touched its track."""
        steps = (self.history.command(index) for index in reversed(range(self.history.index())))
        remaining = with_encounters(tracks, self._project.tracks)
        for step in steps:
            if isinstance(step, _Command) and (own := step.edit.tracks.keys() & remaining.keys()):
                step.absorb({number: remaining.pop(number) for number in own})
        self.history.resetClean()
        self.edit("Track", remaining)

    def relink(self, clip: Clip) -> None:
        self._project.clip.check(clip)
        self._project.clip, self.clip = ClipFacts.of(clip), with_area(clip, self.area)
        self.clip_changed.emit()
        self.history.resetClean()
        self._refresh()

    def mark_searched(self, cells: Collection[int]) -> None:
        """Saved with the project, though it is no edit."""
        self._project.searched = frozenset(cells)

    def show_live(self, runs: Mapping[int, list[Run]]) -> None:
        self.live = runs
        self._refresh()

    def keep_live(self, ids: Collection[int] | None = None) -> None:
        kept = [number for number in self.live if ids is None or number in ids]
        tracked = {number: self.tracks[number] for number in kept if number in self.tracks}
        self.live = {number: runs for number, runs in self.live.items() if number not in kept}
        self.edit("Track", with_encounters(tracked, self._project.tracks) if tracked else {})

    def apply(self, edit: Edit) -> Edit:
        """Returns the edit that takes it back."""
        undoing = edit.undoing(self._project)
        edit.apply(self._project)
        if "area" in edit.fields:
            self.clip = with_area(self.clip, self.area)
            self.clip_changed.emit()
        self._refresh()
        return undoing

    def _push(self, command: "_Command") -> None:
        for number, after in command.edit.tracks.items():
            before = self._project.tracks.get(number)
            if before and before.locked and (after is None or after.rows is not before.rows):
                raise WakelineError(f"{before.name} is locked. Unlock it to change its boxes.")
        self.history.push(command)

    def _refresh(self) -> None:
        tracks = dict(self._project.tracks)
        for number in self.live.keys() & tracks.keys():
            for run in self.live[number]:
                tracks[number] = tracks[number].with_run(run)
        self.tracks = tracks
        self.changed.emit()


class _Command(QUndoCommand):
    def __init__(
        self,
        name: str,
        document: Document,
        edit: Edit,
        correction: Correction | None = None,
        kind: Hashable = None,
    ) -> None:
        """Commands of the same `kind` that follow each other become one."""
        super().__init__(name)
        self._document, self.edit, self._correction, self._kind = document, edit, correction, kind
        self._undoing = Edit()
        self._is_repaired = False

    def id(self) -> int:
        return 1 if self._kind else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Command) or other._kind != self._kind:
            return False
        self.edit, self._is_repaired = other.edit, False
        self._document.depth -= 1
        vars(other).clear()  # PySide never frees a merged command, which would keep the document alive.
        return True

    def redo(self) -> None:
        self._document.depth += 1
        self._undoing = self._document.apply(self.edit)
        if self._correction and not self._is_repaired:
            self._document.corrected.emit(*self._correction)

    def undo(self) -> None:
        self._document.depth -= 1
        self._document.apply(self._undoing)
        if self._correction:
            self._document.withdrawn.emit(*self._correction)

    def absorb(self, tracks: Mapping[int, Track]) -> None:
        self.edit, self._is_repaired = replace(self.edit, tracks={**self.edit.tracks, **tracks}), True
        self._document.apply(Edit(tracks))
