"""All tracks' measurements, sortable; and what crossed each line and zone."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QInputDialog, QPushButton, QTreeWidget, QTreeWidgetItem, QWidget

from tracker_core.analysis import summary
from tracker_core.analysis.measurement import Figure
from tracker_core.analysis.relations import passages
from wakeline.views.parts import layouts, theme
from wakeline.workspace.surveying import Surveying
from wakeline.workspace.viewer import Viewer


class _Row(QTreeWidgetItem):
    def __init__(self, track_id: int, name: str, figures: list[Figure | int]) -> None:
        super().__init__([name, *map(str, figures)])
        values = (each.value if isinstance(each, Figure) else each for each in figures)
        self.keys = [track_id, *(-1 if math.isnan(value) else value for value in values)]
        for column in range(1, len(self.keys)):
            self.setTextAlignment(column, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def __lt__(self, other: QTreeWidgetItem) -> bool:
        column = self.treeWidget().sortColumn()
        return isinstance(other, _Row) and self.keys[column] < other.keys[column]


class SurveyTable(QDialog):
    def __init__(self, parent: QWidget, viewer: Viewer, surveying: Surveying) -> None:
        super().__init__(parent)
        self.setWindowTitle("Measurements")
        self.resize(1000, 560)
        self._viewer, self._surveying = viewer, surveying
        self.tracks, self.zones, self._basis = QTreeWidget(), QTreeWidget(), theme.paragraph(role="muted")
        self.tracks.setRootIsDecorated(False)
        self.tracks.setSortingEnabled(True)
        self.tracks.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        self.tracks.header().setDefaultAlignment(Qt.AlignmentFlag.AlignRight)
        for choice in (self.tracks.itemClicked, self.tracks.itemActivated):
            choice.connect(self._visit)
        self.zones.setHeaderLabels(["Lines and zones", ""])
        self.zones.setColumnWidth(0, 200)
        self._zone_part, foot = QWidget(), layouts.row(spacing=8)
        foot.addStretch()
        for text, act in (("Rename…", self._rename_zone), ("Remove", lambda: self._replace_zone(None))):
            button = QPushButton(text, autoDefault=False)
            button.clicked.connect(act)
            foot.addWidget(button)
        part = layouts.column(self._zone_part, spacing=8)
        part.addWidget(self.zones)
        part.addLayout(foot)
        layout = layouts.column(self, spacing=10, margins=(14, 14, 14, 14))
        for widget, stretch in ((self._basis, 0), (self.tracks, 3), (self._zone_part, 2)):
            layout.addWidget(widget, stretch)
        surveying.watchers.append(self.isVisible)
        surveying.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._surveying.refresh()
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible() or not (survey := self._surveying.survey):
            return
        scale, unit, measured = survey.scale, self._surveying.unit, survey.all()
        self._basis.setText(f"{scale.describe_length()} {scale.describe_time()} Each ± is a 95% interval.")
        self.tracks.clear()
        self.tracks.setHeaderLabels(["Track", *summary.headings(scale, unit)])
        self.tracks.headerItem().setTextAlignment(0, Qt.AlignmentFlag.AlignLeft)
        rows = [_Row(each.track.id, each.track.name, summary.figures(each, unit)) for each in measured]
        for row, each in zip(rows, measured, strict=True):
            row.setIcon(0, theme.swatch(theme.colour_of(each.track)))
        self.tracks.addTopLevelItems(rows)
        self.zones.clear()
        for zone in survey.project.zones:
            found = passages(zone, measured)
            item = QTreeWidgetItem(self.zones, [zone.name, summary.describe_zone(zone, found, scale)])
            for passage in found:
                QTreeWidgetItem(
                    item,
                    [survey.project.tracks[passage.track].name, summary.describe_passage(passage, scale)],
                )
        self._zone_part.setVisible(bool(survey.project.zones))

    def _visit(self, row: QTreeWidgetItem) -> None:
        if isinstance(row, _Row) and row.keys[0] in self._viewer.document.tracks:
            self._viewer.visit(int(row.keys[0]))

    def _rename_zone(self) -> None:
        if item := self.zones.currentItem():
            name, is_given = QInputDialog.getText(
                self, "Rename", "Name", text=(item.parent() or item).text(0)
            )
            if is_given and name.strip():
                self._replace_zone(name.strip())

    def _replace_zone(self, name: str | None) -> None:
        if (item := self.zones.currentItem()) and self._surveying.is_current:
            zones, row = (
                list(self._viewer.document.project.zones),
                self.zones.indexOfTopLevelItem(item.parent() or item),
            )
            zones[row : row + 1] = [zones[row]._replace(name=name)] if name else []
            self._viewer.document.edit("Rename Zone" if name else "Remove Zone", zones=tuple(zones))
