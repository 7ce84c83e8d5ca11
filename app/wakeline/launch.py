"""Starting the window."""

import signal
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from wakeline.views.parts.theme import apply_theme
from wakeline.window import MainWindow


def launch(path: Path | None) -> int:
    app = QApplication(sys.argv[:1])
    app.setApplicationName("Wakeline")
    app.setOrganizationName("Wakeline")
    app.setDesktopFileName("wakeline")
    apply_theme(app)
    window = MainWindow()
    sys.excepthook = lambda _kind, error, _traceback: window.report(error)
    # Ctrl+C asks about unsaved work like any other closing. Python sees signals only while its own code runs.
    signal.signal(signal.SIGINT, lambda *_: window.close())
    heartbeat = QTimer(app, interval=250)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    window.show()
    QTimer.singleShot(100, window.warm_up)
    QTimer.singleShot(0, lambda: window.begin(path))
    return app.exec()
