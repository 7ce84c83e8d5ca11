"""`wakeline copy-demo`."""

from pathlib import Path
from typing import Annotated

import typer


def copy_demo(out: Annotated[Path, typer.Option(metavar="FOLDER", help="A new one.")] = Path("demo")) -> None:
    """Write the rendered demo clip and its first boxes, to try the other commands on."""
    from tracker_core.demo import save_demo

    for path in save_demo(out):
        typer.echo(path)
