"""`wakeline frame`."""

from pathlib import Path
from typing import Annotated

import typer

from tracker_core.errors import WakelineError
from wakeline.cli.options import ClipArgument


def frame(
    source: ClipArgument,
    index: Annotated[int, typer.Argument(metavar="N", help="Frames count from 0.")],
    out: Annotated[Path, typer.Option(metavar="PNG", help="Where to write it.")],
) -> None:
    """Save one exact frame, as the trackers see it."""
    import cv2

    from tracker_core.files import replacing
    from tracker_core.library import open_clip

    if out.suffix.lower() != ".png":
        raise WakelineError(f"{out}: the name must end in .png")
    with open_clip(source) as clip:
        _, png = cv2.imencode(".png", clip.frame(index))
    with replacing(out) as scratch:
        scratch.write_bytes(png.tobytes())
