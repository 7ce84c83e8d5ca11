"""The clips and projects that were last open."""

from pathlib import Path

from PySide6.QtCore import QSettings

_KEPT = 6


def recent_paths() -> list[Path]:
    stored = QSettings().value("recent", [], list)
    return [Path(name) for name in stored] if isinstance(stored, list) else []


def remember(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_paths()])
    QSettings().setValue("recent", [str(each) for each in paths][:_KEPT])
