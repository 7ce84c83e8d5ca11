"""Takes the manual's pictures of the window at work on the demo. It needs a display; Xvfb will do."""

import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from benchmarks.driving import close_clip, gaps_until, settle, show_window, trigger  # noqa: E402

_UNDER_THE_CLOUD = 150


def _take(widget: QWidget, name: str) -> None:
    until = time.monotonic() + 1.5  # For crops, maps and measurements to arrive.
    gaps_until(lambda: time.monotonic() > until)
    widget.grab().save(str(ROOT / "docs" / "pictures" / f"{name}.png"))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        window = show_window(scratch)
        window.commands["theme_dark"].trigger()
        window.resize(1366, 800)
        _take(window, "start")
        trigger(window, "demo")
        bench = window.bench
        assert bench
        for name in ("cancel", "zoom_to", "zoom_out"):
            trigger(window, name)
        _take(window, "box")
        for name in ("fit", "real_time", "track"):
            trigger(window, name)
        window.notice.hide()
        bench.roster.select(3)
        run = bench.document.tracks[3].runs[1]
        bench.viewer.seek(next(at for at in range(_UNDER_THE_CLOUD, len(run.steps)) if run.trace(at).swept))
        _take(window, "window")
        trigger(window, "next_doubt")
        _take(window, "review")
        window.commands["export"].trigger()
        dialog = QApplication.activeModalWidget()
        assert dialog
        _take(dialog, "export")
        dialog.close()
        bench.document.edit("Set Scale and Time", gsd=0.92, fps=10.0)
        bench.roster.select(4)
        for name in ("theme_light", "fit", "measure"):
            trigger(window, name)
        settle(window)
        gaps_until(lambda: bench.surveying.is_current)
        _take(window, "measure")
        close_clip(window)
        window.close()


if __name__ == "__main__":
    main()
