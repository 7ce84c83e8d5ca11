"""`wakeline detect`."""

from typing import Annotated

import typer

from tracker_core.wording import counted
from wakeline.cli.options import (
    ClipArgument,
    DeviceOption,
    FpsOption,
    GsdOption,
    OutOption,
    OverwriteOption,
    ProfileOption,
    TrackerOption,
    WeightsOption,
    check_out,
    parse_box,
    settings_for,
    write_result,
)
from wakeline.cli.terminal import download_reporter, progress_bar, say, warn_of_unused_gpu


def detect(
    source: ClipArgument,
    out: OutOption,
    region: Annotated[
        str | None, typer.Option(metavar="x,y,w,h", help="Only what moves in this part of the frame.")
    ] = None,
    tracker: TrackerOption = None,
    profile: ProfileOption = "auto",
    weights: WeightsOption = None,
    device: DeviceOption = "auto",
    gsd: GsdOption = None,
    fps: FpsOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Find and track all that moves. Tracks are numbered from 1, the surest first."""
    from tracker_core import library

    area = None if region is None else parse_box(region, "--region")
    library.export_format(out)
    settings = settings_for(tracker, profile, weights)
    with library.open_clip(source) as clip:
        gate = check_out(clip, [], out, weights, overwrite=overwrite)
        with progress_bar("Finding what moves") as progress:
            project = library.detect(
                clip,
                settings,
                region=area,
                device=device,
                fps=fps,
                gsd=gsd,
                progress=progress,
                downloading=download_reporter(progress),
            )
        write_result(source, project, clip, out, gate)
    say(f"found {counted(len(project.tracks), 'track')}")
    warn_of_unused_gpu(device)
