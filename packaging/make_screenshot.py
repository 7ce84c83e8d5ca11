"""Takes the README's picture of the window at work on the demo. It needs a display; Xvfb will do."""

import tempfile
from pathlib import Path

from benchmarks.responsiveness import gaps_until, show_window

_FRAME = 160
"""From here on the ferry is under the cloud. The next frame with all nine scale pairs is taken."""


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        window = show_window(scratch)
        window.commands["demo"].trigger()
        gaps_until(lambda: window.bench and window.bench.viewer.picture)
        bench = window.bench
        assert bench
        for name in ("cancel", "real_time", "track"):
            window.commands[name].trigger()
        gaps_until(lambda: not bench.tracking.is_active)
        bench.roster.select(3)
        run = bench.document.tracks[3].runs[1]
        frame = next(frame for frame in range(_FRAME, len(run.steps)) if run.trace(frame).swept)
        bench.viewer.seek(frame)
        gaps_until(
            lambda: bench.viewer.picture and bench.viewer.picture.index == frame and bench.viewer.match
        )
        window.grab().save(str(Path(__file__).parents[1] / "docs" / "window.png"))
        bench.document.history.setClean()
        window.close()


if __name__ == "__main__":
    main()
