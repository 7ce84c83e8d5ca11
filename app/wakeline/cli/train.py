"""`wakeline train`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from tracker_core.errors import WakelineError
from wakeline.cli.terminal import DeviceOption, TrackerOption, progress_bar, warn_of_unused_gpu


def train(
    tracker: TrackerOption = "siammas",
    out: Annotated[Path | None, typer.Option(help="[default: TRACKER-compact.safetensors]")] = None,
    steps: Annotated[int, typer.Option(min=1, help="Batches to learn from.")] = 24_000,
    seed: Annotated[int, typer.Option(min=0, help="Of the scenes and the first weights.")] = 0,
    device: DeviceOption = "auto",
    threads: Annotated[int | None, typer.Option(min=1, help="CPU threads. [default: all]")] = None,
) -> None:
    """Train a compact network on rendered scenes. Its card is written beside the weights."""
    from tracker_core.files import check_writable
    from tracker_core.tracking.settings import Settings

    out = out or Path(f"{Settings(tracker).tracker}-compact.safetensors")
    if out.suffix != ".safetensors":
        raise WakelineError(f"{out}: the name must end in .safetensors")
    check_writable(out)

    from tracker_core.networks.device import choose_device
    from tracker_core.training import loop
    from tracker_core.training.card import write_card

    warn_of_unused_gpu(device)
    recipe = loop.Recipe(Settings(tracker).tracker, steps, seed, choose_device(device), threads)
    with progress_bar("Training") as progress:
        report = loop.train(recipe, out, progress)
    command = ["wakeline", "train", "--tracker", tracker, "--steps", str(steps), "--seed", str(seed)]
    command += ["--threads", str(threads)] if threads else []
    typer.echo(write_card(out, shlex.join([*command, "--out", out.name]), recipe, report))
