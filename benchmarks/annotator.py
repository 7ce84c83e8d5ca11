"""A scripted annotator, who works the real window with keys and the mouse and counts each action.

The truth stands in for its eyes. It is asked only about the frame that is on screen, and never where to go.
"""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from benchmarks.driving import gaps_until
from tracker_core import Box
from tracker_core.annotations.series import Series
from tracker_core.geometry import Point, centres
from wakeline.window import MainWindow

_LEFT, _PLAIN, _SHIFT = (
    Qt.MouseButton.LeftButton,
    Qt.KeyboardModifier.NoModifier,
    Qt.KeyboardModifier.ShiftModifier,
)
_LOOKS_OFF, _HAND = 3.5, 0.6
"""Pixels: the error that it notices, and the deviation of its own aim."""


class Annotator:
    def __init__(self, window: MainWindow, truths: Sequence[Series]) -> None:
        assert window.bench
        self._window, self._bench, self._truths = window, window.bench, truths
        self._rng = np.random.default_rng(0)
        self.actions: Counter[str] = Counter()
        self.corrections = 0
        self.targets: dict[int, int] = {}
        """By track: the one that it was started on."""
        self._doing = ""

    def judge_proposals(self) -> None:
        self._doing = "find movers, and accept or reject each"
        self._press("Ctrl+D")
        self._press("Tab")
        while (track := self._bench.viewer.track) and track.proposed:
            box = track.box_at(self._frame)
            free = (n for n in range(len(self._truths)) if n not in self.targets.values())
            target = next((n for n in free if self._is_on(box, n)), None)
            if target is not None:
                self.targets[track.id] = target
            self._press("Del" if target is None else "Return")

    def box_the_rest(self) -> None:
        """View by view, on the first frame."""
        self._doing = "search, and box the rest"
        self._press("1")
        self._press("N")
        if self._frame:
            self._press("Home")
        while "all of the frame" not in self._window.notice.text:
            for target in set(range(len(self._truths))) - set(self.targets.values()):
                view = self._bench.canvas.viewport.area(margin=-4)
                if (box := self._seen(target)) and Box(*box.centre, 0, 0).moved(
                    -view.x, -view.y
                ).overlaps_frame(view.w, view.h):
                    self._box(target, box)
            self._press("G")
        self._press("Esc")
        self._doing = "track"
        self._press("Ctrl+Return")
        self._press("Ctrl+Shift+Return")

    def review(self) -> None:
        self._doing = "review and repair"
        self._press("Right")
        while (track := self._bench.viewer.track) and self._bench.reviewer.here:
            target, box = self.targets[track.id], track.box_at(self._frame)
            if self._has_left(target):
                self._press("O")
                self._press("Right")
            elif self._is_on(box, target) or not self._find(target):
                self._press("Return" if self._bench.reviewer.here else "Right")
            else:
                truth = self._seen(target)
                assert truth
                self._click(truth.centre, _SHIFT)
                self.corrections += 1
                self._press("Right")

    @property
    def _frame(self) -> int:
        return self._bench.viewer.shown_frame

    def _seen(self, target: int) -> Box | None:
        truth = self._truths[target]
        return Box(*truth.boxes[self._frame].tolist()) if truth.visible[self._frame] else None

    def _is_on(self, box: Box | None, target: int) -> bool:
        truth = self._seen(target)
        return bool(box and truth and math.dist(box.centre, truth.centre) < _LOOKS_OFF)

    def _has_left(self, target: int) -> bool:
        """Or is on its way over the edge."""
        x, y = centres(self._truths[target].boxes[self._frame])
        clip = self._bench.document.clip
        return bool(
            min(x, y, clip.width - x, clip.height - y) < max(self._truths[target].boxes[self._frame, 2:]) / 2
        )

    def _find(self, target: int) -> bool:
        """Steps on until a hidden target shows. Whether its box is then off."""
        track = self._bench.viewer.track
        assert track
        doubt = self._bench.reviewer.here
        while not self._seen(target) and doubt and self._frame + 10 <= doubt.last:
            self._press("V")
        return self._seen(target) is not None and not self._is_on(track.box_at(self._frame), target)

    def _box(self, target: int, truth: Box) -> None:
        before = set(self._bench.document.tracks)
        self._click(truth.centre, _PLAIN)
        track = self._bench.viewer.track
        is_new = track is not None and track.id not in before
        if not (track and is_new and self._is_on(track.box_at(self._frame), target)):
            corners = [self._aim(point) for point in (truth[:2], (truth.x + truth.w, truth.y + truth.h))]
            canvas, held = self._bench.canvas, _SHIFT if is_new else _PLAIN
            QTest.mousePress(canvas, _LEFT, held, corners[0])
            QTest.mouseMove(canvas, corners[1])
            QTest.mouseRelease(canvas, _LEFT, held, corners[1])
            self._settle()
        self.targets |= dict.fromkeys(self._bench.document.tracks.keys() - before, target)

    def _aim(self, point: Point) -> QPoint:
        x, y = self._rng.normal(point, _HAND).tolist()
        return self._bench.canvas.viewport.to_canvas((x, y)).toPoint()

    def _click(self, point: Point, held: Qt.KeyboardModifier) -> None:
        if not self._bench.canvas.rect().contains(self._aim(point)):
            self._bench.canvas.camera.look_at(point)
            self.actions[self._doing] += 1  # A drag to pan.
        QTest.mouseClick(self._bench.canvas, _LEFT, held, self._aim(point))
        self._settle()

    def _press(self, keys: str) -> None:
        self._window.activateWindow()
        gaps_until(self._window.isActiveWindow)
        QTest.keySequence(self._bench.canvas, QKeySequence(keys))
        self._settle()

    def _settle(self) -> None:
        self.actions[self._doing] += 1
        bench = self._bench
        gaps_until(lambda: not bench.is_busy and bench.viewer.picture and self._frame == bench.viewer.frame)
