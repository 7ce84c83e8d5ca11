"""Going through what is doubtful, and through the proposals."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from tracker_core.annotations import editing
from tracker_core.annotations.project import Edit, Project
from tracker_core.annotations.review import Doubt, doubts_of, review_queue
from tracker_core.annotations.track import Track
from tracker_core.geometry import Box
from tracker_core.media.clip import Clip
from tracker_core.tracking.settings import Settings
from wakeline.workspace.chores import Chores
from wakeline.workspace.devices import matcher_for
from wakeline.workspace.history import Change
from wakeline.workspace.task import FETCHING, Task
from wakeline.workspace.viewer import Viewer


class Reviewer(QObject):
    told = Signal(str)
    arrived = Signal(str)
    """At a doubtful stretch, with what is doubtful about it."""

    def __init__(self, viewer: Viewer, parent: QObject) -> None:
        super().__init__(parent)
        self._viewer, self._document, self._roster = viewer, viewer.document, viewer.roster
        self._last: Doubt | None = None
        self._queue: tuple[object, list[Doubt]] = None, []

    @property
    def queue(self) -> list[Doubt]:
        """A track that is still being tracked, or not yet accepted, is left out."""
        tracks, live = self._roster.tracks, self._document.live
        if self._queue[0] is not tracks:
            self._queue = (
                tracks,
                review_queue(t for t in tracks if t.shown and not (t.proposed or t.id in live)),
            )
        return self._queue[1]

    @property
    def here(self) -> Doubt | None:
        """The selected track's doubtful stretch at the playhead."""
        track, frame = self._roster.current, self._viewer.frame
        return next((d for d in doubts_of(track) if d.first <= frame <= d.last), None) if track else None

    def step(self, direction: int) -> None:
        if not (queue := self.queue[::direction]):
            self._last = None
            self.told.emit("Nothing doubtful is left to check.")
            return
        last = self._last
        onward = (d for d in queue if last and (d > last if direction > 0 else d < last))
        self.visit(next(onward, queue[0]))

    def visit(self, doubt: Doubt) -> None:
        self._last = doubt
        self._viewer.visit(doubt.track, doubt.frame)
        name = self._document.tracks[doubt.track].name
        self.arrived.emit(f"{name}, frames {doubt.first} to {doubt.last}: {doubt.reason}")

    def accept(self) -> None:
        """The selected proposals, or else the stretch at the playhead. Then on to the next."""
        tracks = self._document.tracks
        if proposals := [number for number in self._roster.selected if tracks[number].proposed]:
            following = self._roster.neighbour(
                1, [n for n in tracks if n in proposals or not tracks[n].proposed]
            )
            self._document.describe("Accept", proposals, lambda _: {"proposed": False})
            self._go_on_to(following)
            return
        if doubt := self.here:
            self._document.reshape(
                "Check", [doubt.track], lambda t: editing.checked(t, doubt.first, doubt.last)
            )
        self.step(1)

    def finish_track(self) -> None:
        """Mark the selection reviewed, and go to the next track that is not."""
        done = {*self._roster.selected, *(track.id for track in self._roster.tracks if track.reviewed)}
        following = self._roster.neighbour(1, done)
        self._document.describe(
            "Mark Reviewed", self._roster.selected, lambda _: {"reviewed": True, "proposed": False}
        )
        self._go_on_to(following)

    def find_movers(self, chores: Chores, settings: Settings, region: Box | None) -> None:
        task = chores.start(partial(_find, self._document.project, self._document.clip, settings, region))
        self._document.edit_when_done("Find Movers", task, self._propose)

    def _go_on_to(self, track_id: int | None) -> None:
        if track_id is None:
            self._roster.filter(self._roster.text, "All")
        else:
            self._viewer.visit(track_id)

    def _propose(self, found: list[Track]) -> Change:
        ids, label = self._document.new_ids(len(found)), self._roster.new_label
        tracks = {
            n: replace(each, id=n, label=label, proposed=True) for n, each in zip(ids, found, strict=True)
        }
        if found:
            self.told.emit(
                f"{len(found):,} proposed, the surest first. Select some or all, then accept them with Enter "
                "or reject them with Del. Only accepted tracks are exported."
            )
        else:
            self.told.emit("Nothing was found to move, apart from what is already tracked.")
        return lambda _: Edit(tracks)


def _find(project: Project, clip: Clip, settings: Settings, region: Box | None, task: Task) -> list[Track]:
    from tracker_core.detection.movers import find_movers

    matcher = matcher_for(settings, task.stage(FETCHING))
    return find_movers(clip, matcher, region, task.stage("Finding what moves"), list(project.tracks.values()))
