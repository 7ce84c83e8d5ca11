"""`wakeline batch`."""

from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from wakeline.cli.options import (
    DeviceOption,
    FpsOption,
    GsdOption,
    OnlineOption,
    ProfileOption,
    SchedulerOption,
    TrackerOption,
    WeightsOption,
    WorkersOption,
    settings_for,
)
from wakeline.cli.terminal import download_reporter, progress_bar, say, warn_of_unused_gpu


def batch(
    dataset: Annotated[Path, typer.Argument(help="A folder of clips: videos, or folders of frames.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets a file for each clip.")],
    detect: Annotated[
        bool, typer.Option("--detect", help="Find all that moves; needs no first boxes.")
    ] = False,
    kind: Annotated[str, typer.Option("--format", help="csv, h5 (projects), txt, xml or json.")] = "csv",
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    tracker: TrackerOption = None,
    profile: ProfileOption = "auto",
    weights: WeightsOption = None,
    device: DeviceOption = "auto",
    gsd: GsdOption = None,
    fps: FpsOption = None,
    online: OnlineOption = False,
) -> int:
    """Track every clip in a folder from its first boxes. Run again, it skips what is finished.

    The boxes are in NAME/groundtruth.txt or NAME/tracks/, or in NAME.txt or NAME.h5 beside the clip. Exits
    with 1 if any clip failed.
    """
    from tracker_core.batch import Batch, Status
    from tracker_core.spreading import Workers

    suffix = "." + kind.lower().lstrip(".")
    job = Batch(
        dataset, out, settings_for(tracker, profile, weights, online=online), detect, suffix, fps, gsd
    )
    crew, total = Workers(workers, scheduler), len(job.clips())
    counts: Counter[Status] = Counter()
    with progress_bar("Clips") as progress:

        def watch(shares: dict[str, float]) -> None:
            done = counts.total()
            progress(round(100 * (done + sum(shares.values()))), 100 * total, f"{done:,} of {total:,}")

        with closing(job.run(crew, device, watch, download_reporter(progress))) as endings:
            for name, status, _, notes in endings:
                counts[status] += 1
                say(*(f"{name}: {'failed: ' * (status is Status.FAILED)}{note}" for note in notes))
    say(", ".join(f"{counts[status]:,} {status}" for status in Status))
    if not scheduler:
        warn_of_unused_gpu(device)
    return int(counts[Status.FAILED] > 0)
