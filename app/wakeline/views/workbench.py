"""Everything on screen for one open clip."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QWidget

from tracker_core.annotations.project import Project
from tracker_core.media.clip import Clip
from wakeline.views import layouts
from wakeline.views.canvas import Canvas
from wakeline.views.compare import ComparePanel
from wakeline.views.fine_tune import FineTunePanel
from wakeline.views.inspector import Inspector
from wakeline.views.task_panel import TaskPanel
from wakeline.views.track_list import TrackList
from wakeline.views.transport import Transport
from wakeline.workspace.document import Document
from wakeline.workspace.trackers import Trackers
from wakeline.workspace.tracking import Tracking
from wakeline.workspace.viewer import Viewer


class Workbench(QSplitter):
    told = Signal(str)
    """Something the person should read."""
    finished = Signal(str)
    """Something that went as they expected."""

    def __init__(
        self,
        project: Project,
        clip: Clip,
        path: Path | None,
        trackers: Trackers,
        transport_buttons: Iterable[QAction],
    ) -> None:
        super().__init__(Qt.Orientation.Horizontal, handleWidth=1)
        self._trackers = trackers
        self.document = Document(project, clip, path, self)
        self.viewer = Viewer(self.document, self)
        self.tracking = Tracking(self.viewer, self)
        self.track_list = TrackList(self.viewer)
        self.canvas = Canvas(self.viewer)
        self.transport = Transport(self.viewer, transport_buttons)
        self.inspector = Inspector(self.viewer)
        self.transport.done_typing.connect(self.canvas.setFocus)
        self.tracking.ended.connect(self.finished)
        middle = QWidget()
        layout = layouts.column(middle, spacing=0)
        layout.addWidget(self.canvas, 1)
        layout.addWidget(self.transport)
        for widget in (self.track_list, middle, self.inspector):
            self.addWidget(widget)
        self.setStretchFactor(1, 1)
        self.setCollapsible(1, False)
        self.setSizes([210, 600, 380])

    # A panel's parent is the canvas, since a splitter would lay its own child out as a pane.
    @cached_property
    def compare_panel(self) -> ComparePanel:
        return ComparePanel(self.viewer, self.canvas, self._trackers)

    @cached_property
    def fine_tune_panel(self) -> FineTunePanel:
        panel = FineTunePanel(self.canvas, self.document, self._trackers)
        panel.choice.choose(self.tracking.settings)
        return panel

    def toggle_playing(self) -> None:
        """During a run, playing means watching it again."""
        if self.is_moving:
            self.viewer.hold()
        elif self.tracking.is_active and not self.tracking.is_paused:
            self.tracking.follow()
        else:
            self.viewer.play()

    @property
    def is_moving(self) -> bool:
        tracking = self.tracking
        return self.viewer.is_playing or (
            tracking.is_active and tracking.following and not tracking.is_paused
        )

    def toggle_pause(self) -> None:
        if self.tracking.is_paused:
            self.tracking.resume()
        else:
            self.tracking.pause()

    def undo(self) -> None:
        """During a run, undo takes back the edits made since it began, and then the run itself."""
        if not self.tracking.was_edited_under:
            self.tracking.stop()
        self.document.history.undo()

    def step(self, frames: int) -> None:
        self.viewer.seek(self.viewer.frame + frames)

    def delete_selected(self) -> None:
        if track := self.viewer.track:
            self.tracking.stop()  # So that undoing the deletion brings back what a run had found.
            self.document.delete(track.id)

    def shut_down(self) -> None:
        for panel in self.findChildren(TaskPanel):
            panel.shut_down()
        self.tracking.close()
        self.viewer.close()
        self.document.clip.close()
        self.document.history.blockSignals(True)  # It would announce its own destruction.
