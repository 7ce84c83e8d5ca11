"""Each action once. Menus, the toolbar and the keys all come from this table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QToolBar, QToolButton, QWidget

from wakeline.views import saving, theme
from wakeline.views.canvas import Layer
from wakeline.views.workbench import Workbench


@dataclass(frozen=True)
class Spec:
    name: str
    text: str
    keys: str = ""
    """Alternatives, apart by "; "."""
    icon: str = ""
    run: Callable[[Workbench], object] | None = None
    """What it does to the open clip. Without this or `switch`, the window handles it by name."""
    switch: Callable[[Workbench, bool], object] | None = None
    on: bool = False
    """A switch's first position."""
    when: Callable[[Workbench], bool] | None = lambda _: True
    """When it is enabled, given an open clip. None for always, even without one."""


def _has_tracks(bench: Workbench) -> bool:
    return bool(bench.document.tracks)


def _has_selection(bench: Workbench) -> bool:
    return bench.viewer.track is not None


def _is_tracking(bench: Workbench) -> bool:
    return bench.tracking.is_active


def _layer(layer: Layer) -> Callable[[Workbench, bool], None]:
    return lambda bench, shown: bench.canvas.show_layer(layer, shown)


MENUS: dict[str, list[Spec | None]] = {
    "&File": [
        Spec("open", "Open Video or Project…", "Ctrl+O", "file-video-outline", when=None),
        Spec("open_folder", "Open Folder of Frames…", "Ctrl+Shift+O", "folder-open-outline", when=None),
        Spec("demo", "Open the Demo", when=None),
        None,
        Spec("save", "Save Project", "Ctrl+S", "content-save-outline", saving.save),
        Spec("save_as", "Save Project As…", "Ctrl+Shift+S", run=saving.save_as),
        Spec("export_csv", "Export CSV…", "Ctrl+E", "tray-arrow-up", saving.export_csv, when=_has_tracks),
        Spec("export_otb", "Export OTB Text…", "Ctrl+Shift+E", run=saving.export_otb, when=_has_tracks),
        None,
        Spec("close_clip", "Close", "Ctrl+W"),
        Spec("quit", "Quit", "Ctrl+Q", when=None),
    ],
    "&Edit": [
        Spec(
            "undo",
            "Undo",
            "Ctrl+Z",
            "undo",
            Workbench.undo,
            when=lambda b: b.document.history.canUndo() or _is_tracking(b),
        ),
        Spec(
            "redo",
            "Redo",
            "Ctrl+Shift+Z; Ctrl+Y",
            "redo",
            lambda b: b.document.history.redo(),
            when=lambda b: b.document.history.canRedo(),
        ),
        None,
        Spec(
            "next_track",
            "Select Next Track",
            "Down",
            run=lambda b: b.track_list.select_next(1),
            when=_has_tracks,
        ),
        Spec(
            "previous_track",
            "Select Previous Track",
            "Up",
            run=lambda b: b.track_list.select_next(-1),
            when=_has_tracks,
        ),
        Spec("rename", "Rename Track…", "F2", run=lambda b: b.track_list.rename(), when=_has_selection),
        Spec("delete", "Delete Track", "Del; Backspace", run=Workbench.delete_selected, when=_has_selection),
        Spec("cancel", "Cancel or Dismiss", "Esc", when=None),
    ],
    "&Track": [
        Spec("track", "Track", "Ctrl+T", "crosshairs-gps", lambda b: b.tracking.start()),
        Spec(
            "track_back",
            "Track Backward",
            "Ctrl+Shift+T",
            "arrow-collapse-left",
            lambda b: b.tracking.start(backward=True),
        ),
        Spec("pause", "Pause Tracking", "P", "pause", Workbench.toggle_pause, when=_is_tracking),
        Spec("stop", "Stop Tracking", "Ctrl+.", "stop", lambda b: b.tracking.stop(), when=_is_tracking),
        None,
        Spec(
            "real_time",
            "Track in Real Time",
            "",
            "timer-outline",
            switch=lambda b, on: setattr(b.tracking, "real_time", on),
        ),
        None,
        Spec("weights", "Load Weights…", "Ctrl+Shift+W", when=None),
        Spec("compare", "Compare Trackers…", "Ctrl+K", run=lambda b: b.compare_panel.present()),
        Spec(
            "fine_tune",
            "Fine-tune on My Annotations…",
            "Ctrl+Shift+F",
            run=lambda b: b.fine_tune_panel.present(),
            when=_has_tracks,
        ),
    ],
    "&Go": [
        Spec("play", "Play", "Space", "play", Workbench.toggle_playing),
        Spec("next", "Next Frame", "F; Right", "chevron-right", lambda b: b.step(1)),
        Spec("previous", "Previous Frame", "D; Left", "chevron-left", lambda b: b.step(-1)),
        Spec("forward", "Ten Frames On", "V", run=lambda b: b.step(10)),
        Spec("back", "Ten Frames Back", "C", run=lambda b: b.step(-10)),
        Spec("first", "First Frame", "Home", "page-first", lambda b: b.viewer.seek(0)),
        Spec("last", "Last Frame", "End", "page-last", lambda b: b.viewer.seek(len(b.document.clip) - 1)),
    ],
    "&View": [
        Spec("zoom_in", "Zoom In", "+; =", run=lambda b: b.canvas.zoom(2)),
        Spec("zoom_out", "Zoom Out", "-", run=lambda b: b.canvas.zoom(0.5)),
        Spec("actual_size", "Actual Size", "1", run=lambda b: b.canvas.zoom(1 / b.canvas.viewport.zoom)),
        Spec("fit", "Fit the Frame", "0", "fit-to-screen-outline", lambda b: b.canvas.fit()),
        Spec(
            "zoom_to",
            "Zoom to the Target",
            "Z",
            "magnify-scan",
            lambda b: b.canvas.zoom_to_selection(),
            when=_has_selection,
        ),
        None,
        Spec("trails", "Trails", "2", "vector-polyline", switch=_layer(Layer.TRAILS), on=True),
        Spec("search", "Prediction and Search Rings", "3", "radar", switch=_layer(Layer.SEARCH), on=True),
        Spec("map", "Response Map", "4", "blur-radial", switch=_layer(Layer.MAP)),
        None,
        Spec("full_screen", "Full Screen", "F11", when=None),
    ],
}
SPECS = [spec for specs in MENUS.values() for spec in specs if spec]
_TOOLBAR = [
    {"open": "", "open_folder": "", "save": "", "export_csv": "Export"},
    {"undo": "", "redo": ""},
    {"track": "Track", "track_back": "", "pause": "", "stop": "", "real_time": "Real time"},
    {"fit": "", "zoom_to": ""},
    {"trails": "Trails", "search": "Prediction", "map": "Map"},
]
"""Groups of actions, with a caption where the icon alone would not say enough."""
TRANSPORT = ["first", "previous", "play", "next", "last"]


