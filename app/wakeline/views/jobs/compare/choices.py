"""Which trackers to compare, and against what."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem, QPushButton, QRadioButton, QWidget

from tracker_core.evaluation.comparison import OWN_TRACKS
from tracker_core.formats.sequence_labels import origin_of
from wakeline.views.parts import dialogs, layouts, theme
from wakeline.workspace.comparing import Against, Request
from wakeline.workspace.document import Document
from wakeline.workspace.trackers import Trackers

_AGAINST = {
    Against.PROJECT: OWN_TRACKS,
    Against.FIRST_TRACKER: "The first tracker that is ticked",
    Against.FILES: "Ground truth",
}
_TICKED_AT_FIRST = 2


class Choices(QWidget):
    def __init__(self, document: Document, trackers: Trackers) -> None:
        super().__init__()
        self._trackers, self._folder = trackers, document.project.clip.path.parent
        self._files: list[Path] = []
        self._offered = trackers.offered[:0]
        self.list = QListWidget()
        self.list.setSpacing(3)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.against = {kind: QRadioButton(text) for kind, text in _AGAINST.items()}
        is_tracked = any(len(track.rows) > 1 for track in document.tracks.values())
        self.against[Against.PROJECT if is_tracked else Against.FIRST_TRACKER].setChecked(True)
        self.load_button, self._loaded, self.origin = (
            QPushButton("Load Ground Truth…"),
            theme.paragraph(role="muted"),
            QComboBox(),
        )
        self.load_button.clicked.connect(self._load)
        self.origin.addItems(["Its text counts pixels from 0", "Its text counts pixels from 1"])
        self.origin.setToolTip(
            "OTB, UAV123, GOT-10k and LaSOT count from 1. Wakeline's CSV and projects need no choice."
        )
        self.origin.hide()
        layout = layouts.column(self, spacing=8)
        layout.addWidget(theme.label("TRACKERS", "heading"))
        layout.addWidget(self.list)
        layout.addSpacing(8)
        for widget in (
            theme.label("AGAINST", "heading"),
            *self.against.values(),
            self.load_button,
            self._loaded,
            self.origin,
        ):
            layout.addWidget(widget)
        layout.addStretch(1)
        self.setFixedWidth(250)
        trackers.added.connect(self._list_trackers)
        self._list_trackers()

    def request(self) -> Request:
        against = next(kind for kind, button in self.against.items() if button.isChecked())
        ticked = [each for row, each in enumerate(self._offered) if self._is_ticked(row)]
        return Request(against, ticked, self._files, self.origin.currentIndex())

    def _is_ticked(self, row: int) -> bool:
        return self.list.item(row).checkState() is Qt.CheckState.Checked

    def _list_trackers(self) -> None:
        offered = self._trackers.offered
        ticked = self.request().contenders if self._offered else offered[:_TICKED_AT_FIRST]
        self._offered = offered
        self.list.clear()
        for each in offered:
            item = QListWidgetItem(each.name, self.list)
            item.setCheckState(Qt.CheckState.Checked if each in ticked else Qt.CheckState.Unchecked)

    def _load(self) -> None:
        if files := dialogs.choose_ground_truth(self, self._folder):
            self._files, self._folder = files, files[0].parent
            self._loaded.setText(files[0].name + (f" and {len(files) - 1} more" if len(files) > 1 else ""))
            self.origin.setCurrentIndex(origin_of(files[0]))
            self.origin.show()
            self.against[Against.FILES].setChecked(True)
