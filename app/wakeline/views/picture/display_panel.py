"""Black, white and gamma of the picture on screen. The trackers never see them."""

import cv2
import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QPushButton, QSlider

from wakeline.views.parts import layouts, theme
from wakeline.views.picture.canvas import Canvas
from wakeline.workspace.viewer import Viewer

_RANGES = {"Black": (0, 254), "White": (1, 255), "Gamma": (30, 300)}
_PLAIN = 0, 255, 100


class DisplayPanel(QDialog):
    def __init__(self, viewer: Viewer, canvas: Canvas) -> None:
        super().__init__(canvas, Qt.WindowType.Tool)
        self.setWindowTitle("Brightness and Contrast")
        self.setMinimumWidth(360)
        self._viewer, self._canvas = viewer, canvas
        self.sliders = [QSlider(Qt.Orientation.Horizontal) for _ in _PLAIN]
        form, buttons = QFormLayout(self), layouts.row(spacing=8)
        for (name, limits), slider, value in zip(_RANGES.items(), self.sliders, _PLAIN, strict=True):
            slider.setRange(*limits)
            slider.setValue(value)
            slider.valueChanged.connect(self._apply)
            form.addRow(name, slider)
        for text, act in (
            ("Stretch to What Is in View", self.stretch),
            ("Reset", lambda: self._set(*_PLAIN)),
        ):
            button = QPushButton(text, autoDefault=False)
            button.clicked.connect(act)
            buttons.addWidget(button)
        form.addRow(buttons)
        form.addRow(theme.label("This changes only the screen: no track, and no export.", "muted"))

    def stretch(self) -> None:
        if (picture := self._viewer.picture) and (
            part := self._canvas.viewport.visible_part(picture.pyramid, 0.25)
        ):
            black, white = (
                np.percentile(cv2.cvtColor(part[1], cv2.COLOR_BGR2GRAY), [0.2, 99.95]).astype(int).tolist()
            )
            self._set(black, white + 1, _PLAIN[2])

    def _set(self, *values: int) -> None:
        for slider, value in zip(self.sliders, values, strict=True):
            slider.setValue(value)

    def _apply(self) -> None:
        black, white, gamma = values = tuple(slider.value() for slider in self.sliders)
        shares = ((np.arange(256) - black) / max(white - black, 1)).clip(0, 1) ** (100 / gamma)
        self._viewer.set_tones(None if values == _PLAIN else (255 * shares).round().astype(np.uint8))