def build_menus(window: QMainWindow, perform: Callable[[Spec], None]) -> dict[str, QAction]:
    actions = {}
    for title, specs in MENUS.items():
        menu = window.menuBar().addMenu(title)
        for spec in specs:
            if spec is None:
                menu.addSeparator()
                continue
            action = actions[spec.name] = QAction(window, checkable=spec.switch is not None, checked=spec.on)
            action.setShortcuts(QKeySequence.listFromString(spec.keys) if spec.keys else [])
            action.setIconVisibleInMenu(False)
            relabel(action, spec.text, spec.icon)
            action.triggered.connect(lambda _checked=False, spec=spec: perform(spec))
            menu.addAction(action)
    return actions


def build_toolbar(window: QMainWindow, actions: Mapping[str, QAction], tracker_choice: QWidget) -> QToolBar:
    toolbar = QToolBar("Tools", movable=False, iconSize=QSize(20, 20))
    toolbar.toggleViewAction().setVisible(False)
    actions["track"].setIcon(theme.icon("crosshairs-gps", theme.WELL))
    for group in _TOOLBAR:
        if toolbar.actions():
            toolbar.addSeparator()
        if "track" in group:
            toolbar.addWidget(tracker_choice)
        for name, caption in group.items():
            toolbar.addAction(actions[name])
            if caption and isinstance(button := toolbar.widgetForAction(actions[name]), QToolButton):
                actions[name].setIconText(caption)
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
                button.setObjectName("primary" if name == "track" else "")
                button.style().polish(button)
    window.addToolBar(toolbar)
    return toolbar


def relabel(action: QAction, text: str, icon: str = "") -> None:
    if action.text() != text:
        action.setText(text)
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(text.rstrip("…") + (f" ({keys})" if keys else ""))
        if icon:
            action.setIcon(theme.icon(icon))
