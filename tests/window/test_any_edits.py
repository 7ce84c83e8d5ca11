"""Whatever is done through the document undoes, redoes, and survives both saving and a crash.

Runs and repairs are the window's own, but for their threads: a script says when their results arrive.
"""

from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QObject

from tests.annotations.samples import FRAMES, OTHER, contents, run_over
from tracker_core import Box, Settings, State, WakelineError
from tracker_core.annotations.journal import Journal, Leftover
from tracker_core.annotations.project import ClipFacts, Project
from tracker_core.annotations.project_file import load_project, save_project
from tracker_core.annotations.rows import is_pinned, marks
from tracker_core.annotations.track import Track
from tracker_core.geometry import RotatedBox
from tracker_core.media.missing import MissingClip
from tracker_core.tracking.results import Step
from wakeline.workspace import repairs, tracking
from wakeline.workspace.annotating import Annotator
from wakeline.workspace.document import Document
from wakeline.workspace.task import Task
from wakeline.workspace.tracking_worker import TrackingWorker
from wakeline.workspace.viewer import Viewer


class BlankClip(MissingClip):
    is_missing = False


class ScriptedWorker(TrackingWorker):
    def start(self, _):
        self.runs = [run_over(target.first, target.last, target.box) for target in self.targets]
        self.method, self.total, self.done = self.runs[0].method, max(len(r.steps) for r in self.runs), 0

    def isFinished(self):
        return self.done == self.total

    def advance(self, frames):
        for index in range(self.done, min(self.done + frames, self.total)):
            self.steps.append({n: step_of(r, index) for n, r in enumerate(self.runs) if index < len(r.steps)})
            self.done += 1


def step_of(run, index):
    frame, box, score, state = run.steps[["frame", "box", "score", "state"]][index].tolist()
    return Step(frame, None if state == State.LOST else Box(*box), score, State(state), run.trace(frame))


class ScriptedTask(Task):
    def begin(self):
        pass

    def complete(self):
        self._result = self._work(self)
        self._conclude()


@pytest.fixture(autouse=True)
def without_threads(qapp, monkeypatch):
    monkeypatch.setattr(tracking, "TrackingWorker", ScriptedWorker)
    monkeypatch.setattr(repairs, "Task", ScriptedTask)
    monkeypatch.setattr(
        repairs, "_track", lambda _, targets, *__: [run_over(t.first, t.last, t.box) for t in targets]
    )


class Session:
    def __init__(self):
        clip, self.owner = BlankClip(Path("/nowhere/clip"), FRAMES, 160, 96, ()), QObject()
        tracks = {
            1: replace(Track(1).with_run(run_over(0, 20)), reviewed=True),
            2: Track(2, "货船").with_run(run_over(29, 8, OTHER)),
        }
        self.document = Document(Project(ClipFacts.of(clip), tracks), clip, self.owner)
        self.history, self.viewer = self.document.history, Viewer(self.document, self.owner)
        self.annotator, self.roster = Annotator(self.viewer), self.viewer.roster
        self.tracking = tracking.Tracking(self.viewer, self.owner)
        self.repairs = repairs.Repairs(self.document, Settings, self.owner)
        self.viewer.close()

    @property
    def contents(self):
        return contents(self.document.project)

    @property
    def said(self):
        """All that a person has said, which no late result may change."""
        said = []
        for track in self.document.tracks.values():
            fixed = track.rows if track.locked else track.rows[is_pinned(track.rows)]
            boxes = [(mark.frame, mark.box, mark.condition) for mark in marks(fixed)]
            said.append((track.id, track.label, track.shown, track.locked, boxes))
        return said

    def do(self, verb, frame, picks, marked):
        self.viewer.frame = frame
        if ids := list(self.document.tracks):
            self.roster.select(*dict.fromkeys(ids[pick % len(ids)] for pick in picks))
            self.roster.mark(*marked) if marked else self.roster.unmark()
            with suppress(WakelineError):
                verb(self)

    def track_on(self, frames):
        if self.tracking.is_active:
            self.tracking._job.worker.advance(frames)
            self.tracking._poll()

    def repair_on(self):
        """Begin the repairs that are due, or end those that are under way."""
        self.repairs.task.complete() if self.repairs.task else self.repairs._begin()

    def finish_work(self):
        self.track_on(FRAMES)
        while self.repairs.is_active:
            self.repair_on()

    def undo_all(self):
        """Returns the contents at each place in the history, oldest first."""
        states = [self.contents]
        while self.history.canUndo():
            name, before = self.history.undoText(), self.document.tracks
            self.history.undo()
            if name in ("Rename", "Lock", "Unlock", "Hide", "Show", "Mark Reviewed", "Unmark"):
                assert [t.rows.tobytes() for t in self.document.tracks.values()] == [
                    t.rows.tobytes() for t in before.values()
                ]
            states.insert(0, self.contents)
        return states

    def close(self):
        self.repairs.close()
        self.history.clear()


