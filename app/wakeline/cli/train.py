"""`wakeline train`."""

import shlex
import time
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

import typer

from tracker_core.errors import WakelineError
from wakeline.cli.options import DeviceOption
from wakeline.cli.terminal import download_reporter, progress_bar, say, warn_of_unused_gpu

if TYPE_CHECKING:
    from tracker_core.networks.weights import Weights
    from tracker_core.training.data import Data
    from tracker_core.training.job import Job
    from tracker_core.training.loop import Report
    from tracker_core.training.recipes import Recipe

_RENDERED = "rendered"
_CURVE_SECONDS = 60


def train(
    tracker: Annotated[str | None, typer.Option(help="siammas or siammca. [default: siammas]")] = None,
    profile: Annotated[str | None, typer.Option(help="compact or paper. [default: compact]")] = None,
    recipe: Annotated[
        str | None,
        typer.Option(
            help="siammas-paper, siammca-paper or siammca-paper-wide for a paper's own training. "
            "[default: that of the shipped weights, or fine-tuning with --from]"
        ),
    ] = None,
    data: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH", help="A data set, a project, or the word `rendered` (the default). Repeatable."
        ),
    ] = None,
    start: Annotated[
        Path | None, typer.Option("--from", help="Weights to begin from: ours, SiamBAN's or SiamFC's.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="[default: TRACKER-PROFILE.safetensors]")] = None,
    steps: Annotated[
        int | None,
        typer.Option(min=0, help="Batches to learn from; 0 only calibrates. [default: the recipe's]"),
    ] = None,
    batch: Annotated[int | None, typer.Option(min=2, help="Samples a batch. [default: the recipe's]")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Of the samples and the first weights.")] = 0,
    device: DeviceOption = "auto",
    mixed: Annotated[
        bool | None,
        typer.Option("--mixed/--float32", help="Precision. [default: mixed on CUDA]", show_default=False),
    ] = None,
    threads: Annotated[int | None, typer.Option(min=1, help="CPU threads. [default: all]")] = None,
) -> None:
    """Train or fine-tune a network. The same command takes up a run that was cut short."""

    if out and out.suffix != ".safetensors":
        raise WakelineError(f"{out}: the name must end in .safetensors")
    if steps == 0 and start is None:
        raise WakelineError("--steps 0 only calibrates, so it needs weights: give them with --from")

    import cv2
    import torch

    from tracker_core.networks.weights import read_weights
    from tracker_core.training import loop
    from tracker_core.training.card import write_card
    from tracker_core.training.job import Job
    from tracker_core.training.ranks import joined
    from tracker_core.training.trial import before_and_after

    weights = read_weights(start) if start else None
    chosen = _recipe(tracker, profile, recipe, weights)
    if batch:
        chosen = replace(chosen, batch=batch, fresh=max(chosen.fresh * batch // chosen.batch, 1))
    out = out or Path(f"{chosen.tracker}-{chosen.profile.name}.safetensors")
    _check_out(out, start, data or [])
    is_tuning = weights is not None and recipe is None
    sources = _data(data or [], with_rendered=is_tuning)
    if threads:
        torch.set_num_threads(threads)
        cv2.setNumThreads(threads)
    with joined(device) as (ranks, own_device):
        job = Job(chosen, own_device, sources, weights, seed, steps, ranks, mixed)
        if not ranks.leads:
            loop.train(job, out, lambda _: None)
            return
        warn_of_unused_gpu(device)
        report = _run(job, out)
    if faults := job.data.faults:
        say(f"{len(faults)} video(s) could not be read and were passed over, such as {faults[0]}")
    with progress_bar("Comparing") as progress:
        trial = before_and_after(job, out, progress) if is_tuning else []
    given = {"--profile": profile, "--recipe": recipe, "--from": start and start.name, "--batch": batch}
    options = {
        "--tracker": chosen.tracker,
        **given,
        "--steps": job.steps,
        "--seed": seed,
        "--threads": threads,
    }
    words = [str(word) for pair in options.items() if pair[1] is not None for word in pair]
    words += [] if mixed is None else ["--mixed" if mixed else "--float32"]
    words += [word for source in data or [] for word in ("--data", Path(source).absolute().name)]
    typer.echo(
        write_card(out, shlex.join(["wakeline", "train", *words, "--out", out.name]), job, report, trial)
    )


def _check_out(out: Path, start: Path | None, data: list[str]) -> None:
    """Training writes the weights, and a card beside them."""
    from tracker_core.output.gate import Gate

    if start and out.exists() and out.samefile(start):
        raise WakelineError(f"{out}: is the file that training begins from; choose another --out")
    gate = Gate(map(Path, data))
    gate.check_unprotected(out)
    card = out.with_suffix(".md")
    gate.check_text(card)
    if card.exists() and not card.read_bytes().startswith(b"# siam"):
        raise WakelineError(
            f"{card}: is no card of weights, and would be replaced by one; choose another --out"
        )


def _recipe(tracker: str | None, profile: str | None, name: str | None, start: "Weights | None") -> "Recipe":
    from tracker_core.tracking.settings import TRACKERS, Settings
    from tracker_core.training import recipes

    asked = Settings(tracker or TRACKERS[0], profile or "auto")
    if name:
        recipe = recipes.named_recipe(name)
    elif start:
        recipe = recipes.fine_tuning(start.tracker, start.profile)
    else:
        recipe = recipes.shipped_recipe(asked.tracker, compact=asked.profile != "paper")
    if tracker not in (None, recipe.tracker) or asked.profile not in ("auto", recipe.profile.family):
        source = f"the recipe {name}" if name or not start else start.path
        raise WakelineError(f"{source} is for --tracker {recipe.tracker} --profile {recipe.profile.family}")
    return recipe


def _data(sources: list[str], *, with_rendered: bool) -> "Data":
    from tracker_core.datasets.finding import find_videos
    from tracker_core.training.data import Data

    data = Data()
    for source in sources:
        if source != _RENDERED:
            data.add_videos(Path(source).absolute().name, find_videos(Path(source)))
    return data.add_rendered() if with_rendered or _RENDERED in sources or not sources else data


def _run(job: "Job", out: Path) -> "Report":
    from tracker_core.training import loop
    from tracker_core.training.curves import write_curves
    from tracker_core.training.history import History

    curves, drawn_at, validations = out.with_suffix(".loss.png"), time.monotonic(), -1

    def watch(history: History) -> None:
        nonlocal drawn_at, validations
        done, held_out = len(history.losses), list(history.held_out_losses.values())
        loss = f"loss {fmean(history.losses[-50:]):.3f}" if done else "preparing samples"
        progress(done, job.steps, loss)
        if validations < 0 and done:
            say(f"taking up the checkpoint, after step {done:,} of {job.steps:,}")
        elif len(held_out) > validations >= 0:
            say(f"step {done:,} of {job.steps:,}: {loss}, held out {held_out[-1]:.3f}")
        validations = len(held_out)
        if done and time.monotonic() - drawn_at > _CURVE_SECONDS:
            write_curves(history, curves)
            drawn_at = time.monotonic()

    with progress_bar("Training") as progress:
        report = loop.train(job, out, watch, download_reporter(progress))
    assert report
    write_curves(report.history, curves)
    return report
