"""Importing annotations: what a file holds is shown, on the canvas too, before anything changes."""

from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QComboBox, QLineEdit, QTreeWidget, QTreeWidgetItem

from tracker_core.annotations.project import Project
from tracker_core.annotations.rows import has_box
from tracker_core.errors import WakelineError
from tracker_core.formats import maps
from tracker_core.formats.catalogue import FORMATS, PROJECT
from tracker_core.formats.exchange import Source
from tracker_core.formats.importing import Import, import_tracks
from tracker_core.wording import counted
from wakeline.views.files.preview_dialog import PreviewDialog, origin_choice
from wakeline.views.picture.canvas import Canvas
from wakeline.workspace.viewer import Viewer

_LISTED = 200


class ImportDialog(PreviewDialog):
    def __init__(self, viewer: Viewer, canvas: Canvas, path: Path) -> None:
        self.table = QTreeWidget()
        super().__init__(canvas, f"Import {path.name}", "Import", self.table)
        self._viewer, self._canvas, self._path = viewer, canvas, path
        self._found: Import | None = None
        self.table.setRootIsDecorated(False)
        self.table.setHeaderLabels(["Track", "Class", "Frames", "Boxes", "First box: x, y, w, h"])
        self.table.itemClicked.connect(self._show_track)
        self.format = QComboBox()
        self.origin = origin_choice()
        self.first_frame = origin_choice()
        self.video = QLineEdit(placeholderText="The one named like this clip")
        self.format.addItem("By its contents")
        for name, title in {
            PROJECT: "Wakeline project",
            **{n: each.title for n, each in FORMATS.items() if each not in maps.FORMATS},
        }.items():
            self.format.addItem(title, name)
        choices = {
            "Format": self.format,
            "Pixels count from": self.origin,
            "Frames count from": self.first_frame,
        }
        for name, choice in choices.items():
            self.form.addRow(name, choice)
            choice.currentIndexChanged.connect(self._read)
        self.form.addRow("Video, if it holds several", self.video)
        self.video.textChanged.connect(self._read)
        self.finished.connect(lambda: canvas.show_candidates([]))
        self._read()

    def carry_out(self) -> str:
        """Tracks keep their ids, but for those that the project has already."""
        assert self._found
        document, tracks = self._viewer.document, dict(self._found.project.tracks)
        clashing = sorted(tracks.keys() & document.tracks.keys())
        for old, new in zip(clashing, document.new_ids(len(clashing), beside=tracks), strict=True):
            tracks[new] = replace(tracks.pop(old), id=new)
        document.edit("Import", tracks, **_fields_taken(document.project, self._found.project, self._path))
        news = f"Imported {counted(len(tracks), 'track')}."
        return f"{news} {len(clashing):,} got a new number, since theirs was taken." if clashing else news

    def _read(self) -> None:
        clip = self._viewer.document.clip
        self.table.clear()
        self._canvas.show_candidates([])
        clip.project_fields = self._viewer.document.project.calibration()
        video = self.video.text().strip() or None
        source = Source(self._path, clip, (clip.width, clip.height), video, self.first_frame.currentData())
        self.prepare(
            partial(import_tracks, source, self.format.currentData(), self.origin.currentData()), self._list
        )

    def _list(self, found: Import) -> list[str]:
        self._found, tracks = found, found.project.tracks
        if not tracks:
            raise WakelineError(f"{self._path}: holds no tracks")
        for track in islice(tracks.values(), _LISTED):
            first, count = track.nearest_box(0), has_box(track.rows).sum()
            box = ", ".join(f"{value:.6g}" for value in first.box or ()) if first else ""
            QTreeWidgetItem(
                self.table,
                [str(track.id), track.label, f"{track.span.start}–{track.span.stop - 1}", f"{count:,}", box],
            )
        self._canvas.show_candidates(list(tracks.values()))
        boxes = sum(int(has_box(track.rows).sum()) for track in tracks.values())
        title = FORMATS[found.format].title if found.format in FORMATS else "a project"
        return [
            f"Read as {title}: {counted(len(tracks), 'track')}, {counted(boxes, 'box')}, drawn dotted",
            *found.notes,
        ]

    def _show_track(self, item: QTreeWidgetItem) -> None:
        if (
            self._found
            and (mark := self._found.project.tracks[int(item.text(0))].nearest_box(0))
            and mark.box
        ):
            self._viewer.seek(mark.frame)
            self._viewer.visited.emit(mark.box)


def _fields_taken(own: Project, imported: Project, path: Path) -> dict[str, Any]:
    """What an import brings besides its tracks. It replaces nothing that the project has."""
    given = imported.calibration() | {"classes": imported.classes, "zones": imported.zones}
    fields = {name: value for name, value in given.items() if value and not getattr(own, name)}
    return fields | {"sources": (*own.sources, *imported.sources, path)}
