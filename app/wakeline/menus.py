"""Qt's actions, menus and toolbar, made from the table of actions."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QToolBar, QToolButton, QWidget

from wakeline.actions import MENUS, SPECS, TOOLBAR, Menu, Spec
from wakeline.views.parts import theme
from wakeline.views.shell.key_list import KeyList
from wakeline.workspace.keys import chosen_keys

if TYPE_CHECKING:
    from wakeline.views.workbench import Workbench


class Commands(dict[str, QAction]):
    """By name."""

    def __init__(self, window: QMainWindow, perform: Callable[[Spec], None]) -> None:
        super().__init__()
        self._window, self._perform = window, perform
        for menu in MENUS:
            self._fill(window.menuBar().addMenu(menu.title), menu)
        self.rebind()
        theme.follow(window, self._draw_icons)

    def rebind(self) -> None:
        for spec in SPECS:
            keys = chosen_keys(spec.name, spec.keys)
            self[spec.name].setShortcuts(QKeySequence.listFromString(keys) if keys else [])
            _describe(self[spec.name])

    def key_list(self) -> KeyList:
        groups = {
            menu.title.replace("&", ""): {
                spec.name: (spec.text.rstrip("…"), self[spec.name]) for spec in menu.specs
            }
            for menu in MENUS
        }
        keys = KeyList(self._window, groups, self.rebind)
        keys.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        return keys

    def build_toolbar(self, tracker_choice: QWidget) -> QToolBar:
        toolbar = QToolBar("Tools", movable=False, iconSize=QSize(20, 20))
        toolbar.toggleViewAction().setVisible(False)
        for group in TOOLBAR:
            if toolbar.actions():
                toolbar.addSeparator()
            if "track" in group:
                toolbar.addWidget(tracker_choice)
            for name, caption in group.items():
                toolbar.addAction(self[name])
                if caption and isinstance(button := toolbar.widgetForAction(self[name]), QToolButton):
                    self[name].setIconText(caption)
                    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
                    button.setObjectName("primary" if name == "track" else "")
                    button.style().polish(button)
        self._window.addToolBar(toolbar)
        return toolbar

    def apply_switches(self, bench: Workbench) -> None:
        for spec in SPECS:
            if spec.switch:
                spec.switch(bench, self[spec.name].isChecked())

    def remember_switch(self, name: str) -> None:
        QSettings().setValue(f"switches/{name}", self[name].isChecked())

    def refresh(self, bench: Workbench | None) -> None:
        for spec in SPECS:
            action, enabled = self[spec.name], spec.when is None or (bench is not None and spec.when(bench))
            if action.isEnabled() != enabled:
                action.setEnabled(enabled)
            if spec.lit:
                action.setChecked(bench is not None and spec.lit(bench))
            if spec.ticked:
                action.setChecked(spec.ticked())
        if bench:
            history, is_paused = bench.document.history, bench.tracking.is_paused
            _relabel(self["undo"], f"Undo {history.undoText()}".strip())
            _relabel(self["redo"], f"Redo {history.redoText()}".strip())
            _relabel(self["play"], *(("Pause", "pause") if bench.is_moving else ("Play", "play")))
            _relabel(
                self["pause"],
                *(("Resume Tracking", "play-pause") if is_paused else ("Pause Tracking", "pause")),
            )

    def _draw_icons(self) -> None:
        for name, action in self.items():
            if icon := action.property("glyph"):
                action.setIcon(theme.icon(icon, theme.now.well if name == "track" else ""))

    def _fill(self, widget: QMenu, menu: Menu) -> None:
        for item in menu.items:
            if item is None:
                widget.addSeparator()
            elif isinstance(item, Menu):
                self._fill(widget.addMenu(item.title), item)
            else:
                widget.addAction(self._action(item))

    def _action(self, spec: Spec) -> QAction:
        action = self[spec.name] = QAction(
            self._window, checkable=bool(spec.switch or spec.lit or spec.ticked)
        )
        action.setChecked(bool(spec.switch and QSettings().value(f"switches/{spec.name}", spec.on, bool)))
        action.setIconVisibleInMenu(False)
        _relabel(action, spec.text, spec.icon)
        action.triggered.connect(lambda: self._perform(spec))
        return action


def _relabel(action: QAction, text: str, icon: str = "") -> None:
    if action.text() != text:
        action.setText(text)
        _describe(action)
        if icon:
            action.setProperty("glyph", icon)
            action.setIcon(theme.icon(icon))


def _describe(action: QAction) -> None:
    keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setToolTip(action.text().rstrip("…") + (f" ({keys})" if keys else ""))
