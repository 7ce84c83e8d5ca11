"""The card that stands beside a weights file."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import torch

from tracker_core.evaluation import tables
from tracker_core.evaluation.scores import Scores
from tracker_core.files import write_text
from tracker_core.networks import imagenet
from tracker_core.networks.device import describe
from tracker_core.training.job import Job
from tracker_core.training.loop import Report


def write_card(weights: Path, command: str, job: Job, report: Report, trial: Sequence[Scores] = ()) -> str:
    """`command` is empty for a run that was started from the window."""
    recipe, history, validation = job.recipe, report.history, report.validation
    data = tables.escaped(" and ".join(job.data.names)) + ("" if job.start else ", and on nothing else")
    machine = describe(job.device) + f" in {job.ranks.count} processes" * (job.ranks.count > 1)
    machine += ", in mixed precision" * (job.precision != torch.float32)
    card = f"""# {recipe.tracker}, {recipe.profile.name} profile

Trained by the recipe `{recipe.name}` on {data}.
{_beginning(job)}
These are not the weights of the paper's authors.
"""
    card += f"\n```\n{command}\n```\n" if command else ""
    card += f"""
| | |
|---|---|
| Parameters | {report.parameters:,} |
| Training | {job.steps:,} batches of {recipe.batch}, drawn from {history.samples:,} samples |
| Took | {history.seconds / 60:.0f} minutes on {machine}, torch {torch.__version__} |
| SHA-256 | `{hashlib.sha256(weights.read_bytes()).hexdigest()}` |

On {validation.samples:,} samples that were held out, each judged alone, with no Kalman filter:

| | |
|---|---|
| The map's peak is on a visible target | {validation.hit_rate:.1%} |
| The confidence threshold that they gave | {validation.threshold:.3f} |
| Crops in which something else reaches it too | {validation.false_alarm_rate:.1%} |
"""
    if trial:
        card += f"\nTracking the tracks that were held out:\n\n{tables.as_markdown(tables.overall(trial))}"
    write_text(weights.with_suffix(".md"), card)
    return card


def _beginning(job: Job) -> str:
    if job.start:
        return f"It began from {tables.escaped(job.start.path.name)}, whose terms carry over."
    if job.on_imagenet:
        return (
            "Only the neck and the heads were trained, and only they are in this file. The backbone is the\n"
            f"ImageNet one, `{imagenet.REPOSITORY}` (Apache-2.0), unchanged, and is fetched on first use."
        )
    if job.recipe.profile.backbone == "resnet50":
        return f"The backbone began as the ImageNet one, `{imagenet.REPOSITORY}` (Apache-2.0)."
    return "It began from random weights."
