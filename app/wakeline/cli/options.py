"""The arguments and options that several commands take."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tracker_core.errors import WakelineError
from wakeline.cli.terminal import say

if TYPE_CHECKING:
    from tracker_core.annotations.project import Project
    from tracker_core.geometry import Box
    from tracker_core.media.clip import Clip
    from tracker_core.output.gate import Gate
    from tracker_core.tracking.settings import Settings, Target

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
OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Replace a project even if it holds a person's work.")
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
OnlineOption = Annotated[
    bool, typer.Option("--online", help="Decide each box from earlier frames alone, and never revise it.")
]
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


def check_out(
    clip: "Clip", targets: "Sequence[Target]", out: Path, weights: Path | None, *, overwrite: bool
) -> "Gate":
    """Refuse a destination before any tracking. Returns the gate to write the result through."""
    from tracker_core import library
    from tracker_core.annotations.track import Track
    from tracker_core.formats.catalogue import PROJECT
    from tracker_core.output.gate import Gate

    planned = library.blank_result(clip, None, None)
    for number, target in enumerate(targets, 1):
        target.span(clip)
        planned.tracks[number] = Track(number).with_box(target.first, target.box)
    planned.sources += (weights,) if weights else ()
    gate = Gate.of(planned, clip, overwrite=overwrite)
    if library.export_format(out)[0] == PROJECT:
        gate.check_project(out, planned)
    else:
        gate.check_text(out)
    return gate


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


def settings_for(
    tracker: str | None, profile: str, weights: Path | None, *, online: bool = False
) -> "Settings":
    from tracker_core.tracking.settings import Settings

    return Settings(tracker_for(tracker, weights), profile, weights, online=online)


def write_result(source: Path, project: "Project", clip: "Clip", out: Path, gate: "Gate") -> None:
    from tracker_core.library import export_through

    say(*(f"{source}: {note}" for note in clip.notes + clip.damage_notes))
    say(*export_through(gate, project, clip, out))


def parse_eao_range(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"\s*(\d+)\s*[:-]\s*(\d+)\s*", text)
    if not found or not 2 <= int(found[1]) <= int(found[2]):
        raise WakelineError(f"--eao-range {text!r} is not LOW:HIGH, two rising numbers of 2 frames or more")
    return int(found[1]), int(found[2])
