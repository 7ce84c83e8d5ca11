"""Exporting: the start of the file, and what the format will drop, are shown first."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QCheckBox, QComboBox, QPlainTextEdit

from tracker_core.formats.catalogue import FORMATS
from tracker_core.formats.exporting import Choices, Export
from tracker_core.output.gate import Gate
from wakeline.views.files import saving
from wakeline.views.files.preview_dialog import PreviewDialog, origin_choice
from wakeline.views.parts import dialogs

if TYPE_CHECKING:
    from wakeline.views.workbench import Workbench

_CONTENTS = {"Just the file": (False, None), "A data set's folder": (True, None)} | {
    f"A data set with its frames, as {name}": (True, kind) for kind, name in (("jpg", "JPEG"), ("png", "PNG"))
}


class ExportDialog(PreviewDialog):
    _export: Export

    def __init__(self, bench: Workbench) -> None:
        self.text = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        super().__init__(bench.canvas, "Export", "Export…", self.text)
        self.setModal(True)
        self._bench = bench
        self.format, self.contents, self.origin = QComboBox(maxVisibleItems=30), QComboBox(), origin_choice()
        for name, kind in FORMATS.items():
            self.format.addItem(kind.title, name)
        self.format.setCurrentIndex(max(self.format.findData(QSettings().value("export", "csv", str)), 0))
        self.contents.addItems(list(_CONTENTS))
        for name, choice in (
            ("Format", self.format),
            ("Write", self.contents),
            ("Pixels count from", self.origin),
        ):
            self.form.addRow(name, choice)
            choice.currentIndexChanged.connect(self._try)
        self.reviewed, self.seen = (
            QCheckBox("Only reviewed tracks"),
            QCheckBox("Only boxes in which the target was seen"),
        )
        self.in_scene = QCheckBox("In the pixels of the scene that this clip was cut from")
        self.one_class = QCheckBox("All tracks as one class, for TrackEval")
        for box in (self.reviewed, self.seen, self.in_scene, self.one_class):
            self.form.addRow("", box)
            box.toggled.connect(self._try)
        self.form.setRowVisible(self.in_scene, any(bench.document.clip.origin))
        self.format.setFocus()
        self._try()

    def carry_out(self) -> str | None:
        kind, export = FORMATS[self.format.currentData()], self._export
        if export.as_folder:
            suggestion = saving.suggestion(self._bench, "")
            path = dialogs.choose_new_folder(
                self, "Export to a New Folder", suggestion.with_name(f"{suggestion.name}-{kind.name}")
            )
        else:
            path = dialogs.choose_destination(
                self, "Export", saving.suggestion(self._bench, kind.suffix), kind.title
            )
        if not path:
            return None
        gate = Gate.of(self._bench.document.project, self._bench.document.clip)
        export.check(path, gate)
        others = [] if export.as_folder else [each for each in export.files(path) if each != path]
        if not dialogs.may_replace(self, others):
            return None
        QSettings().setValue("export", kind.name)
        saving.write_in_background(
            self._bench, path, lambda progress: export.write(path, gate, progress), known=export.notes
        )
        return ""

    def _try(self) -> None:
        document, kind = self._bench.document, FORMATS[self.format.currentData()]
        project, (as_folder, frames) = document.project, _CONTENTS[self.contents.currentText()]
        self.form.setRowVisible(self.one_class, kind.name == "mot")
        choices = Choices(
            self.reviewed.isChecked(),
            self.seen.isChecked(),
            frames,
            self.origin.currentData(),
            self.in_scene.isChecked(),
            self.one_class.isChecked() and kind.name == "mot",
        )

        def work() -> tuple[Export, str]:
            export = Export(project, document.clip, kind, choices, as_folder=as_folder)
            return export, export.preview()

        self.text.clear()
        self.prepare(work, self._show_start)

    def _show_start(self, prepared: tuple[Export, str]) -> list[str]:
        export, text = prepared
        self._export = export
        self.text.setPlainText(text)
        report = ["It will begin as shown below", *export.notes]
        if self._bench.is_busy:
            report.append("tracking is still under way, and only what it had found is exported")
        return report
