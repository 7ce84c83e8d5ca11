"""What the stored fixtures hold. Each was written from `full_project()` by the release of its format."""

from dataclasses import replace
from pathlib import Path

from tracker_core import Box, Settings, State
from tracker_core.annotations import editing
from tracker_core.annotations.project import ClipFacts, Project, Zone
from tracker_core.annotations.track import Track
from tracker_core.geometry import RotatedBox
from tracker_core.media.georeference import ControlPoint, Georeference
from tracker_core.tracking.results import Step, Trace
from tracker_core.tracking.runs import Method, Recording

BOX, OTHER = Box(1.25, 2, 3, 4), Box(50, 60, 7, 8)
FRAMES = 30


def run_over(first, last, box=BOX):
    """A run whose camera moves right by a pixel a frame, and which is lost on every seventh frame."""
    recording = Recording(Method(Settings("siammca", kalman=False), 0.3, "digest"))
    direction = 1 if last >= first else -1
    for frame in range(first, last + direction, direction):
        state = State.MANUAL if frame == first else State.LOST if frame % 7 == 0 else State.TRACKED
        trace = Trace((frame - first, 0), box, (0, 0), (1, 0, 1), box.centre, box, first, 0, False, True)
        recording.add(
            Step(
                frame,
                None if state is State.LOST else box,
                0.5,
                state,
                trace,
                1 if state is State.LOST else 0.5,
            )
        )
    return recording.run()


def contents(project):
    """A project's tracks, in a form that compares by value."""
    return [
        (
            (t.id, t.label, t.colour, dict(t.attributes), t.locked, t.shown, t.reviewed, t.proposed),
            t.rows.tobytes(),
            [(n, run.method, run.steps.tobytes()) for n, run in t.runs.items()],
        )
        for t in project.tracks.values()
    ]


def full_project():
    """Tracks 1, 2 and 3 are parts of one run."""
    whole = Track(1, "货船", attributes={"type": "渡轮", "call\nsign": "A=1"}).with_run(run_over(0, 29))
    first, rest = editing.split(whole, 10, 2)
    second, third = editing.split(rest, 20, 3)
    backward = Track(7, "car").with_run(run_over(29, 8, OTHER)).with_box(12, RotatedBox(OTHER, 30))
    backward = editing.outside_toggled(editing.hidden_toggled(backward, 15, 16), 27, 29)
    tracks = [
        replace(first, reviewed=True),
        replace(second, locked=True, colour="#102030"),
        replace(third, shown=False),
        backward,
        Track(12, proposed=True).with_box(4, OTHER),
    ]
    place = Georeference((0.9, 0.0, 500_000.0, 0.0, -0.9, 4_000_000.0), "EPSG:32650", "a GeoTIFF", 0.01)
    times = tuple(frame / 25 for frame in range(FRAMES))
    return Project(
        ClipFacts(Path("/clips/港口.mp4"), FRAMES, 160, 96, times, (32, 16), place),
        {track.id: track for track in tracks},
        fps=10.0,
        gsd=0.92,
        searched=frozenset({5, 6}),
        area=Box(8, 8, 120, 64),
        control_points=(ControlPoint(10, 20, 117.0, 36.1), ControlPoint(150, 80, 117.001, 36.099)),
        zones=(Zone("Gate", ((0, 0), (10, 90))), Zone("泊位", ((5, 5), (50, 5), (50, 40), (5, 40)))),
        start="2021-05-04T03:02:01+00:00",
    )
