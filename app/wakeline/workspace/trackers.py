"""The trackers on offer: those that ship, and the weights that the person has added."""

from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Signal

from tracker_core.tracking.settings import TRACKERS, Contender, Settings, unused_name
from wakeline.workspace.devices import matcher_for

_TITLES = {"siammas": "SiamMAS", "siammca": "SiamMCA"}
COMPACT_ONES = [
    Contender("SiamMAS · multi-scale", Settings("siammas")),
    Contender("SiamMCA · channel attention", Settings("siammca")),
]
_SHIPPED = [
    *COMPACT_ONES,
    Contender("SiamMAS · paper size", Settings("siammas", "paper")),
    Contender("SiamMCA · paper size", Settings("siammca", "paper")),
]
_KEPT = 8


class Trackers(QObject):
    added = Signal(object)
    """With its settings."""

    @property
    def offered(self) -> list[Contender]:
        """Weights that have since been deleted drop out."""
        offered = list(_SHIPPED)
        for tracker, path in _stored():
            if path.is_file():
                name = unused_name(f"{_TITLES[tracker]} · {path.stem}", [each.name for each in offered])
                offered.append(Contender(name, Settings(tracker, weights=path)))
        return offered

    def add(self, settings: Settings) -> None:
        entry = settings.tracker, settings.weights
        kept = [each for each in _stored() if each[1] != settings.weights][-_KEPT:]
        QSettings().setValue("weights", [f"{tracker} {path}" for tracker, path in [*kept, entry]])
        self.added.emit(settings)


def examine_weights(path: Path) -> Settings:
    """Loads them, so that a file that does not fit is refused at once. For a worker thread."""
    from tracker_core.networks.weights import read_weights

    settings = Settings(read_weights(path).tracker, weights=path.absolute())
    matcher_for(settings)
    return settings


def _stored() -> list[tuple[str, Path]]:
    entries = QSettings().value("weights", [], list)
    pairs = [entry.partition(" ") for entry in entries] if isinstance(entries, list) else []
    return [(tracker, Path(path)) for tracker, _, path in pairs if tracker in TRACKERS]
