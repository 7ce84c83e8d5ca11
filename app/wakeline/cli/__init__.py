"""The command line: a module a command. Each imports the core only when it runs, to keep `--help` quick."""

import os
import sys
from collections.abc import Callable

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
    try:
        with listening(say):
            return application()(arguments, prog_name="wakeline", standalone_mode=False) or 0
    except WakelineError as error:
        say(str(error))
        return 1
    except typer.TyperException as error:
        say(error.format_message())
        return 2
    except typer.Abort:
        return 130
