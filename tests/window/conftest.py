import gc

import pytest
from PySide6.QtCore import QCoreApplication, QPoint, QSettings, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QMessageBox

from wakeline.views.parts.theme import apply_theme
from wakeline.window import MainWindow

PATIENCE_MS = 20_000
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class Person:
    """Works the window with mouse and key events alone."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window

    @property
    def bench(self):
        return self.window.bench

    @property
    def tracks(self):
        return self.bench.document.tracks

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def press(self, keys, *answers):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)
        self.answering(
            lambda: QTest.keySequence(self.window.focusWidget() or self.window, QKeySequence(keys)), *answers
        )
        if keys == "Ctrl+E":
            self.wait_for_work()

    def answering(self, act, *answers):
        """Each answer goes to the next dialog: a button's name, or text to type."""
        pending, timer = list(answers), QTimer(interval=20)
        timer.timeout.connect(lambda: self._answer(pending))
        timer.start()
        act()
        self.wait(lambda: not pending)
        timer.stop()

    def open(self, path, *answers):
        before = self.bench
        self.press("Ctrl+Shift+O" if path.is_dir() else "Ctrl+O", path, *answers)
        self.wait(lambda: self.bench is not before and self.bench.viewer.picture)

    def click(self, name):
        QTest.mouseClick(self.window.toolbar.widgetForAction(self.window.commands[name]), LEFT)

    def on_canvas(self, point):
        return point if isinstance(point, QPoint) else self.bench.canvas.viewport.to_canvas(point).toPoint()

    def drag(self, start, end, button=LEFT, modifier=PLAIN):
        canvas, start, end = self.bench.canvas, self.on_canvas(start), self.on_canvas(end)
        QTest.mousePress(canvas, button, modifier, start)
        QTest.mouseMove(canvas, (start + end) / 2)
        QTest.mouseMove(canvas, end)
        QTest.mouseRelease(canvas, button, modifier, end)

    def click_on(self, point, modifier=PLAIN):
        QTest.mouseClick(self.bench.canvas, LEFT, modifier, self.on_canvas(point))

    def draw(self, box, modifier=PLAIN):
        self.drag((box.x, box.y), (box.x + box.w, box.y + box.h), modifier=modifier)

    def scrub_to(self, frame):
        timeline = self.bench.transport.timeline
        QTest.mouseClick(timeline.viewport(), LEFT, PLAIN, QPoint(round(timeline.x_of(frame)), 10))
        self.wait_for_frame(frame)

    def wait_for_frame(self, frame):
        self.wait(lambda: self.bench.viewer.picture.index == frame)

    def track(self, keys="Ctrl+T"):
        self.press(keys)
        self.wait_for_work()

    def wait_for_work(self):
        self.qtbot.waitUntil(lambda: not self.bench.is_busy, timeout=20 * PATIENCE_MS)
        self.wait_for_frame(self.bench.viewer.frame)

    def export(self, name, path, contents=0):
        self.window.commands["export"].trigger()
        dialog = QApplication.activeModalWidget()
        dialog.format.setCurrentIndex(dialog.format.findData(name))
        dialog.contents.setCurrentIndex(contents)
        self.wait(dialog.button.isEnabled)
        report = dialog.report.text()
        self.answering(lambda: QTest.mouseClick(dialog.button, LEFT), path)
        self.wait_for_work()
        return report

    def _answer(self, pending):
        dialog = QApplication.activeModalWidget()
        if dialog is None or not pending:
            return
        answer = str(pending.pop(0))
        if isinstance(dialog, QMessageBox):
            QTest.mouseClick(next(b for b in dialog.buttons() if b.text().replace("&", "") == answer), LEFT)
        else:
            field = dialog.findChild(QLineEdit)
            field.setText(answer)  # QTest cannot type outside ASCII.
            QTest.keyClick(field, Qt.Key.Key_Return)


@pytest.fixture(scope="session")
def themed(qapp):
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    apply_theme(qapp)


@pytest.fixture
def person(qtbot, themed, tmp_path):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    gc.collect()  # Earlier tests' windows must not be destroyed in the middle of a call into Qt.
    window = MainWindow()
    window.resize(1440, 880)
    with qtbot.waitExposed(window):
        window.show()
    yield Person(qtbot, window)
    if window.bench:
        window.bench.tracking.stop()
        window.bench.document.history.setClean()
    assert window.close()
    window.deleteLater()


@pytest.fixture
def at_lane(person, lane_folder):
    person.open(lane_folder)
    return person
