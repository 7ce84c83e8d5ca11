"""The keys that the person has changed."""

from PySide6.QtCore import QSettings


def chosen_keys(action: str, default: str) -> str:
    return str(QSettings().value(f"keys/{action}", default, str))


def choose_keys(action: str, keys: str) -> None:
    QSettings().setValue(f"keys/{action}", keys)


def forget_keys() -> None:
    QSettings().remove("keys")
