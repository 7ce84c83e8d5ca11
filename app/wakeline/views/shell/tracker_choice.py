"""A drop-down list of the trackers on offer."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox

from tracker_core.tracking.settings import Settings
from wakeline.workspace.trackers import Trackers

_PAPER_HINTS = {
    "siammas": "ResNet-50, as in the paper: slow without a GPU. The first use downloads 102 MB.",
    "siammca": "Five layers, as in the paper: slower than the compact one.",
}


class TrackerChoice(QComboBox):
    """A tracker that is added becomes the chosen one."""

    def __init__(self, trackers: Trackers) -> None:
        super().__init__()
        self._trackers = trackers
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(22)
        self.choose(Settings())
        trackers.added.connect(self.choose)

    @property
    def settings(self) -> Settings:
        return self._offered[self.currentIndex()].settings

    def choose(self, settings: Settings) -> None:
        self._offered = self._trackers.offered
        with QSignalBlocker(self):
            self.clear()
            for row, (name, own) in enumerate(self._offered):
                self.addItem(name)
                if own.profile == "paper":
                    self.setItemData(row, _PAPER_HINTS[own.tracker], Qt.ItemDataRole.ToolTipRole)
            self.setCurrentIndex(-1)
        self.setCurrentIndex(
            next((row for row, each in enumerate(self._offered) if each.settings == settings), 0)
        )
