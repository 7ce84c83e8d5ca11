"""`wakeline frame`."""

from pathlib import Path
from typing import Annotated

import typer

from wakeline.cli.options import ClipArgument


def frame(
    source: ClipArgument,
    index: Annotated[int, typer.Argument(metavar="N", help="Frames count from 0.")],
    out: Annotated[Path, typer.Option(metavar="PNG", help="Where to write it.")],
) -> None:
    """Save one exact frame, as the trackers see it."""
    from tracker_core import library

    with library.open_clip(source) as clip:
        library.save_frame(clip, index, out)
