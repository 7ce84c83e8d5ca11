"""The listed tracks as a table for Qt. Only the rows in view are ever asked for."""

from functools import cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QIcon

from tracker_core.annotations.review import doubts_of
from tracker_core.annotations.track import Track
from wakeline.views.parts import theme
from wakeline.workspace.viewer import Viewer

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROLES = {Role.DisplayRole, Role.DecorationRole, Role.ForegroundRole, Role.ToolTipRole}
NAME, STATE = 0, 1
SWITCHES = {2: "reviewed", 3: "locked", 4: "shown"}
"""By column."""
_ICONS = {
    "reviewed": (("circle-outline", "faint"), ("check-circle", "accent")),
    "locked": (("lock-open-variant-outline", "faint"), ("lock", "text")),
    "shown": (("eye-off", "text"), ("eye-outline", "faint")),
}


class TrackModel(QAbstractTableModel):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__(viewer)
        self._viewer = viewer
        self.tracks: list[Track] = []

    def refresh(self) -> bool:
        """Whether the rows are other tracks than before."""
        tracks = self._viewer.roster.tracks
        differs = tracks is not self.tracks and [t.id for t in tracks] != [t.id for t in self.tracks]
        if differs:
            self.beginResetModel()
        self.tracks = tracks
        if differs:
            self.endResetModel()
        return differs

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.tracks)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 2 + len(SWITCHES)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ROLES:
            return None
        track, column = self.tracks[index.row()], index.column()
        if column == NAME:
            return _name(track, role)
        if column in SWITCHES:
            return _switch(track, SWITCHES[column], role)
        if role == Role.DecorationRole or not (mark := track.at(self._viewer.shown_frame)):
            return None
        return QColor(theme.now.of_state(mark.state)) if role == Role.ForegroundRole else mark.condition


def _name(track: Track, role: int) -> Any:
    if role == Role.DecorationRole:
        return _swatch(track.shade)
    if role == Role.ToolTipRole:
        facts = [track.name, f"Frames {track.span.start} to {track.span.stop - 1}"]
        return theme.plain_tip(
            "\n".join(facts + [f"{name}: {value}" for name, value in track.attributes.items()])
        )
    return track.name + "?" * track.proposed if role == Role.DisplayRole else None


def _switch(track: Track, field: str, role: int) -> Any:
    doubts = len(doubts_of(track)) if field == "reviewed" else 0
    if role == Role.DecorationRole:
        name, colour = ("alert-circle-outline", "amber") if doubts else _ICONS[field][getattr(track, field)]
        return _icon(name, getattr(theme.now, colour))
    if role == Role.ToolTipRole:
        state = field.capitalize() if getattr(track, field) else f"Not {field}"
        return (
            f"{doubts} doubtful stretch(es). Click to mark it reviewed"
            if doubts
            else f"{state}. Click to change"
        )
    return None


@cache
def _icon(name: str, colour: str) -> QIcon:
    """Drawn once: an icon font is slow for a whole list."""
    icon = QIcon(picture := theme.icon(name, colour).pixmap(32))
    icon.addPixmap(picture, QIcon.Mode.Selected)
    return icon


@cache
def _swatch(colour: str) -> QIcon:
    return theme.swatch(QColor(colour))
