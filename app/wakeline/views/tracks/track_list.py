"""The project's tracks: filter them, select some, and switch them."""

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtWidgets import QComboBox, QHeaderView, QLineEdit, QTableView, QWidget

from wakeline.views.parts import layouts, theme
from wakeline.views.parts.typing_guard import keep_keys_in
from wakeline.views.tracks.track_model import NAME, STATE, SWITCHES, TrackModel
from wakeline.workspace.annotating import Annotator
from wakeline.workspace.roster import KINDS
from wakeline.workspace.viewer import Viewer

_NO_TRACKS = "No tracks yet. Draw a box, press Find Movers, or drop a file of annotations on the window."


class TrackList(QWidget):
    done_typing = Signal()
    opened = Signal()
    """A track was double-clicked."""

    def __init__(self, viewer: Viewer, annotator: Annotator) -> None:
        super().__init__()
        self._viewer, self._roster, self._annotator = viewer, viewer.roster, annotator
        self._model, self._heading = TrackModel(viewer), theme.label(role="heading")
        self._shown: tuple[object, ...] = ()
        self._is_syncing = False
        self.table = self._make_table()
        self.search = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.search.setToolTip("By number, class or attribute")
        self.search.textChanged.connect(self._filter)
        self.kind = QComboBox()
        self.kind.addItems(list(KINDS))
        self.kind.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.kind.activated.connect(self._filter)
        self.new_label = QLineEdit(placeholderText="Class of new tracks")
        self.new_label.textChanged.connect(lambda text: setattr(self._roster, "new_label", text.strip()))
        for field in (self.search, self.new_label):
            keep_keys_in(field, self.done_typing.emit)
        filters = layouts.row(spacing=6)
        filters.addWidget(self.search, 1)
        filters.addWidget(self.kind)
        head, foot = layouts.column(spacing=8, margins=(10, 12, 10, 0)), layouts.row(margins=(10, 0, 10, 8))
        head.addWidget(self._heading)
        head.addLayout(filters)
        foot.addWidget(self.new_label)
        layout = layouts.column(self, spacing=6)
        layout.addLayout(head)
        self._excuse = theme.paragraph(role="muted")
        self._excuse.setMargin(10)
        layout.addWidget(self._excuse)
        layout.addWidget(self.table, 1)
        layout.addLayout(foot)
        viewer.changed.connect(self._refresh)
        self._refresh()

    def _make_table(self) -> QTableView:
        table = QTableView(showGrid=False, wordWrap=False)
        table.setIconSize(QSize(15, 15))
        table.setModel(self._model)
        table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        across, down = table.horizontalHeader(), table.verticalHeader()
        for header in (across, down):
            header.hide()
            header.setMinimumSectionSize(10)
        down.setDefaultSectionSize(self.fontMetrics().height() + 10)
        across.setDefaultSectionSize(21)
        across.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        across.resizeSection(STATE, self.fontMetrics().horizontalAdvance("interpolated") + 8)
        table.selectionModel().selectionChanged.connect(self._take_selection)
        table.clicked.connect(self._clicked)
        table.doubleClicked.connect(
            lambda index: self._clicked(index) if index.column() in SWITCHES else self.opened.emit()
        )
        return table

    def _filter(self) -> None:
        self._roster.filter(self.search.text(), self.kind.currentText())

    def _clicked(self, index: QModelIndex) -> None:
        track = self._model.tracks[index.row()]
        if index.column() in SWITCHES:
            self._annotator.toggle(SWITCHES[index.column()], [track.id])
        elif self._roster.selected == [track.id]:
            self._viewer.visit(track.id)

    def _take_selection(self) -> None:
        if not self._is_syncing:
            rows = [index.row() for index in self.table.selectionModel().selectedRows()]
            current = self.table.currentIndex().row()
            self._roster.select(
                *(self._model.tracks[row].id for row in sorted(rows, key=lambda row: row == current))
            )

    def _refresh(self) -> None:
        roster, everything = self._roster, len(self._viewer.document.tracks)
        self._is_syncing, only_stepped = True, self._model.tracks is roster.tracks
        if self._model.refresh() | (self._shown != (selected := tuple(roster.selected))):
            self._show_selection(selected)
        self._is_syncing = False
        with QSignalBlocker(self.kind):
            self.kind.setCurrentText(roster.kind)
        count = f"{len(roster.tracks):,} OF " * (len(roster.tracks) != everything) + f"{everything:,}"
        self._heading.setText(f"TRACKS  ·  {count}" if everything else "TRACKS")
        self._excuse.setText("No track passes the filter." if everything else _NO_TRACKS)
        self._excuse.setHidden(bool(roster.tracks))
        area = self.table.viewport().rect()
        if only_stepped:
            area.setRect(
                self.table.columnViewportPosition(STATE), 0, self.table.columnWidth(STATE), area.height()
            )
        self.table.viewport().update(area)

    def _show_selection(self, selected: tuple[int, ...]) -> None:
        self._shown, selection = selected, QItemSelection()
        rows = {track.id: row for row, track in enumerate(self._model.tracks)}
        for row in (rows[number] for number in selected if number in rows):
            selection.select(self._model.index(row, 0), self._model.index(row, max(SWITCHES)))
        self.table.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        if selected:
            self.table.scrollTo(self._model.index(rows[selected[-1]], 0))
