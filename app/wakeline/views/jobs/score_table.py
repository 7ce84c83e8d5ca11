"""Trackers' scores, a row each."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from tracker_core.evaluation import tables
from tracker_core.evaluation.scores import Scores
from wakeline.views.parts import theme

_COLUMNS = ("tracker", "success_auc", "precision_5", "precision_20", "normalised_precision", "f_score", "fps")
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class ScoreTable(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.setHeaderLabels([tables.HEADINGS[key] for key in _COLUMNS])
        header = self.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for column in range(1, len(_COLUMNS)):
            self.headerItem().setTextAlignment(column, _RIGHT)

    def show_scores(self, all_scores: Sequence[Scores], colours: Sequence[QColor] = ()) -> None:
        """The best of each column stands out."""
        self.clear()
        rows = tables.overall(all_scores)
        for number, row in enumerate(rows):
            item = QTreeWidgetItem(self, [tables.cell(row, key) for key in _COLUMNS])
            if colours:
                item.setIcon(0, theme.swatch(colours[number]))
            for column, key in enumerate(_COLUMNS[1:], 1):
                item.setTextAlignment(column, _RIGHT)
                if len(rows) > 1 and row.get(key) == max(float(other.get(key, 0)) for other in rows):
                    item.setForeground(column, QColor(theme.now.accent))
        row_height = self.sizeHintForRow(0) if rows else 0
        self.setFixedHeight(self.header().sizeHint().height() + min(len(rows), 6) * row_height + 4)
