"""The project's tracks: select one, or double-click to name it."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QInputDialog, QTreeWidget, QTreeWidgetItem, QWidget

from wakeline.views import layouts, theme
from wakeline.workspace.viewer import Viewer


class TrackList(QWidget):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self._viewer = viewer
        self._ids: list[int] = []
        self._items: list[QTreeWidgetItem] = []
        self.tree = QTreeWidget(columnCount=2)
        self.tree.setRootIsDecorated(False)
        self.tree.setHeaderHidden(True)
        self.tree.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        header = self.tree.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(1, self.fontMetrics().horizontalAdvance("predicted") + 16)
        self.tree.itemPressed.connect(lambda item: viewer.select(self._ids[self._items.index(item)]))
        self.tree.itemDoubleClicked.connect(self.rename)
        heading = theme.label("TRACKS", "heading")
        heading.setContentsMargins(10, 12, 10, 4)
        layout = layouts.column(self, spacing=6)
        layout.addWidget(heading)
        layout.addWidget(self.tree)
        viewer.changed.connect(self._refresh)
        self._refresh()

    def rename(self) -> None:
        if track := self._viewer.track:
            text, accepted = QInputDialog.getText(
                self, "Rename Track", f"Label of track {track.id}", text=track.label
            )
            if accepted:
                self._viewer.document.rename(track.id, text.strip())

    def select_next(self, step: int) -> None:
        if self._ids:
            here = self._ids.index(self._viewer.track.id) if self._viewer.track else -1
            self._viewer.select(self._ids[(here + step) % len(self._ids)])

    def _refresh(self) -> None:
        viewer, tracks = self._viewer, self._viewer.document.tracks
        with QSignalBlocker(self.tree):
            if self._ids != list(tracks):
                self._rebuild(list(tracks))
            for item, track in zip(self._items, tracks.values(), strict=True):
                mark = track.at(viewer.picture.index) if viewer.picture else None
                item.setText(0, track.name)
                item.setText(1, str(mark.state) if mark else "")
                if mark:
                    item.setForeground(1, QColor(theme.STATE_COLOURS[mark.state]))
                item.setSelected(track is viewer.track)

    def _rebuild(self, ids: list[int]) -> None:
        self.tree.clear()
        self._ids, self._items = ids, [QTreeWidgetItem(self.tree) for _ in ids]
        for item, number in zip(self._items, ids, strict=True):
            item.setIcon(0, theme.swatch(theme.track_colour(number)))
