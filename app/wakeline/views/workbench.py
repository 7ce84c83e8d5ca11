"""Everything on screen for one open clip."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from tracker_core.annotations.rows import is_seen
from tracker_core.errors import WakelineError
from tracker_core.geometry import Box, Point
from tracker_core.tracking.settings import Target
from wakeline.views.files.importing import ImportDialog
from wakeline.views.files.preview_dialog import PreviewDialog
from wakeline.views.inspector import Inspector
from wakeline.views.jobs.compare import ComparePanel
from wakeline.views.jobs.fine_tune import FineTunePanel
from wakeline.views.jobs.task_panel import TaskPanel
from wakeline.views.measure.panel import MeasurePanel
from wakeline.views.measure.scale_dialog import PlaceDialog
from wakeline.views.measure.table import SurveyTable
from wakeline.views.parts import layouts
from wakeline.views.picture.canvas import Canvas
from wakeline.views.picture.display_panel import DisplayPanel
from wakeline.views.picture.overview import Overview
from wakeline.views.picture.tools import Tool
from wakeline.views.playback.transport import Transport
from wakeline.views.stage import Stage, guide
from wakeline.views.tracks.review_panel import ReviewPanel
from wakeline.views.tracks.track_details import TrackDetails
from wakeline.views.tracks.track_list import TrackList
from wakeline.workspace.annotating import Annotator
from wakeline.workspace.areas import Areas
from wakeline.workspace.chores import Chores
from wakeline.workspace.document import Document
from wakeline.workspace.keeping import Keeper
from wakeline.workspace.opening import Opened
from wakeline.workspace.repairs import Repairs
from wakeline.workspace.reviewing import Reviewer
from wakeline.workspace.surveying import Surveying
from wakeline.workspace.trackers import Trackers
from wakeline.workspace.tracking import Tracking
from wakeline.workspace.viewer import Viewer


class Workbench(QSplitter):
    told = Signal(str)
    """Something the person should read."""
    finished = Signal(str)
    """Something that went as they expected."""
    failed = Signal(str)
    changed = Signal()
    """Something that the menus or the status bar show."""

    def __init__(self, opened: Opened, trackers: Trackers, transport_buttons: Iterable[QAction]) -> None:
        super().__init__(Qt.Orientation.Horizontal, handleWidth=1)
        self._trackers = trackers
        self.document = Document(opened.project, opened.clip, self)
        self.keeper = Keeper(self.document, opened, self)
        self.viewer = Viewer(self.document, self)
        self.roster, self.annotator = self.viewer.roster, Annotator(self.viewer)
        self.tracking, self.chores = Tracking(self.viewer, self), Chores(self)
        self.repairs = Repairs(self.document, lambda: self.tracking.settings, self)
        self.surveying = Surveying(self.document, self)
        self.measure = MeasurePanel(self.viewer, self.surveying)
        self.areas = Areas(self.document, self)
        self.reviewer = Reviewer(self.viewer, self)
        self.track_list, self.canvas = (
            TrackList(self.viewer, self.annotator),
            Canvas(self.viewer, self.annotator, self.surveying),
        )
        self.overview, self.transport = (
            Overview(self.viewer, self.canvas),
            Transport(self.viewer, transport_buttons),
        )
        self.inspector, self.review = Inspector(self.viewer), ReviewPanel(self.viewer, self.reviewer)
        self._lay_out()
        self._connect()

    # A panel's parent is the canvas, since a splitter would lay its own child out as a pane.
    @cached_property
    def compare_panel(self) -> ComparePanel:
        return ComparePanel(self.viewer, self.canvas, self._trackers)

    @cached_property
    def fine_tune_panel(self) -> FineTunePanel:
        panel = FineTunePanel(self.canvas, self.document, self._trackers)
        panel.choice.choose(self.tracking.settings)
        return panel

    @cached_property
    def display_panel(self) -> DisplayPanel:
        return DisplayPanel(self.viewer, self.canvas)

    @cached_property
    def survey_table(self) -> SurveyTable:
        return SurveyTable(self.canvas, self.viewer, self.surveying)

    @property
    def is_moving(self) -> bool:
        tracking = self.tracking
        return self.viewer.is_playing or (
            tracking.is_active and tracking.following and not tracking.is_paused
        )

    @property
    def is_busy(self) -> bool:
        return self.tracking.is_active or self.repairs.is_active or self.chores.task is not None

    def toggle_playing(self) -> None:
        """During a run, playing means watching it again."""
        if self.is_moving:
            self.viewer.hold()
        elif self.tracking.is_active and not self.tracking.is_paused:
            self.tracking.follow()
        else:
            self.viewer.play()

    def toggle_pause(self) -> None:
        if self.tracking.is_paused:
            self.tracking.resume()
        else:
            self.tracking.pause()

    def stop(self) -> None:
        for work in (self.tracking, self.repairs, self.chores, self.areas):
            work.stop()

    def undo(self) -> None:
        self.document.history.undo()

    def cancel(self) -> None:
        self.canvas.cancel_drag()
        self.canvas.use(Tool.SELECT)
        self.roster.unmark()

    def find_movers(self, region: Box | None = None) -> None:
        self.reviewer.find_movers(self.chores, self.tracking.settings, region or self.document.area)

    def import_from(self, path: Path | None) -> None:
        if path:
            dialog = ImportDialog(self.viewer, self.canvas, path)
            dialog.told.connect(self.told)
            dialog.show()

    def mark_area(self, box: Box | None) -> None:
        try:
            self.areas.mark(box)
        except WakelineError as error:
            self.failed.emit(str(error))

    def present(self, *, guided: bool = False) -> None:
        """The selected target, from its first sighting."""
        track = self.viewer.track
        if not track or not len(seen := track.rows[is_seen(track.rows)]):
            raise WakelineError("Select a track to present.")
        self.stop()
        self.viewer.hold()
        target = Target(
            Box(*seen["box"][0].tolist()), int(seen["frame"][0]), guide.LAST_FRAME if guided else None
        )
        stage = Stage(self.canvas, self.document.clip, target, self.viewer.fps, track.name, guided=guided)
        stage.failed.connect(self.failed)
        stage.showFullScreen()

    def edit_details(self) -> None:
        TrackDetails(self.viewer, self.canvas).ask()

    def shut_down(self) -> None:
        self.stop()  # All at once, since one may be waiting for another's decoder.
        settings = QSettings()
        for name, splitter in self._splitters.items():
            settings.setValue(name, splitter.saveState())
        settings.setValue("layout/tab", self.tabs.currentIndex())
        for panel in self.findChildren(TaskPanel):
            panel.shut_down()
        for dialog in self.findChildren(PreviewDialog):
            dialog.reject()
        for stage in self.findChildren(Stage):
            stage.close()
        working = (
            self.surveying,
            self.areas,
            self.chores,
            self.repairs,
            self.tracking,
            self.review.sheet.crops,
            self.viewer,
        )
        for part in (*working, self.keeper, self.document.clip):
            part.close()
        self.document.history.blockSignals(True)  # It would announce its own destruction.
        self.document.history.clear()  # Qt holds its commands, and they the document, out of Python's sight.

    def _take_sketch(self, tool: Tool, start: Point, end: Point) -> None:
        frame = self.viewer.shown_frame
        if tool is Tool.AREA:
            self.mark_area(Box.between(start, end))
        elif tool is Tool.CONTROL_POINT:
            if (place := PlaceDialog(self.canvas)).ask():
                self.surveying.add_control_point(end, frame, place.lon, place.lat)
        elif tool is Tool.LINE and start != end:
            self.surveying.add_zone([start, end], frame)
        elif Box.between(start, end).extent:
            self.surveying.add_zone([start, (end[0], start[1]), end, (start[0], end[1])], frame)

    def _lay_out(self) -> None:
        left, middle = QWidget(), QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        column = layouts.column(left)
        column.addWidget(self.track_list, 1)
        column.addWidget(self.overview)
        middle.addWidget(self.canvas)
        middle.addWidget(self.transport)
        middle.setStretchFactor(0, 1)
        middle.setSizes([600, 150])
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.addTab(self.inspector, "Inspector")
        self.tabs.addTab(self.review, "Review")
        self.tabs.addTab(self.measure, "Measure")
        for widget in (left, middle, self.tabs):
            self.addWidget(widget)
        self.setStretchFactor(1, 1)
        self.setCollapsible(1, False)
        self.setSizes([250, 600, 370])
        self._splitters, settings = {"layout/columns": self, "layout/rows": middle}, QSettings()
        for name, splitter in self._splitters.items():
            if isinstance(state := settings.value(name), QByteArray):
                splitter.restoreState(state)
        self.tabs.setCurrentIndex(int(str(settings.value("layout/tab", 0, int))))

    def _connect(self) -> None:
        for typing in (self.transport.done_typing, self.track_list.done_typing):
            typing.connect(self.canvas.setFocus)
        self.track_list.opened.connect(self.edit_details)
        for news in (self.tracking.ended, self.reviewer.arrived):
            news.connect(self.finished)
        self.reviewer.arrived.connect(lambda: self.tabs.setCurrentWidget(self.review))
        for teller in (self.reviewer, self.areas):
            teller.told.connect(self.told)
        self.canvas.sketched.connect(self._take_sketch)
        self.canvas.refused.connect(self.failed)
        for part in (
            self.viewer,
            self.tracking,
            self.repairs,
            self.chores,
            self.keeper,
            self.areas,
            self.surveying,
        ):
            part.failed.connect(self.failed)
        history = self.document.history
        for change in (
            self.viewer.moved,
            self.canvas.tool_changed,
            history.indexChanged,
            history.cleanChanged,
        ):
            change.connect(self.changed)
        for worker in (self.viewer, self.tracking, self.repairs, self.chores, self.areas):
            worker.changed.connect(self.changed)
