"""The device that the trackers run on, and a list to choose another from."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox

from wakeline.workspace.devices import Devices


class DeviceChoice(QComboBox):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setAccessibleName("Device")
        self.setToolTip("Where the trackers run. Click to choose; a run that is under way stays where it is")
        self.activated.connect(self._choose)
        self._wait()

    def show_devices(self, devices: Devices) -> None:
        self.clear()
        for name, title in devices.offered.items():
            is_twin = list(devices.offered.values()).count(title) > 1
            self.addItem(f"Device: {title}{f' ({name})' * is_twin}", name)
        self.show_in_use(devices.in_use)
        self.setEnabled(True)

    def show_in_use(self, name: str) -> None:
        self.setCurrentIndex(max(self.findData(name), 0))

    def _choose(self, row: int) -> None:
        name = self.itemData(row)
        self._wait()
        self.chosen.emit(name)

    def _wait(self) -> None:
        self.clear()
        self.addItem("Loading the trackers…")
        self.setEnabled(False)
