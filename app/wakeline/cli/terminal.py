"""Messages and progress, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol


def say(*messages: str) -> None:
    for message in messages:
        print(f"wakeline: {message}", file=sys.stderr)


def warn_of_unused_gpu(device: str) -> None:
    from tracker_core.networks.gpu import unused_gpu_warning

    if device == "auto" and (warning := unused_gpu_warning()):
        say(warning)


class Bar(Protocol):
    def __call__(self, done: int, total: int, remark: str = "") -> None: ...


@contextmanager
def progress_bar(title: str) -> Iterator[Bar]:
    """It draws only on a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(title, total=None)

        def show(done: int, total: int, remark: str = "") -> None:
            bar.update(
                task, completed=done, total=total, description=f"{title}: {remark}" if remark else title
            )

        yield show


def download_reporter(bar: Bar) -> Callable[[int, int], None]:
    """Also says once what is going on, for a log that has no bar."""
    announced = False

    def report(done: int, total: int) -> None:
        nonlocal announced
        if not announced:
            say(f"fetching the ImageNet backbone from Hugging Face ({total / 1e6:.0f} MB), this once")
        announced = True
        bar(done, total, "fetching the backbone")

    return report
