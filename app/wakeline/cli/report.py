"""`wakeline report`."""

from pathlib import Path
from typing import Annotated

import typer

from wakeline.cli.options import FpsOption, GsdOption, TracksArgument, TracksClipOption, open_tracks
from wakeline.cli.terminal import progress_bar, say


def report(
    source: TracksArgument,
    out: Annotated[Path, typer.Option(metavar="HTML", help="Where to write it.")],
    clip: TracksClipOption = None,
    units: Annotated[str, typer.Option(help="Of speed: knots, km/h or m/s.")] = "knots",
    gsd: GsdOption = None,
    fps: FpsOption = None,
) -> None:
    """Write one self-contained page of measurements, pictures and plots."""
    from tracker_core import library

    project, opened = open_tracks(source, clip, fps, gsd)
    with opened, progress_bar("Reporting") as progress:
        say(*library.report(project, opened, out, units, progress))
