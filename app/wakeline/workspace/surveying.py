"""Keeping the measurements up with the document, in the background, while something shows them."""

import math
from collections.abc import Callable
from functools import partial
from itertools import count

import numpy as np
from PySide6.QtCore import QObject, QSettings, QTimer, Signal

from tracker_core.analysis.scale import SPEED_UNITS, Scale, bearings
from tracker_core.analysis.survey import Survey
from tracker_core.annotations.project import Edit, Project, Zone
from tracker_core.geometry import Point
from tracker_core.ground.affine import IDENTITY, Affine, inverse, map_point
from tracker_core.media.clip import Clip
from tracker_core.media.georeference import ControlPoint
from wakeline.workspace.document import Document
from wakeline.workspace.task import Task

_SETTLING_MS = 200


class Surveying(QObject):
    changed = Signal()
    failed = Signal(str)

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self.survey: Survey | None = None
        """The latest, which may be a moment behind the document."""
        self.scale = Scale.of(document.project)
        self.watchers: list[Callable[[], bool]] = []
        """Each says whether it is showing measurements."""
        self.task: Task | None = None
        self._is_stale, self._basis = True, self._facts()
        self._timer = QTimer(self, singleShot=True, interval=_SETTLING_MS)
        self._timer.timeout.connect(self.refresh)
        document.changed.connect(self._outdate)

    @property
    def unit(self) -> str:
        stored = str(QSettings().value("units", "", str))
        return stored if stored in SPEED_UNITS else next(iter(SPEED_UNITS))

    @property
    def is_current(self) -> bool:
        return not self._is_stale and self.task is None

    def choose_unit(self, unit: str) -> None:
        QSettings().setValue("units", unit)
        self.changed.emit()

    def next_unit(self) -> None:
        units = list(SPEED_UNITS)
        self.choose_unit(units[(units.index(self.unit) + 1) % len(units)])

    def camera_on(self, frame: int) -> Affine:
        """The map from the pixels of frame 0 to a frame's, as far as it has been measured."""
        return self.survey.cameras[min(frame, len(self.survey.cameras) - 1)] if self.survey else IDENTITY

    def describe_step(self, start: Point, end: Point) -> str:
        """What a ruler reads."""
        step = self.scale.usual @ np.subtract(end, start)
        return f"{math.hypot(*step):,.1f} {self.scale.length_unit}   {bearings(step):.0f}°"

    def add_zone(self, points: list[Point], frame: int) -> None:
        kind = "Line" if len(points) == 2 else "Zone"

        def added(ground: tuple[Point, ...], project: Project) -> Edit:
            taken = {zone.name for zone in project.zones}
            name = next(name for name in (f"{kind} {n}" for n in count(1)) if name not in taken)
            return Edit(fields={"zones": (*project.zones, Zone(name, ground))})

        self._edit_on_the_ground(f"Draw {kind}", points, frame, added)

    def add_control_point(self, point: Point, frame: int, lon: float, lat: float) -> None:
        def added(ground: tuple[Point, ...], project: Project) -> Edit:
            return Edit(
                fields={"control_points": (*project.control_points, ControlPoint(*ground[0], lon, lat))}
            )

        self._edit_on_the_ground("Add Control Point", [point], frame, added)

    def refresh(self) -> None:
        project = self._document.project
        is_wanted = project.zones or project.control_points or any(watches() for watches in self.watchers)
        if self._is_stale and is_wanted and not (self.task or self._document.live):
            self._is_stale = False
            task = self._start(partial(_survey, project, self._document.clip, self.survey))
            task.succeeded.connect(self._arrived)

    def close(self) -> None:
        self._timer.stop()
        for task in self.findChildren(Task):
            task.abandon()

    def _edit_on_the_ground(
        self, name: str, points: list[Point], frame: int, change: Callable[[tuple[Point, ...], Project], Edit]
    ) -> None:
        """Make an edit with points of a frame taken back to frame 0, once the camera's motion is known."""
        project, clip, earlier = self._document.project, self._document.clip, self.survey

        def work(task: Task) -> tuple[Point, ...]:
            survey = Survey(project, clip, task.stage("Measuring the camera's motion"), earlier, until=frame)
            to_ground = inverse(survey.cameras[frame])
            return tuple(map_point(to_ground, point) for point in points)

        def change_for(ground: tuple[Point, ...]) -> Callable[[Project], Edit]:
            return partial(change, ground)

        self._document.edit_when_done(name, self._start(work), change_for)

    def _start(self, work: Callable[[Task], object]) -> Task:
        task = self.task = Task(work, self)
        task.ended.connect(partial(self._ended, task))
        task.failed.connect(self.failed)
        task.begin()
        return task

    def _ended(self, task: Task) -> None:
        self.task = None if self.task is task else self.task
        self._timer.start()

    def _facts(self) -> tuple[object, ...]:
        project = self._document.project
        return project.fps, project.gsd, project.control_points, project.clip

    def _outdate(self) -> None:
        self._is_stale = True
        self._timer.start()
        if self._basis != (basis := self._facts()):
            self._basis, self.scale = basis, Scale.of(self._document.project)
            self.changed.emit()

    def _arrived(self, survey: Survey) -> None:
        self.survey = survey
        self.changed.emit()


def _survey(project: Project, clip: Clip, earlier: Survey | None, task: Task) -> Survey:
    is_marked = project.zones or project.control_points
    survey = Survey(
        project, clip, task.stage("Measuring"), earlier, until=project.clip.frames - 1 if is_marked else 0
    )
    survey.all()
    return survey.finished()
