"""`wakeline crop`."""

from pathlib import Path
from typing import Annotated

import typer

from wakeline.cli.options import ClipArgument, parse_box
from wakeline.cli.terminal import progress_bar, say


def crop(
    source: ClipArgument,
    area: Annotated[str, typer.Option(metavar="x,y,w,h", help="In the clip's pixels.")],
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="A new one.")],
) -> None:
    """Save an area as a clip of its own, with the tracks that enter it."""
    from tracker_core import library

    box, (project, clip) = parse_box(area, "--area"), library.open_project(source)
    with clip, progress_bar("Writing") as progress:
        say(*library.save_area(project, clip, box, out, progress))
