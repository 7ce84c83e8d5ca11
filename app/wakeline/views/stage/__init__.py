"""Presentation mode: both trackers side by side on one target, full screen and in large type."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QShortcut
from PySide6.QtWidgets import QPushButton, QWidget

from tracker_core.media.clip import Clip
from tracker_core.tracking.settings import Target
from wakeline.views.parts import layouts, theme
from wakeline.views.stage import guide
from wakeline.views.stage.pane import Pane
from wakeline.workspace.show import Moment, Show
from wakeline.workspace.trackers import COMPACT_ONES

_SWITCHES = {
    "kalman": ("K", "Kalman filter"),
    "partition_search": ("P", "Partition search"),
    "channel_attention": ("A", "Attention, in SiamMCA"),
}


class Stage(QWidget):
    failed = Signal(str)

    def __init__(
        self, parent: QWidget, clip: Clip, target: Target, fps: float, name: str, *, guided: bool
    ) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Wakeline")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._name, self._guide = name, guide.Guide() if guided else None
        self.moment: Moment | None = None
        self.performance = Show(clip, target, guide.FPS if guided else fps, self)
        self.performance.moved.connect(self._advance)
        self.performance.failed.connect(self.failed)
        self.performance.failed.connect(self.close)
        self.caption, self._frame = theme.label(name, "speech"), theme.label(role="lead")
        self.caption.setWordWrap(True)
        self.caption.setFixedHeight(96)
        self.panes = [
            Pane(number, each.name, max(target.box[2:]), clip.pixel_aspect)
            for number, each in enumerate(COMPACT_ONES)
        ]
        self.switches = {field: QPushButton(f"{text}  ({key})") for field, (key, text) in _SWITCHES.items()}
        self._lay_out()
        for field, button in self.switches.items():
            button.toggled.connect(partial(self._switch, field))
            QShortcut(_SWITCHES[field][0], self, button.toggle)
        for key, act in (
            ("Space", self._play),
            ("Home", self.performance.rewind),
            ("Esc", self.close),
            ("F5", self.close),
        ):
            QShortcut(key, self, act)
        self.performance.start()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.performance.close()

    def _lay_out(self) -> None:
        panes, foot = layouts.row(spacing=16), layouts.row(spacing=12)
        for pane in self.panes:
            panes.addWidget(pane, 1)
        for button in self.switches.values():
            button.setCheckable(True)
            button.setChecked(True)
            button.setObjectName("switch")
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            foot.addWidget(button)
        foot.addStretch()
        foot.addWidget(self._frame)
        layout = layouts.column(self, spacing=14, margins=(28, 16, 28, 20))
        layout.addWidget(self.caption)
        layout.addLayout(panes, 1)
        layout.addLayout(foot)

    def _switch(self, field: str, is_on: bool) -> None:
        self.performance.switch(**{field: is_on})

    def _play(self) -> None:
        is_over = self.moment is not None and self.moment.picture.index == self.performance.frames[-1]
        self.performance.rewind() if is_over else self.performance.toggle_pause()

    def _advance(self) -> None:
        if not self.performance.newest:
            return
        moment = self.moment = self.performance.newest.pop()
        for pane in self.panes:
            pane.show_moment(moment)
        self._frame.setText(f"Frame {moment.picture.index}   ·   Space pauses, Esc leaves")
        if not self._guide:
            return
        self.caption.setText(self._guide.caption(moment))
        if moment.picture.index == self.performance.frames[-1]:
            self.performance.rewind()
            if not moment.switches.kalman:
                self._guide, self.performance.fps = None, 2 * guide.FPS
                self.caption.setText("Your turn: throw a switch, and see where each tracker would be by now.")
            self.switches["kalman"].toggle()
