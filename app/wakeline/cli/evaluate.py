"""`wakeline evaluate`."""

import json
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tracker_core.errors import WakelineError
from tracker_core.wording import counted
from wakeline.cli.options import (
    DeviceOption,
    EaoRangeOption,
    JsonOption,
    RulesOption,
    SchedulerOption,
    WorkersOption,
    parse_eao_range,
    tracker_for,
)
from wakeline.cli.terminal import download_reporter, progress_bar, say, warn_of_unused_gpu

if TYPE_CHECKING:
    from tracker_core.tracking.settings import Contender


def evaluate(
    dataset: Annotated[Path, typer.Argument(help="A data set, a folder in one, or a project.")],
    tracker: Annotated[
        list[str] | None, typer.Option(help="siammas (the default) or siammca. Repeatable.")
    ] = None,
    profile: Annotated[list[str] | None, typer.Option(help="auto, compact or paper. Repeatable.")] = None,
    weights: Annotated[
        list[Path] | None, typer.Option(help="A tracker of its own: ours, SiamBAN's or SiamFC's. Repeatable.")
    ] = None,
    protocol: Annotated[
        list[str] | None, typer.Option(help="ope (the default), sre, tre, or vot for resets. Repeatable.")
    ] = None,
    ablations: Annotated[
        bool, typer.Option("--ablations", help="Also run each tracker without each of its parts.")
    ] = False,
    look_ahead: Annotated[
        bool,
        typer.Option("--look-ahead", help="Let later frames revise a box, as published trackers do not."),
    ] = False,
    only: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Videos to keep, such as 'ship*'. Repeatable.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write tables, plots and result files there.")
    ] = None,
    rules: RulesOption = "default",
    eao_range: EaoRangeOption = None,
    as_json: JsonOption = False,
    device: DeviceOption = "auto",
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> int:
    """Run trackers over labelled clips, and score them. Exits with 1 if a clip had to be left out."""
    from tracker_core.datasets.finding import find_videos
    from tracker_core.evaluation import tables
    from tracker_core.evaluation.measures import check_rules
    from tracker_core.evaluation.protocols import PROTOCOLS
    from tracker_core.evaluation.report import write_report
    from tracker_core.files import check_writable, make_folder, recording_reads
    from tracker_core.spreading import Workers

    check_rules(rules)
    crew = Workers(workers, scheduler)
    protocols, lengths = _listed(protocol, "ope"), parse_eao_range(eao_range)
    if unknown := [name for name in protocols if name not in PROTOCOLS]:
        raise WakelineError(f"unknown protocol {unknown[0]!r}: choose from {', '.join(PROTOCOLS)}")
    videos = find_videos(dataset)
    chosen = [video for video in videos if any(fnmatchcase(video.name, pattern) for pattern in only or ["*"])]
    if not chosen:
        raise WakelineError(
            f"{dataset}: --only matches none of its videos, which are named like {videos[0].name}"
        )
    contenders = _contenders(tracker, profile, weights or [], ablations)
    if out:
        make_folder(out)
        check_writable(out / "summary.csv")

    from tracker_core.evaluation.experiment import Experiment

    warn_of_unused_gpu(device)
    experiment = Experiment(
        contenders, protocols, rules, device, lengths, out and out / "results", crew, look_ahead
    )
    with progress_bar("Evaluating") as progress, recording_reads() as inputs:
        findings = experiment.run(chosen, progress, download_reporter(progress))
    notes = [f"left out: {cause}" for cause in findings.left_out]
    if not findings.scores[0].sequences:
        say("there are no labels after the first boxes, so there is nothing to score")
    say(*notes)
    if findings.reused:
        say(f"skipped {counted(findings.reused, 'run')}, finished already")
    if out:
        write_report(out, findings.scores, notes, inputs)
    if as_json:
        typer.echo(json.dumps([tables.as_json(scores) for scores in findings.scores]))
    else:
        typer.echo(tables.as_markdown(tables.overall(findings.scores)), nl=False)
    return 1 if notes else 0


def _listed(values: list[str] | None, default: str) -> list[str]:
    """An option may be repeated, or hold a list with commas."""
    return list(
        dict.fromkeys(word.strip().lower() for value in values or [default] for word in value.split(","))
    )


def _contenders(
    trackers: list[str] | None, profiles: list[str] | None, files: list[Path], ablations: bool
) -> list["Contender"]:
    """Weights files stand beside the shipped trackers only if those are named too."""
    from tracker_core.tracking.settings import Contender, Settings, unused_name

    named: dict[str, Settings] = {}
    for tracker in _listed(trackers, "siammas") if trackers or profiles or not files else []:
        for profile in _listed(profiles, "auto"):
            named[tracker if profile == "auto" else f"{tracker}-{profile}"] = Settings(tracker, profile)
    for path in files:
        named[unused_name(path.stem, named)] = Settings(tracker_for(None, path), weights=path)
    contenders = [Contender(*pair) for pair in named.items()]
    if not ablations:
        return contenders
    from tracker_core.evaluation.ablations import with_ablations  # It loads torch.

    return [each for whole in contenders for each in with_ablations(whole)]
