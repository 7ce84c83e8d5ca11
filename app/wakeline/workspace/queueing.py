"""A batch on a worker thread, with each clip's standing where the window can read it."""

from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tracker_core.spreading import Workers
from tracker_core.tracking.settings import Settings
from wakeline.workspace.devices import chosen_device
from wakeline.workspace.task import FETCHING, Task

if TYPE_CHECKING:
    from tracker_core.batch import Ending


class Request(NamedTuple):
    folder: Path
    out: Path
    settings: Settings
    detect: bool
    suffix: str
    workers: Workers


@dataclass
class Standing:
    names: list[str]
    endings: "list[Ending]" = field(default_factory=list)
    shares: dict[str, float] = field(default_factory=dict)
    """Of the clips that are under way."""


def run_queue(request: Request, task: Task) -> Standing:
    """The task's `detail` is the standing so far."""
    from tracker_core.batch import Batch  # Slow to load.

    batch = Batch(request.folder, request.out, request.settings, request.detect, request.suffix)
    standing = task.detail = Standing(list(batch.clips()))

    def watch(shares: dict[str, float]) -> None:
        standing.shares = shares
        done, total = len(standing.endings), len(standing.names)
        task.stage(f"{done:,} of {total:,} clips")(round(100 * (done + sum(shares.values()))), 100 * total)

    try:
        with closing(batch.run(request.workers, chosen_device(), watch, task.stage(FETCHING))) as endings:
            for ending in endings:
                standing.endings.append(ending)
    finally:
        standing.shares = {}
    return standing
