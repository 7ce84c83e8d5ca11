"""The undo history, in which background work has its place from the moment it starts.

A step is a function of the project before it, and the project is always its steps applied in order. So a
result that arrives late only replaces the function of its own step, and the later steps are applied again.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from tracker_core.annotations.editing import with_pinned_rows
from tracker_core.annotations.project import Edit, Project
from tracker_core.errors import WakelineError

UNDO_LIMIT = 1000
Change = Callable[[Project], Edit]
"""It may be called again at any time, so it must read nothing that can change but the project."""


@dataclass(frozen=True)
class Work:
    """Background work whose result belongs to a step."""

    cancel: Callable[[], None]
    """Stops the work, because its step is about to be undone. Nothing may be delivered after it returns."""
    tracks: frozenset[int] = frozenset()
    """The tracks whose boxes it will change."""
    release: Callable[[set[int]], None] = lambda _: None
    """Stops the work on some of those tracks."""


@dataclass(eq=False)
class Step:
    name: str
    change: Change = lambda _: Edit()
    exchanges_boxes: bool = False
    """Whether it moves boxes from one of its tracks to another."""
    work: Work | None = None
    """While that is under way."""
    on_redo: Callable[[], None] | None = None
    """Called once, at the next redo: for work that an undo has cancelled."""
    edit: Edit = field(default_factory=Edit)
    """What `change` gave when it was last called."""
    undoing: Edit = field(default_factory=Edit)
    """The values that `edit` replaced."""

    def set_change(self, change: Change, project: Project) -> None:
        """`project` is the state before the step."""
        self.edit = change(project)
        self.change = change
        self.undoing = self.edit.undoing(project)

    def apply(self, project: Project) -> None:
        undoing = self.edit.undoing(project)
        if undoing != self.undoing:
            self.edit = self._rebased(project)
            self.undoing = self.edit.undoing(project)
        self.edit.apply(project)

    def _rebased(self, project: Project) -> Edit:
        """The same edit on tracks that a late result has changed.

        Boxes that the person had fixed stay as they saw them. If the edit is no longer possible, or would
        leave other tracks in being, it stays exactly as it was.
        """
        try:
            edit = self.change(project)
        except WakelineError:
            return self.edit
        before = {number: track for number, track in self.edit.tracks.items() if track}
        now = {number: track for number, track in edit.tracks.items() if track}
        if now.keys() != before.keys():
            return self.edit
        kept = {number: with_pinned_rows(track, before[number]) for number, track in now.items()}
        return replace(edit, tracks={**edit.tracks, **kept})


class History(QUndoStack):
    """Applies its steps to `project`, in place."""

    applied = Signal()
    """The project has changed."""

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent, undoLimit=UNDO_LIMIT)
        self.project = project

    @property
    def last(self) -> Step | None:
        """The step that Undo would take back."""
        return next(self._applied_steps(), None)

    def add(self, step: Step) -> None:
        """Raises, and adds nothing, if the step is not possible."""
        step.set_change(step.change, self.project)
        for number, after in step.edit.tracks.items():
            before = self.project.tracks.get(number)
            if before and before.locked and (after is None or after.rows is not before.rows):
                raise WakelineError(f"{before.name} is locked. Unlock it to change its boxes.")
        if self.index() == UNDO_LIMIT and (oldest := self._step_at(0).work):
            oldest.cancel()  # Its step is about to leave the history.
        self.push(_Command(self, step))

    def revise(self, step: Step, change: Change) -> None:
        """Give an applied step another change, under the steps that were made since."""
        position = self._position(step)
        steps = [self._step_at(index) for index in range(position, self.index())]
        project = replace(self.project)
        for each in reversed(steps):
            each.undoing.apply(project)
        step.set_change(change, project)
        for each in steps:
            each.apply(project)
        vars(self.project).update(vars(project))
        if self.cleanIndex() > position:
            self.resetClean()
        self.applied.emit()

    def finish(self, step: Step) -> None:
        """End a step's work. If the step has changed nothing, it leaves the history."""
        if step.work is None:
            return
        step.work = None
        if step.edit == Edit():
            self.command(self._position(step)).setObsolete(True)
            self._drop_obsolete()

    def work_on(self, ids: Collection[int], under: Step | None = None) -> list[tuple[Step, set[int]]]:
        """The unfinished steps whose results would reach some tracks, also through splits, merges and swaps.

        Each comes with those of its own tracks that lead there.
        """
        sources, found = set(ids), []
        for step in self._applied_steps(under):
            if step.exchanges_boxes and not sources.isdisjoint(step.edit.tracks):
                sources.update(step.edit.tracks)
            if step.work and (shared := sources & step.work.tracks):
                found.append((step, shared))
        return found

    def undo(self) -> None:
        """Take back the last step, and cancel its work if that is still under way."""
        step = self.last
        if step and step.work:
            step.work.cancel()
            self.finish(step)
        if self.last is step:
            super().undo()
            self._drop_obsolete()

    def redo(self) -> None:
        super().redo()
        step = self.last
        if step and (restart := step.on_redo):
            step.on_redo = None
            restart()

    def _drop_obsolete(self) -> None:
        """Qt deletes an obsolete command when it is undone, so each goes once it is the last."""
        while self.canUndo() and self.command(self.index() - 1).isObsolete():
            was_clean = self.isClean()
            super().undo()
            if was_clean:
                self.setClean()

    def _applied_steps(self, under: Step | None = None) -> Iterator[Step]:
        """Newest first."""
        end = self._position(under) if under else self.index()
        return map(self._step_at, reversed(range(end)))

    def _position(self, step: Step) -> int:
        return next(index for index in reversed(range(self.index())) if self._step_at(index) is step)

    def _step_at(self, index: int) -> Step:
        command = self.command(index)
        assert isinstance(command, _Command)
        return command.step


class _Command(QUndoCommand):
    def __init__(self, history: History, step: Step) -> None:
        super().__init__(step.name)
        self._history = history
        self.step = step

    def redo(self) -> None:
        self.step.apply(self._history.project)
        self._history.applied.emit()

    def undo(self) -> None:
        self.step.undoing.apply(self._history.project)
        self._history.applied.emit()
