"""`wakeline render`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from tracker_core.errors import WakelineError
from wakeline.cli.options import (
    FpsOption,
    GsdOption,
    TracksArgument,
    TracksClipOption,
    open_tracks,
    parse_box,
)
from wakeline.cli.terminal import progress_bar, say


def render(
    source: TracksArgument,
    out: Annotated[Path, typer.Option(help="Ends in .mp4 for a video, or .png for a still.")],
    clip: TracksClipOption = None,
    frames: Annotated[
        str | None,
        typer.Option(metavar="FIRST[:LAST]", help="Inclusive. A still is of FIRST. [default: all]"),
    ] = None,
    area: Annotated[str | None, typer.Option(metavar="x,y,w,h", help="Only this part of the frame.")] = None,
    inset: Annotated[
        int | None,
        typer.Option(metavar="TRACK", help="Which to magnify, or -1 for none. [default: the first]"),
    ] = None,
    maps: Annotated[bool, typer.Option("--maps", help="Show its response map too.")] = False,
    trails: bool = True,
    labels: bool = True,
    gsd: GsdOption = None,
    fps: FpsOption = None,
) -> None:
    """Draw the tracks on their clip."""
    from tracker_core import library
    from tracker_core.analysis.rendering import Look

    if not (span := re.fullmatch(r"\s*(\d+)(?:\s*[:-]\s*(\d+))?\s*", frames or "0")):
        raise WakelineError(f"--frames {frames!r} is not of the form FIRST or FIRST:LAST")
    project, opened = open_tracks(source, clip, fps, gsd)
    inset = next(iter(project.tracks), -1) if inset is None else inset
    look = Look(
        trails, labels, inset if inset >= 0 else None, maps, parse_box(area, "--area") if area else None
    )
    with opened, progress_bar("Rendering") as progress:
        wanted = range(int(span[1]), int(span[2]) + 1 if span[2] else max(len(opened), int(span[1]) + 1))
        say(*library.render(project, opened, out, look, wanted, progress))
