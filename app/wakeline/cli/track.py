"""`wakeline track`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tracker_core.errors import WakelineError
from wakeline.cli.options import ClipArgument, DeviceOption, tracker_for
from wakeline.cli.terminal import download_reporter, progress_bar, say, warn_of_unused_gpu

if TYPE_CHECKING:
    from tracker_core import Target

_BOX_FORM = "x,y,w,h[@FIRST[:LAST]]"


def track(
    source: ClipArgument,
    box: Annotated[
        list[str],
        typer.Option(
            metavar=_BOX_FORM,
            help="A box on frame FIRST (0), tracked to LAST (the end; backward if smaller). Repeatable.",
        ),
    ],
    out: Annotated[Path, typer.Option(help="Ends in .csv, .txt (OTB) or .h5 (a project).")],
    tracker: Annotated[
        str | None, typer.Option(help="siammas or siammca. [default: siammas, or that of --weights]")
    ] = None,
    profile: Annotated[str, typer.Option(help="auto, compact or paper.")] = "auto",
    weights: Annotated[
        Path | None, typer.Option(help="From `wakeline train`, or a checkpoint of SiamBAN or SiamFC.")
    ] = None,
    device: DeviceOption = "auto",
    gsd: Annotated[
        float | None, typer.Option(metavar="METRES", help="A pixel's side; adds speed and course.")
    ] = None,
    fps: Annotated[
        float | None, typer.Option(help="The capture rate, in place of the clip's own times.")
    ] = None,
) -> None:
    """Track boxes through a clip. Tracks are numbered from 1 in the order given."""
    from tracker_core import library
    from tracker_core.tracking.settings import Settings

    targets = [parse_target(text) for text in box]
    library.check_export(out)
    settings = Settings(tracker_for(tracker, weights), profile, weights)
    if out.exists() and source.exists() and out.samefile(source):
        raise WakelineError(
            f"{out}: is the project being read, whose tracks would be lost; choose another --out"
        )
    with library.open_clip(source) as clip:
        try:
            with progress_bar("Tracking") as progress:
                project = library.track(
                    clip,
                    targets,
                    settings,
                    device=device,
                    fps=fps,
                    gsd=gsd,
                    progress=progress,
                    downloading=download_reporter(progress),
                )
        except library.TrackingCutShortError as error:
            if not error.project.tracks:
                raise
            # Beside the destination, which may hold a whole earlier result.
            partial = out.with_stem(f"{out.stem}.partial")
            library.export(error.project, clip, partial)
            raise WakelineError(f"{error}; what was tracked before it is in {partial}") from error
        say(*(f"{source}: {note}" for note in clip.notes), *library.export(project, clip, out))
    warn_of_unused_gpu(device)


def parse_target(text: str) -> "Target":
    from tracker_core import Box, Target

    numbers, at, frames = text.strip().partition("@")
    first, colon, last = frames.partition(":")
    try:
        x, y, w, h = map(float, re.split(r"\s*,\s*|\s+", numbers.strip()))
        return Target(Box(x, y, w, h), int(first) if at else 0, int(last) if colon else None)
    except ValueError:
        raise WakelineError(f"--box {text!r} is not of the form {_BOX_FORM}") from None
