"""Starting, pausing and stopping a run, and carrying its results into the document."""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial, reduce

from PySide6.QtCore import QObject, QTimer, Signal

from tracker_core.annotations.project import Edit, Project
from tracker_core.annotations.retracking import has_left, stretches
from tracker_core.annotations.review import with_encounters
from tracker_core.annotations.rows import Mark
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.tracking.runs import Recording, Run
from tracker_core.tracking.settings import Settings, Target
from wakeline.workspace.history import Step, Work
from wakeline.workspace.tracking_worker import TrackingWorker
from wakeline.workspace.viewer import Viewer

_POLL_MS, _POLL_MS_A_TARGET, _LONGEST_POLL_MS = 40, 7, 250
"""Drawing costs more with more targets, and takes its time from the tracker."""


@dataclass
class _Job:
    worker: TrackingWorker
    owners: list[int]
    """The track of each of the worker's targets."""
    backward: bool
    settings: Settings
    keyframes: dict[int, set[Mark]]
    """By track, as they were when the run began."""
    step: Step
    """The run's place in the undo history."""
    end: int
    released: set[int] = field(default_factory=set)
    """Tracks that an edit has taken out of the run."""
    recordings: dict[int, Recording] = field(default_factory=dict)
    done: int = 0
    head: int = 0
    """The frame last tracked."""
    seconds: float = 0.0
    polled_at: float = field(default_factory=time.monotonic)

    def runs(self) -> dict[int, list[Run]]:
        """What has been found so far, by track."""
        runs = defaultdict(list)
        for position, recording in self.recordings.items():
            runs[self.owners[position]].append(recording.run())
        return runs


