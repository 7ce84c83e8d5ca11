"""The queue of doubtful stretches, over the selected track's contact sheet."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from tracker_core.annotations.review import Doubt
from wakeline.views.parts import layouts, theme
from wakeline.views.tracks.contact_sheet import ContactSheet
from wakeline.workspace.reviewing import Reviewer
from wakeline.workspace.viewer import Viewer

_LISTED = 60


class ReviewPanel(QWidget):
    def __init__(self, viewer: Viewer, reviewer: Reviewer) -> None:
        super().__init__()
        self._viewer, self._reviewer = viewer, reviewer
        self._listed: list[tuple[Doubt, str]] = []
        self._heading, self.sheet = theme.label(role="heading"), ContactSheet(viewer)
        self.queue = QTreeWidget(columnCount=3)
        self.queue.setRootIsDecorated(False)
        self.queue.setHeaderHidden(True)
        self.queue.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.queue.setFixedHeight(6 * (self.fontMetrics().height() + 12))
        self.queue.header().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.queue.header().setDefaultSectionSize(84)
        self.queue.itemPressed.connect(
            lambda item: reviewer.visit(self._listed[self.queue.indexOfTopLevelItem(item)][0])
        )
        layout = layouts.column(self, spacing=8, margins=(12, 12, 12, 12))
        for widget in (self._heading, self.queue, theme.label("CONTACT SHEET", "heading")):
            layout.addWidget(widget)
        layout.addWidget(self.sheet, 1)
        viewer.changed.connect(self._refresh)
        theme.follow(self, self._list_anew)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _list_anew(self) -> None:
        self._listed = []
        self.queue.clear()
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        queue, tracks = self._reviewer.queue, self._viewer.document.tracks
        self._heading.setText(f"TO CHECK  ·  {len(queue):,}, WORST FIRST" if queue else "NOTHING TO CHECK")
        if self._listed != (listed := [(doubt, tracks[doubt.track].name) for doubt in queue[:_LISTED]]):
            self._listed = listed
            self.queue.clear()
            for doubt, name in listed:
                item = QTreeWidgetItem(self.queue, [name, f"{doubt.first}–{doubt.last}", doubt.reason])
                item.setForeground(0, theme.legible(theme.colour_of(tracks[doubt.track])))
                item.setToolTip(2, doubt.reason)
        here = self._reviewer.here
        row = next((row for row, (doubt, _) in enumerate(listed) if doubt == here), -1)
        self.queue.setCurrentIndex(self.queue.model().index(row, 0))
