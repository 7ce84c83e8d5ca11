"""Whatever is done through the document undoes, redoes, and survives both saving and a crash."""

from contextlib import suppress
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QObject

from tests.annotations.test_annotations import FRAMES, contents, run_over
from tracker_core import Box, WakelineError
from tracker_core.annotations.journal import Journal, Leftover
from tracker_core.annotations.project import ClipFacts, Project
from tracker_core.annotations.project_file import load_project, save_project
from tracker_core.annotations.track import Track
from tracker_core.geometry import RotatedBox
from tracker_core.media.missing import MissingClip
from wakeline.workspace.annotating import Annotator
from wakeline.workspace.document import Document
from wakeline.workspace.viewer import Viewer

frames, sides = st.integers(0, FRAMES - 1), st.floats(0.5, 90)
shapes = st.builds(
    RotatedBox, st.builds(Box, sides, sides, sides, sides), st.sampled_from([0, 0, 35.5, -120])
)
PLAIN = (
    "propagate toggle_keyframe toggle_outside toggle_hidden interpolate rotate_to_course make_upright "
    "trim_before trim_after delete_boxes delete_tracks split merge swap copy paste"
)


def run(first, last):
    def act(annotator, document, ids):
        document.show_live({n: [run_over(first, last)] for n in ids if not document.tracks[n].locked})
        document.keep_live()

    return act


verbs = st.one_of(
    *[st.sampled_from(PLAIN.split()).map(lambda name: lambda a, *_: getattr(a, name)())] * 4,
    shapes.map(lambda shape: lambda a, *_: a.draw(shape)),
    shapes.map(lambda shape: lambda a, _, ids: a.draw(shape, ids[0])),
    st.sampled_from(["dx", "dw", "turn"]).map(lambda way: lambda a, *_: a.nudge(**{way: 0.25})),
    st.sampled_from(["locked", "shown", "reviewed"]).map(lambda field: lambda a, *_: a.toggle(field)),
    st.text(max_size=6).map(
        lambda t: lambda _, d, ids: d.describe("", ids, lambda _: {"attributes": {t: t}})
    ),
    st.builds(run, frames, frames),
)
steps = st.tuples(
    verbs, frames, st.lists(st.integers(0, 9), min_size=1, max_size=2), st.none() | st.tuples(frames, frames)
)


@given(st.lists(steps, min_size=4, max_size=25))
@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_any_edits_undo_redo_and_are_kept(qapp, tmp_path, script):
    clip, owner, path = (
        MissingClip(Path("/nowhere/clip"), FRAMES, 160, 96, ()),
        QObject(),
        tmp_path / "job.h5",
    )
    tracks = {1: Track(1).with_run(run_over(0, 20)), 2: Track(2, "货船").with_run(run_over(29, 8))}
    document = Document(Project(ClipFacts.of(clip), tracks), clip, owner)
    save_project(document.project, path)
    viewer, history, journal = Viewer(document, owner), document.history, Journal(document.project, path)
    annotator, states = Annotator(viewer), {0: contents(document.project)}
    viewer.close()
    for verb, viewer.frame, picks, marked in script:
        if ids := list(document.tracks):
            viewer.roster.select(*dict.fromkeys(ids[pick % len(ids)] for pick in picks))
            viewer.roster.mark(*marked) if marked else viewer.roster.unmark()
            with suppress(WakelineError):
                verb(annotator, document, viewer.roster.selected)
        states[history.index()] = contents(document.project)
        journal.record(document.project)
        assert all(
            (track.rows["frame"][1:] > track.rows["frame"][:-1]).all() for track in document.tracks.values()
        )
    end = states[history.count()]
    if history.count():
        assert contents(Leftover(journal.file, clip.path, path, 0, 0, False).restore()) == end
    journal.discard()
    save_project(document.project, path)
    assert contents(load_project(path)) == end
    for index in [*range(history.count(), -1, -1), *range(history.count() + 1)]:
        history.setIndex(index)
        assert contents(document.project) == states[index]