def plain(name):
    return lambda s: getattr(s.annotator, name)()


def correct(shape):
    return lambda s: s.annotator.draw(shape, s.roster.selected[0])


def rename(text):
    return lambda s: s.document.describe("Rename", s.roster.selected, lambda _: {"label": text})


def toggle(field):
    return lambda s: s.annotator.toggle(field)


def review(session):
    session.document.describe("Mark Reviewed", session.roster.selected, lambda _: {"reviewed": True})


def track(backward):
    return lambda s: s.tracking.start(backward=backward, alone=True)


def arriving(deliver):
    def verb(session):
        said, steps = session.said, session.history.count()
        deliver(session)
        assert session.said == said
        assert session.history.count() <= steps

    return verb


PLAIN = (
    "propagate toggle_keyframe toggle_outside toggle_hidden interpolate rotate_to_course make_upright "
    "trim_before trim_after delete_boxes delete_tracks split merge swap copy paste"
)
frames, sides = st.integers(0, FRAMES - 1), st.floats(0.5, 90)
shapes = st.builds(
    RotatedBox, st.builds(Box, sides, sides, sides, sides), st.sampled_from([0, 0, 35.5, -120])
)
picks = st.lists(st.integers(0, 9), min_size=1, max_size=2)
KINDS = {
    "plain": st.sampled_from(PLAIN.split()).map(plain),
    "draw": shapes.map(lambda shape: lambda s: s.annotator.draw(shape)),
    "correct": shapes.map(correct),
    "nudge": st.sampled_from(["dx", "dw", "turn"]).map(
        lambda way: lambda s: s.annotator.nudge(**{way: 0.25})
    ),
    "toggle": st.sampled_from(["locked", "shown", "reviewed"]).map(toggle),
    "rename": st.text(max_size=6).map(rename),
    "track": st.booleans().map(track),
    "track on": st.integers(1, 15).map(lambda count: arriving(lambda s: s.track_on(count))),
    "repair on": st.just(arriving(Session.repair_on)),
    "undo": st.just(lambda s: s.history.undo()),
    "redo": st.just(lambda s: s.history.redo()),
    "save": st.just("save"),
}
verbs = st.sampled_from([*KINDS, "plain", "plain", "plain", "correct", "track", "track on", "repair on"])
steps = st.tuples(verbs.flatmap(KINDS.get), frames, picks, st.none() | st.tuples(frames, frames))
seeded = settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])


