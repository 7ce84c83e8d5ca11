"""While someone types in a field, the keys are the field's and not the window's."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

_ENDING_KEYS = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape


def keep_keys_in(field: QWidget, done: Callable[[], None]) -> None:
    """`done` is called after Enter or Esc."""
    field.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
    field.installEventFilter(_Guard(field, done))


class _Guard(QObject):
    def __init__(self, field: QWidget, done: Callable[[], None]) -> None:
        super().__init__(field)
        self._done = done

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return False
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        ):
            event.accept()
            return True
        if event.type() == QEvent.Type.KeyPress and event.key() in _ENDING_KEYS:
            watched.event(event)
            self._done()
            return True
        return False
