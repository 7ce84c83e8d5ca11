"""`wakeline check-device`."""

import json
from typing import Annotated

import typer

from tracker_core.notices import listening
from wakeline.cli.options import DeviceOption
from wakeline.cli.terminal import progress_bar, warn_of_unused_gpu


def check_device(
    device: DeviceOption = "auto",
    frames: Annotated[int, typer.Option(min=4, max=360, help="Fewer make a quicker, rougher check.")] = 360,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> int:
    """Check a device against the CPU, and time it. Exits with 1 if they disagree, or the device fails."""
    from tracker_core import device_check
    from tracker_core.networks.device import choose_device, describe

    name, findings = describe(choose_device(device)), []
    warn_of_unused_gpu(device)
    if not as_json:
        typer.echo(f"{name:<62}{'Measured':>10}{'Goal':>8}   (speeds: for an H100)")
    retreats: list[str] = []
    with listening(retreats.append), progress_bar("Checking") as progress:
        for finding in device_check.check_device(device, progress, frames):
            findings.append(finding)
            if not as_json:
                typer.echo(f"{finding.name:<62}{finding.value:>10,.1f}{finding.goal:>8,}")
    if as_json:
        typer.echo(json.dumps({"device": name, "findings": [each._asdict() for each in findings]}))
    return int(bool(retreats) or any(each.value < each.goal for each in findings if not each.is_speed))