@given(st.lists(steps, min_size=10, max_size=30))
@seeded
def test_any_edits_and_late_results_undo_redo_and_are_kept(tmp_path, script):
    session, path = Session(), tmp_path / "job.h5"
    document, history = session.document, session.history
    first = saved = session.contents
    save_project(document.project, path)
    journal = Journal(document.project, path)
    for verb, *place in [*script, (arriving(Session.finish_work), 0, [0], None)]:
        if verb == "save":
            save_project(document.project, path)
            journal.saved(document.project, path)
            history.setClean()
            saved = session.contents
        else:
            session.do(verb, *place)
        journal.record(document.project)
        assert document.has_unsaved_work or session.contents == saved
        assert all((t.rows["frame"][1:] > t.rows["frame"][:-1]).all() for t in document.tracks.values())
    leftover = Leftover(journal.file, document.clip.path, path, 0, (), False)
    kept = leftover.restore() if journal.file.exists() else load_project(path)
    assert contents(kept) == session.contents
    journal.discard()

    session.finish_work()
    states = session.undo_all()
    assert states[0] == first
    for state in states[1:]:
        history.redo()
        assert session.contents == state
        assert document.has_unsaved_work or state == saved
    session.close()


edits = st.one_of(
    shapes.map(correct),
    st.sampled_from("ab").map(rename),
    st.sampled_from([review, toggle("shown"), *map(plain, ["split", "merge", "swap", "delete_tracks"])]),
)
away = RotatedBox(Box(80, 40, 9, 9))


@given(shapes, st.lists(st.tuples(edits, st.integers(9, 19), picks), min_size=1, max_size=6))
@example(away, [(review, 12, [0])])
@example(away, [(plain("split"), 12, [0]), (plain("merge"), 12, [1, 2])])
@settings(seeded, max_examples=60)
def test_the_history_is_the_same_whether_or_not_a_person_waits_for_each_repair(shape, script):
    histories = []
    for waits in (True, False):
        session = Session()
        for verb, frame, chosen in [(correct(shape), 10, [0]), *script]:
            session.do(verb, frame, chosen, None)
            if waits:
                session.finish_work()
        session.finish_work()
        states = session.undo_all()
        # A step that sets what a track has already is recorded only while work is under way.
        histories.append([state for state, _ in groupby(states)])
        session.close()
    assert histories[0] == histories[1]


def test_a_keyframe_made_before_a_repair_arrives_stays_where_it_was_seen():
    session = Session()
    seen = session.document.tracks[1].box_at(15)
    session.do(correct(away), 10, [0], None)
    session.do(plain("toggle_keyframe"), 15, [0], None)
    session.finish_work()
    assert [session.document.tracks[1].box_at(frame) for frame in (15, 16)] == [seen, away.box]


def test_locking_a_part_of_a_split_track_ends_the_work_that_would_change_it():
    session = Session()
    session.do(correct(away), 10, [0], None)
    session.do(plain("split"), 15, [0], None)
    session.do(toggle("locked"), 15, [2], None)
    locked = session.document.tracks[3]
    session.finish_work()
    assert session.document.tracks[3] is locked


def test_a_run_goes_on_into_the_second_part_of_a_split_and_under_a_review():
    session = Session()
    session.do(track(backward=False), 18, [0], None)
    session.track_on(5)
    session.do(plain("split"), 20, [0], None)
    session.do(review, 20, [2], None)
    session.finish_work()
    tracks = session.document.tracks
    assert (tracks[1].span, tracks[3].span, tracks[3].reviewed) == (range(20), range(20, FRAMES), True)


def test_a_run_that_finds_nothing_leaves_no_step_even_under_later_edits():
    session = Session()
    session.do(track(backward=False), 18, [0], None)
    session.do(rename("ship"), 18, [0], None)
    session.tracking.stop()
    session.history.undo()
    assert (session.history.canUndo(), session.document.has_unsaved_work) == (False, False)
    session.history.redo()
    assert session.document.tracks[1].label == "ship"


def test_work_is_ended_before_its_step_falls_out_of_the_history():
    session = Session()
    session.do(track(backward=False), 18, [0], None)
    session.track_on(5)
    for count in range(session.history.undoLimit()):
        session.do(rename(str(count)), 0, [1], None)
    assert (session.tracking.is_active, session.document.tracks[1].span) == (False, range(23))
