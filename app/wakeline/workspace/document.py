"""The open project, and the edits that widgets and background work make to it."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from tracker_core.annotations import editing, relinking
from tracker_core.annotations.project import ClipFacts, Edit, Project
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.geometry import Box, RotatedBox, check_box
from tracker_core.media.area_cache import with_area
from tracker_core.media.clip import Clip
from tracker_core.tracking.settings import MAX_TRACKS
from wakeline.workspace.history import Change, History, Step, Work
from wakeline.workspace.task import Task

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Correction:
    """The change that places one box by hand."""

    track: int
    frame: int
    shape: RotatedBox

    def __call__(self, project: Project) -> Edit:
        return Edit({self.track: editing.corrected(project.tracks[self.track], self.frame, self.shape)})


class Document(QObject):
    """Widgets read `tracks` and call the edits.

    An edit of existing tracks is given as a function, which is called again if the result of earlier
    background work arrives under it. See `history`.
    """

    changed = Signal()
    clip_changed = Signal()
    corrected = Signal(object, object)
    """A step, and the correction that it now holds."""
    ended = Signal(object)
    """These tracks have been deleted or cut short, so tracking them further is of no use."""

    def __init__(self, project: Project, clip: Clip, parent: QObject) -> None:
        super().__init__(parent)
        self.clip = with_area(clip, project.area)
        self.history = History(project, self)
        self.tracks: Mapping[int, Track] = project.tracks
        self.live: Collection[int] = ()
        """The tracks that a run is adding boxes to."""
        self._project = project
        self._clip_area = project.area
        self._last_id = max(project.tracks, default=0)
        """The highest that any step has used, even one that is undone."""
        self._last_nudge: tuple[Step | None, int, int] | None = None
        self.history.applied.connect(self._refresh)

    @property
    def has_unsaved_work(self) -> bool:
        return not self.history.isClean()

    @property
    def project(self) -> Project:
        """A copy, which later edits leave as it is."""
        return replace(self._project, tracks=dict(self.tracks))

    @property
    def area(self) -> Box | None:
        return self._project.area

    def new_ids(self, count: int, beside: Collection[int] = ()) -> range:
        """`beside` are ids that are about to be taken as well."""
        if len({*self.tracks, *beside}) + count > MAX_TRACKS:
            raise WakelineError(f"A project holds at most {MAX_TRACKS:,} tracks.")
        first = max([self._last_id, *beside]) + 1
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
        history, correction = self.history, Correction(track_id, frame, shape)
        step = history.last
        continues = is_nudge and self._last_nudge == (step, track_id, frame)
        if step and continues and not (history.isClean() or history.canRedo()):
            history.revise(step, correction)
        else:
            step = Step("Correct Box", correction)
            history.add(step)
        self._last_nudge = (step, track_id, frame) if is_nudge else None
        self.corrected.emit(step, correction)

    def describe(self, name: str, ids: Iterable[int], fields: Callable[[Track], Mapping[str, Any]]) -> None:
        """Set anything of some tracks but their boxes."""
        values = {number: fields(self.tracks[number]) for number in ids}
        self._release([number for number, own in values.items() if own.get("locked")])
        differs = any(
            getattr(self.tracks[number], field) != value
            for number, own in values.items()
            for field, value in own.items()
        )
        # Even a value that a track has already must be recorded, if work under way would change it.
        if differs or self.history.work_on(values):
            self._change_each(name, values, lambda track: replace(track, **values[track.id]))

    def reshape(self, name: str, ids: Collection[int], change: Callable[[Track], Track | None]) -> None:
        """Change the boxes of some tracks. One that is left with none is deleted."""

        def reshaped(track: Track) -> Track | None:
            changed = change(track)
            return changed if changed and changed.nearest_box(0) else None

        self._change_each(name, ids, reshaped)
        self.ended.emit(set(ids) - self.tracks.keys())

    def exchange(self, name: str, ids: Iterable[int], change: Callable[..., Iterable[Track]]) -> None:
        """Move boxes between tracks. `change` is given the tracks, and returns those that replace them."""
        numbers = list(ids)

        def exchanged(project: Project) -> Edit:
            tracks = change(*(project.tracks[number] for number in numbers))
            return Edit(dict.fromkeys(numbers) | {track.id: track for track in tracks})

        self.history.add(Step(name, exchanged, exchanges_boxes=True))

    def edit(self, name: str, tracks: Mapping[int, Track | None] | None = None, **fields: Any) -> None:
        """Set whole tracks and fields to values that do not depend on what they were."""
        if tracks or fields:
            edit = Edit(tracks or {}, fields)
            self.history.add(Step(name, lambda _: edit))

    def edit_when_done(self, name: str, task: Task, change_for: Callable[[Result], Change]) -> None:
        """Give a task that has just begun its undo step. `change_for` turns its result into the change."""
        step = Step(name, work=Work(task.cancel))
        self.history.add(step)

        def deliver(result: Result) -> None:
            try:
                self.history.revise(step, change_for(result))
            except WakelineError as error:
                task.failed.emit(str(error))

        task.succeeded.connect(deliver)
        task.concluded.connect(lambda: self.history.finish(step))

    def relink(self, clip: Clip) -> None:
        clip = self._project.clip.as_read(clip)
        self._project.clip.check(clip, chosen=True)
        clip.notes += relinking.attach(self._project, ClipFacts.of(clip))
        self._use_clip(clip)
        self.history.resetClean()
        self._refresh()

    def mark_searched(self, cells: Collection[int]) -> None:
        """Saved with the project, though it is no edit."""
        self._project.searched = frozenset(cells)

    def _change_each(self, name: str, ids: Iterable[int], change: Callable[[Track], Track | None]) -> None:
        if numbers := list(ids):
            step = Step(name, lambda project: Edit({n: change(project.tracks[n]) for n in numbers}))
            self.history.add(step)

    def _release(self, ids: Collection[int]) -> None:
        """Stop all work that would change the boxes of some tracks."""
        for step, sources in self.history.work_on(ids):
            if step.work:
                step.work.release(sources)

    def _use_clip(self, clip: Clip) -> None:
        self._clip_area = self.area
        self.clip = with_area(clip, self.area)
        self.clip_changed.emit()

    def _refresh(self) -> None:
        self.tracks = dict(self._project.tracks)
        self._last_id = max([self._last_id, *self.tracks])
        if self.area != self._clip_area:
            self._use_clip(self.clip)
        self.changed.emit()
