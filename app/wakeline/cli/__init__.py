"""The command line: a module a command. Each imports the core only when it runs, to keep `--help` quick."""

import io
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

from tracker_core.errors import WakelineError
from tracker_core.notices import listening
from tracker_core.version import VERSION
from wakeline.cli import (
    batch,
    cache,
    check_device,
    convert,
    crop,
    demo,
    detect,
    evaluate,
    frame,
    info,
    render,
    report,
    score,
    track,
    train,
    window,
)
from wakeline.cli.terminal import say

_COMMANDS: dict[str, Callable[..., int | None]] = {
    "open": window.open_window,
    "track": track.track,
    "detect": detect.detect,
    "batch": batch.batch,
    "info": info.info,
    "frame": frame.frame,
    "crop": crop.crop,
    "convert": convert.convert,
    "render": render.render,
    "report": report.report,
    "score": score.score,
    "evaluate": evaluate.evaluate,
    "train": train.train,
    "copy-demo": demo.copy_demo,
    "check-device": check_device.check_device,
    "clear-cache": cache.clear_cache,
}


def application() -> typer.Typer:
    app = typer.Typer(
        help="Track and annotate ships, aircraft and vehicles in satellite video. "
        "With no command, `wakeline [CLIP]` opens the window. `wakeline --version` prints the version.",
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, command in _COMMANDS.items():
        app.command(name)(command)
    return app


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments == ["--version"]:
        print(f"Wakeline {VERSION}")
        return 0
    if not arguments or arguments[0] not in (*_COMMANDS, "--help", "-h"):
        arguments = ["open", *arguments]
    # A file that OpenCV cannot decode gets our message, and needs none of its own.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A name may have characters that the terminal lacks.
            stream.reconfigure(errors="backslashreplace")
    try:
        with listening(say), _tidying_on_termination(is_window=arguments[0] == "open"):
            return application()(arguments, prog_name="wakeline", standalone_mode=False) or 0
    except WakelineError as error:
        say(str(error))
        return 1
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 1
    except typer.TyperException as error:
        say(error.format_message())
        return 2
    except typer.Abort:
        return 130


@contextmanager
def _tidying_on_termination(*, is_window: bool) -> Iterator[None]:
    """Let `kill` end a command as Ctrl+C does, so that it removes its scratch files.

    The window keeps its work in a journal, and may end at once.
    """
    if is_window or threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)
