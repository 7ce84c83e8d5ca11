"""The card that stands beside a weights file."""

import hashlib
from pathlib import Path

import torch

from tracker_core.files import replacing
from tracker_core.networks.device import describe
from tracker_core.training.loop import BATCH_SIZE, Recipe, Report


def write_card(weights: Path, command: str, recipe: Recipe, report: Report) -> str:
    validation = report.validation
    card = f"""# {recipe.tracker}, compact profile

Trained from scratch on scenes from Wakeline's own renderer, and on no real image. These are not the
weights of the paper's authors.

```
{command}
```

| | |
|---|---|
| Parameters | {report.parameters:,} |
| Training | {recipe.steps:,} batches of {BATCH_SIZE}, drawn from {report.rendered:,} rendered samples |
| Took | {report.seconds / 60:.0f} minutes on {describe(recipe.device)}, torch {torch.__version__} |
| SHA-256 | `{hashlib.sha256(weights.read_bytes()).hexdigest()}` |

On {validation.samples:,} rendered samples that were held out, each judged alone, with no Kalman filter:

| | |
|---|---|
| The map's peak is on a visible target | {validation.hit_rate:.1%} |
| Threshold: the confidence that 92% of visible targets reach | {validation.threshold:.3f} |
| Crops in which something else reaches it too | {validation.false_alarm_rate:.1%} |
"""
    with replacing(weights.with_suffix(".md")) as scratch:
        scratch.write_text(card, encoding="utf-8")
    return card