class Tracking(QObject):
    changed = Signal()
    failed = Signal(str)
    ended = Signal(str)

    def __init__(self, viewer: Viewer, parent: QObject) -> None:
        super().__init__(parent)
        self._viewer, self._document = viewer, viewer.document
        self.settings = Settings()
        self.real_time = False
        self.following = False
        self._job: _Job | None = None
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        viewer.taken_over.connect(self._stop_following)
        self._document.ended.connect(self._release)

    @property
    def is_active(self) -> bool:
        return self._job is not None

    @property
    def is_paused(self) -> bool:
        return self._job is not None and self._job.worker.is_paused

    @property
    def progress(self) -> tuple[int, int, float]:
        """Frames done, frames in all, and frames a second."""
        job = self._job
        return (job.done, job.worker.total, job.done / (job.seconds or 1)) if job else (0, 0, 0.0)

    @property
    def download(self) -> tuple[int, int] | None:
        """Bytes done and bytes in all, while a run waits for its backbone."""
        return self._job.worker.download if self._job and not self._job.worker.method else None

    def start(self, *, backward: bool = False, alone: bool = False) -> None:
        """Track the selection from this frame; unless `alone`, also all that have a box here and none after.

        With frames marked, the run keeps to them.
        """
        frame, direction, roster = self._viewer.shown_frame, -1 if backward else 1, self._viewer.roster
        if roster.marked and frame not in roster.marked[::direction][:-1]:
            frame = roster.marked[::direction][0]
        new = [] if alone else [t.id for t in self._unfinished(backward) if not t.at(frame + direction)]
        chosen = [
            track
            for track in map(self._document.tracks.__getitem__, {*roster.selected, *new})
            if track.at(frame)
        ]
        if not chosen:
            raise WakelineError("There is no box on this frame to track from. Drag one round a target first.")
        if all(track.locked for track in chosen):
            raise WakelineError(f"{chosen[0].name} is locked. Unlock it to track it.")
        self._join({track.id: frame for track in sorted(chosen, key=lambda t: t.id)}, backward)

    def extend_all(self, *, backward: bool = False) -> None:
        """Take every unfinished track on from its last box, whichever frame that is on."""
        ends = {track: track.span[0 if backward else -1] for track in self._unfinished(backward)}
        self._join({track.id: end for track, end in ends.items() if track.box_at(end)}, backward)

    def pause(self) -> None:
        if self._job:
            self._job.worker.pause()
            self._poll()

    def resume(self) -> None:
        """Go on; from the correction, if a box of the run was corrected meanwhile."""
        if not (job := self._job):
            return
        if not self._corrections(job):
            self.follow()
            job.worker.resume()
            return
        self.stop()
        starts = self._resumption(job)
        latest = min if job.backward else max
        for number, frames in self._corrections(job).items():
            if passed := [frame for frame in frames if latest(frame, job.head) == job.head]:
                starts[number] = latest(passed)
        self._launch(starts, job.backward, job.end)

    def stop(self) -> None:
        """End the run, and keep what it has found."""
        if not (job := self._job):
            return
        job.worker.stop()
        self._collect(job)
        self._job = None
        self._timer.stop()
        job.worker.finished.connect(job.worker.deleteLater)
        if job.worker.isFinished():
            job.worker.deleteLater()
        self._document.live = ()
        if job.recordings:
            self._document.history.revise(job.step, partial(_finished, job.runs()))
        self._document.history.finish(job.step)
        self.changed.emit()
        if job.worker.error:
            self.failed.emit(f"Tracking stopped: {job.worker.error}")
        else:
            for note in self._document.clip.damage_notes:
                self.failed.emit(f"{note}. The boxes on them are predicted.")
            self.ended.emit(f"Tracked {job.done:,} frames in {job.seconds:.1f} s")

    def follow(self) -> None:
        self._viewer.hold()
        self.following = True
        self.changed.emit()

    def close(self) -> None:
        self.stop()
        for worker in self.findChildren(TrackingWorker):
            worker.wait()

    def _unfinished(self, backward: bool) -> list[Track]:
        size = self._document.clip.width, self._document.clip.height
        listed = [t for t in self._viewer.roster.tracks if not has_left(t, size, backward=backward)]
        return [t for t in listed if t.shown and t.span and not (t.locked or t.reviewed or t.proposed)]

    def _join(self, starts: dict[int, int], backward: bool) -> None:
        """A run that is under way is stopped and kept, and its other targets go on from where they were."""
        frames = self._viewer.roster.marked or range(len(self._document.clip))
        end = frames[0 if backward else -1]
        if (job := self._job) and job.backward == backward:
            unchanged = (job.settings, job.end) == (self.settings, end) and not self._corrections(job)
            if unchanged and starts.keys() <= set(job.owners) - job.released:
                self.resume()
                return
            starts = self._resumption(job) | starts
        self.stop()
        self._launch(starts, backward, end)

    def _resumption(self, job: _Job) -> dict[int, int]:
        """The frame from which each track of a run goes on: the run's head, or the track's own start if the
        run has not come so far. A track that no longer reaches that frame is left out."""
        starts = {}
        for number in sorted(set(job.owners) - job.released):
            first = job.worker.targets[job.owners.index(number)].first
            frame = min(first, job.head) if job.backward else max(first, job.head)
            if (track := self._document.tracks.get(number)) and frame in track.span:
                starts[number] = frame
        return starts

    def _corrections(self, job: _Job) -> dict[int, list[int]]:
        """The frames of the keyframes that are newer than the run, for each of its tracks that has any."""
        return {
            number: [mark.frame for mark in new]
            for number, marks in self._keyframes(job.owners).items()
            if number not in job.released and (new := marks - job.keyframes[number])
        }

    def _release(self, ids: set[int]) -> None:
        if job := self._job:
            job.released |= ids
            if job.released >= set(job.owners):
                self.stop()

    def _launch(self, starts: dict[int, int], backward: bool, end: int) -> None:
        tracks = self._document.tracks
        work: list[tuple[int, Target]] = [
            (number, target)
            for number, frame in starts.items()
            if number in tracks and not tracks[number].locked and (frame > end if backward else frame < end)
            for target in stretches(tracks[number], frame, end)
        ]
        if not work:
            raise WakelineError(
                "There is nothing to track from here: select a target that has frames left to go."
            )
        owners, targets = [number for number, _ in work], [target for _, target in work]
        worker = TrackingWorker(self._document.clip, targets, self.settings, self)
        step = Step("Track", work=Work(self.stop, frozenset(owners), self._release))
        self._document.history.add(step)
        self._job = _Job(worker, owners, backward, self.settings, self._keyframes(owners), step, end)
        self._job.head = (max if backward else min)(target.first for target in targets)
        self._pace(worker)
        self.follow()
        worker.start(TrackingWorker.Priority.LowPriority)
        self._timer.start()

    def _poll(self) -> None:
        if job := self._job:
            self._pace(job.worker)
            if job.worker.isFinished():
                self.stop()
            else:
                self._collect(job)
                self.changed.emit()

    def _collect(self, job: _Job) -> None:
        worker, now = job.worker, time.monotonic()
        if worker.method and not worker.is_paused:
            job.seconds += now - job.polled_at
        job.polled_at = now
        # The picture first: every step up to it is then sure to be in the queue.
        newest = worker.newest.pop() if worker.newest else None
        if newest and newest.image is not None and self.following:
            matches = {job.owners[position]: make for position, make in newest.matches.items()}
            self._viewer.show_live(newest.index, newest.image, matches)
        if newest:
            selected = self._viewer.track and self._viewer.track.id
            worker.inspected = next((n for n in newest.steps if job.owners[n] == selected), None)
        if self._record(job):
            runs = job.runs()
            self._document.live = runs.keys() - job.released
            self._document.history.revise(job.step, partial(_tracked, runs))

    def _record(self, job: _Job) -> bool:
        """Move the worker's results into the recordings. Returns whether there were any."""
        worker, has_grown = job.worker, False
        for _ in range(len(worker.steps)):
            assert worker.method
            job.done += 1
            for position, step in worker.steps.popleft().items():
                job.head = step.frame
                if job.owners[position] in job.released:
                    continue
                if position not in job.recordings:
                    job.recordings[position] = Recording(worker.method)
                job.recordings[position].add(step)
                has_grown = True
        return has_grown

    def _keyframes(self, owners: list[int]) -> dict[int, set[Mark]]:
        tracks = [self._document.tracks[number] for number in owners if number in self._document.tracks]
        return {
            track.id: {mark for frame in track.keyframes if (mark := track.at(frame))} for track in tracks
        }

    def _pace(self, worker: TrackingWorker) -> None:
        worker.seconds_a_frame = 1 / self._viewer.fps if self.real_time else 0
        others = 0 if self.real_time or not self._job else len(self._job.owners) - 1
        self._timer.setInterval(min(_POLL_MS + _POLL_MS_A_TARGET * others, _LONGEST_POLL_MS))

    def _stop_following(self) -> None:
        self.following = False


def _with_runs(runs: Mapping[int, list[Run]], project: Project) -> dict[int, Track]:
    return {number: reduce(Track.with_run, own, project.tracks[number]) for number, own in runs.items()}


def _tracked(runs: Mapping[int, list[Run]], project: Project) -> Edit:
    return Edit(_with_runs(runs, project))


def _finished(runs: Mapping[int, list[Run]], project: Project) -> Edit:
    """The same with encounters flagged, which takes too long to do at every poll."""
    return Edit(with_encounters(_with_runs(runs, project), project.tracks))
