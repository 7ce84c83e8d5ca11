"""What the commands share: messages and progress on standard error, and common arguments."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

ClipArgument = Annotated[
    Path, typer.Argument(metavar="CLIP", help="A video, a folder of frames or a project.")
]
TrackerOption = Annotated[str, typer.Option(help="siammas or siammca.")]
DeviceOption = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")]


def say(*messages: str) -> None:
    for message in messages:
        print(f"wakeline: {message}", file=sys.stderr)


def warn_of_unused_gpu(device: str) -> None:
    from tracker_core.networks.device import unused_gpu_warning

    if device == "auto" and (warning := unused_gpu_warning()):
        say(warning)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function of work done and work in all. It draws only on a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
