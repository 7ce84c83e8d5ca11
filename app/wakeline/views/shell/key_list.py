"""Every action with its keys, which can be changed here."""

from collections.abc import Callable, Mapping

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QDialog,
    QKeySequenceEdit,
    QLineEdit,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from wakeline.views.parts import layouts, theme
from wakeline.workspace.keys import choose_keys, forget_keys

_MOUSE = {
    "Start a track": "Drag on empty ground",
    "Move, resize or rotate a box": "Drag it, a handle, or the knob under it",
    "Place the selected track's box anew": "Shift-click or Shift-drag",
    "Add a track to the selection": "Ctrl-click",
    "Zoom; pan": "Scroll; drag with the middle or right button, or Ctrl-drag",
    "Mark frames": "Shift-drag on the timeline",
}


class KeyList(QDialog):
    def __init__(
        self,
        parent: QWidget,
        groups: Mapping[str, Mapping[str, tuple[str, QAction]]],
        rebind: Callable[[], None],
    ) -> None:
        """`groups` has each action's text by its name. `rebind` gives the actions the keys that are
        stored."""
        super().__init__(parent)
        self.setWindowTitle("Keys")
        self.resize(640, 660)
        self._rebind = rebind
        self._rows: dict[str, tuple[QTreeWidgetItem, QAction]] = {}
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.textChanged.connect(self._filter)
        self.tree = QTreeWidget(columnCount=2)
        self.tree.setHeaderHidden(True)
        self.tree.setColumnWidth(0, 300)
        for title, actions in groups.items():
            group = QTreeWidgetItem(self.tree, [title])
            self._rows |= {
                name: (QTreeWidgetItem(group, [text]), action) for name, (text, action) in actions.items()
            }
        QTreeWidgetItem(self.tree, ["Mouse"]).addChildren(
            [QTreeWidgetItem(list(pair)) for pair in _MOUSE.items()]
        )
        self.tree.expandAll()
        self.editor, self.remark = (
            QKeySequenceEdit(),
            theme.label("Select an action to change its key.", "muted"),
        )
        self.editor.setMaximumSequenceLength(1)
        self.editor.setClearButtonEnabled(True)
        self.editor.keySequenceChanged.connect(self._assign)
        self.tree.currentItemChanged.connect(self._show)
        reset = QPushButton("Restore the Defaults", autoDefault=False)
        reset.clicked.connect(self._reset)
        foot = layouts.row(spacing=10)
        for widget, stretch in ((theme.label("New key"), 0), (self.editor, 1), (reset, 0)):
            foot.addWidget(widget, stretch)
        layout = layouts.column(self, spacing=10, margins=(14, 14, 14, 14))
        layout.addWidget(self.search)
        layout.addWidget(self.tree, 1)
        layout.addLayout(foot)
        layout.addWidget(self.remark)
        self._show()

    def select(self, name: str) -> None:
        self.tree.setCurrentItem(self._rows[name][0])

    @property
    def _current(self) -> str | None:
        return next((name for name, (item, _) in self._rows.items() if item is self.tree.currentItem()), None)

    def _assign(self, keys: QKeySequence) -> None:
        """The key is taken from whichever action had it: Qt would run neither."""
        if (current := self._current) is None:
            return
        self.remark.clear()
        for name, (item, action) in self._rows.items():
            kept = [own for own in action.shortcuts() if keys.isEmpty() or own[0] != keys[0]]  # type: ignore[index]
            if name != current and len(kept) < len(action.shortcuts()):
                choose_keys(name, QKeySequence.listToString(kept))
                self.remark.setText(f"{keys.toString()} no longer does “{item.text(0)}”.")
        choose_keys(current, keys.toString())
        self._rebind()
        self._show()

    def _reset(self) -> None:
        forget_keys()
        self._rebind()
        self._show()

    def _show(self) -> None:
        for item, action in self._rows.values():
            keys = (each.toString(QKeySequence.SequenceFormat.NativeText) for each in action.shortcuts())
            item.setText(1, "  or  ".join(keys))
            item.setForeground(1, theme.faded(theme.now.accent, 1))
        self.editor.setEnabled(self._current is not None)
        self.editor.blockSignals(True)
        self.editor.setKeySequence(
            self._rows[self._current][1].shortcut() if self._current else QKeySequence()
        )
        self.editor.blockSignals(False)

    def _filter(self, text: str) -> None:
        for item, _ in self._rows.values():
            item.setHidden(text.casefold() not in f"{item.text(0)} {item.text(1)}".casefold())
