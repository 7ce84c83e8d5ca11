"""The class, colour and attributes of the selected tracks."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QColorDialog,
    QCompleter,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from wakeline.views.parts import theme
from wakeline.workspace.viewer import Viewer


class TrackDetails(QDialog):
    """Of several tracks, only what the person changes is set."""

    def __init__(self, viewer: Viewer, parent: QWidget) -> None:
        super().__init__(parent)
        self._document, self._ids = viewer.document, viewer.roster.selected
        tracks = [self._document.tracks[number] for number in self._ids]
        self.setWindowTitle(f"Track {tracks[0].id}" if len(tracks) == 1 else f"{len(tracks)} Tracks")
        labels = {track.label for track in tracks}
        self._first_label = labels.pop() if len(labels) == 1 else ""
        self._shared = {
            k: v for k, v in tracks[0].attributes.items() if all(t.attributes.get(k) == v for t in tracks)
        }
        self.label = QLineEdit(self._first_label, placeholderText="ship, aircraft, car…")
        self.label.selectAll()
        self.label.setCompleter(
            QCompleter(sorted({each.label for each in self._document.tracks.values()}), self)
        )
        self._colour = ""
        self._colour_button = QPushButton(
            theme.swatch(theme.colour_of(tracks[-1])), " Choose…", autoDefault=False
        )
        self._colour_button.clicked.connect(self._choose_colour)
        self.attributes = QPlainTextEdit(
            "\n".join(f"{name} = {value}" for name, value in self._shared.items())
        )
        self.attributes.setPlaceholderText("One a line, such as\ntype = ferry")
        self.attributes.setTabChangesFocus(True)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self, labelAlignment=Qt.AlignmentFlag.AlignRight)
        for name, field in (
            ("Class", self.label),
            ("Colour", self._colour_button),
            ("Attributes", self.attributes),
        ):
            form.addRow(name, field)
        form.addRow(buttons)

    def ask(self) -> None:
        if self.exec():
            self._apply()
        self.deleteLater()

    def _choose_colour(self) -> None:
        if (colour := QColorDialog.getColor(QColor(self._colour or theme.now.accent), self)).isValid():
            self._colour = colour.name()
            self._colour_button.setIcon(theme.swatch(colour))

    def _apply(self) -> None:
        lines = (line.partition("=") for line in self.attributes.toPlainText().splitlines())
        typed = {name.strip(): value.strip() for name, _, value in lines if name.strip()}
        label, shared = self.label.text().strip(), self._shared
        self._document.describe(
            "Edit Details",
            [number for number in self._ids if number in self._document.tracks],
            lambda track: {
                "label": track.label if label == self._first_label else label,
                "colour": self._colour or track.colour,
                "attributes": {k: v for k, v in track.attributes.items() if k not in shared} | typed,
            },
        )
