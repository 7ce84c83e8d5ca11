"""The arguments and options that several commands take."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tracker_core.errors import WakelineError
from wakeline.cli.terminal import say

if TYPE_CHECKING:
    from tracker_core.annotations.project import Project
    from tracker_core.geometry import Box
    from tracker_core.media.clip import Clip
    from tracker_core.tracking.settings import Settings

ClipArgument = Annotated[
    Path, typer.Argument(metavar="CLIP", help="A video, a folder of frames or a project.")
]
RulesOption = Annotated[
    str,
    typer.Option(help="default leaves hidden frames out; otb scores exactly as that benchmark's code does."),
]
EaoRangeOption = Annotated[
    str | None,
    typer.Option(
        metavar="LOW:HIGH", help="Run lengths for VOT's EAO. [default: 100:356, or less for short sequences]"
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, with the curves.")]
DeviceOption = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")]
WorkersOption = Annotated[
    int | None,
    typer.Option(metavar="N", help="Processes on this machine. [default: one a GPU, or else one a core]"),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="A Dask cluster that sees the same files, in their place."),
]
OutOption = Annotated[
    Path, typer.Option(help="Ends in .csv, .txt (OTB), .xml (CVAT), .json (COCO) or .h5 (a project).")
]
TrackerOption = Annotated[
    str | None, typer.Option(help="siammas or siammca. [default: siammas, or that of --weights]")
]
ProfileOption = Annotated[str, typer.Option(help="auto, compact or paper.")]
WeightsOption = Annotated[
    Path | None, typer.Option(help="From `wakeline train`, or a checkpoint of SiamBAN or SiamFC.")
]
GsdOption = Annotated[
    float | None, typer.Option(metavar="METRES", help="A pixel's side; adds speed and course.")
]
FpsOption = Annotated[float | None, typer.Option(help="The capture rate, in place of the clip's own times.")]
TracksArgument = Annotated[
    Path, typer.Argument(metavar="TRACKS", help="A project, or any file of annotations.")
]
TracksClipOption = Annotated[
    Path | None, typer.Option(help="The clip that the boxes are on, unless a project knows.")
]


def open_tracks(
    source: Path, clip: Path | None, fps: float | None, gsd: float | None
) -> "tuple[Project, Clip]":
    from tracker_core import library

    project, opened, notes = library.load(source, clip=clip)
    say(*(f"{source}: {note}" for note in notes))
    library.set_scale(project, fps, gsd)
    return project, opened


def check_out(source: Path, out: Path) -> None:
    from tracker_core.library import check_export

    check_export(out)
    check_not_the_source(source, out)


def check_not_the_source(source: Path, out: Path) -> None:
    if out.exists() and source.exists() and out.samefile(source):
        raise WakelineError(f"{out}: is the file being read, whose tracks would be lost; choose another name")


def parse_box(text: str, option: str) -> "Box":
    from tracker_core.geometry import Box

    try:
        x, y, w, h = map(float, re.split(r"\s*,\s*|\s+", text.strip()))
    except ValueError:
        raise WakelineError(f"{option} {text!r} is not of the form x,y,w,h") from None
    return Box(x, y, w, h)


def tracker_for(tracker: str | None, weights: Path | None) -> str:
    """The one named, else the one that the weights are for, else the default."""
    from tracker_core.tracking.settings import TRACKERS

    if tracker is None and weights is not None:
        from tracker_core.networks.weights import read_weights

        return read_weights(weights).tracker
    return TRACKERS[0] if tracker is None else tracker


def settings_for(tracker: str | None, profile: str, weights: Path | None) -> "Settings":
    from tracker_core.tracking.settings import Settings

    return Settings(tracker_for(tracker, weights), profile, weights)


def write_result(source: Path, project: "Project", clip: "Clip", out: Path) -> None:
    from tracker_core.library import export

    say(*(f"{source}: {note}" for note in clip.notes + clip.damage_notes), *export(project, clip, out))


def parse_eao_range(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"\s*(\d+)\s*[:-]\s*(\d+)\s*", text)
    if not found or not 2 <= int(found[1]) <= int(found[2]):
        raise WakelineError(f"--eao-range {text!r} is not LOW:HIGH, two rising numbers of 2 frames or more")
    return int(found[1]), int(found[2])
