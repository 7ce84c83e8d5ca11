"""`wakeline track`."""

from typing import TYPE_CHECKING, Annotated

import typer

from tracker_core.errors import WakelineError
from wakeline.cli.options import (
    ClipArgument,
    DeviceOption,
    FpsOption,
    GsdOption,
    OnlineOption,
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
from wakeline.cli.terminal import download_reporter, progress_bar, warn_of_unused_gpu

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
    out: OutOption,
    tracker: TrackerOption = None,
    profile: ProfileOption = "auto",
    weights: WeightsOption = None,
    device: DeviceOption = "auto",
    gsd: GsdOption = None,
    fps: FpsOption = None,
    overwrite: OverwriteOption = False,
    online: OnlineOption = False,
) -> None:
    """Track boxes through a clip. Tracks are numbered from 1 in the order given."""
    from tracker_core import library

    targets = [parse_target(text) for text in box]
    library.export_format(out)
    settings = settings_for(tracker, profile, weights, online=online)
    partial = out.with_stem(f"{out.stem}.partial")  # `out` may hold a whole earlier result.
    with library.open_clip(source) as clip:
        gate = check_out(clip, targets, out, weights, overwrite=overwrite)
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
            library.export_through(gate.for_provisional_result(), error.project, clip, partial)
            raise WakelineError(f"{error}; what was tracked before it is in {partial}") from error
        write_result(source, project, clip, out, gate)
        gate.withdraw(partial)
    warn_of_unused_gpu(device)


def parse_target(text: str) -> "Target":
    from tracker_core import Target

    numbers, at, frames = text.strip().partition("@")
    first, colon, last = frames.partition(":")
    try:
        return Target(parse_box(numbers, "--box"), int(first) if at else 0, int(last) if colon else None)
    except (ValueError, WakelineError):
        raise WakelineError(f"--box {text!r} is not of the form {_BOX_FORM}") from None
