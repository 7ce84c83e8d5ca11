"""The same work on many items: in this process, on workers of this machine, or on a Dask cluster."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from tracker_core.cores import usable_cores
from tracker_core.errors import CancelledError, WakelineError
from tracker_core.networks.gpu import cuda_count
from tracker_core.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")
Work = Callable[[Item, str, Progress], Result]
"""Takes an item, the device to use and where to report. It and its items must be fit to pickle."""
Watch = Callable[[dict[int, float]], None]
"""Told every so often how far the items that have begun have come, by position. It may raise, to cancel."""
_BYTES_A_WORKER = 3 * 2**30
"""What a whole scene needs."""


@dataclass(frozen=True)
class Workers:
    count: int | None = None
    """On this machine. By default one for each GPU, or else as many as the cores and the memory allow."""
    scheduler: str | None = None
    """The address of a cluster, whose workers see the same files under the same names."""

    def __post_init__(self) -> None:
        if self.count is not None and (self.count < 1 or self.scheduler):
            cause = "a cluster has its own" if self.scheduler else "there must be at least one"
            raise WakelineError(f"cannot start {self.count} worker(s): {cause}")

    def local_count(self, items: int, device: str) -> int:
        if self.count or items < 2:
            return min(self.count or 1, items)
        import psutil

        gpus = cuda_count() if device in ("auto", "cuda") else int(device != "cpu")
        return max(min(gpus or usable_cores(), psutil.virtual_memory().total // _BYTES_A_WORKER, items), 1)

    def are_elsewhere(self, items: int, device: str) -> bool:
        """One local worker is this very process."""
        return bool(items and self.scheduler) or self.local_count(items, device) > 1


SERIAL = Workers(1)


def spread(
    work: Work[Item, Result], items: Sequence[Item], workers: Workers, device: str, watch: Watch
) -> Generator[tuple[int, Result | WakelineError], None, None]:
    """Each item's position with its result or its failure, as they end. They begin in order."""
    if workers.are_elsewhere(len(items), device):
        from tracker_core.spreading.cluster import connected, on_cluster  # Dask is slow to load.

        with connected(workers.scheduler, workers.local_count(len(items), device)) as client:
            yield from on_cluster(client, partial(_attempt, work), items, device, watch)
        return
    for position, item in enumerate(items):
        yield position, _attempt(work, item, device, partial(_tell, watch, position))


def _attempt(work: Work[Item, Result], item: Item, device: str, progress: Progress) -> Result | WakelineError:
    try:
        return work(item, device, progress)
    except CancelledError:
        raise
    except Exception as error:  # Whatever is wrong with one item must not stop the rest.
        return WakelineError(
            str(error) if isinstance(error, WakelineError) else f"{type(error).__name__}: {error}"
        )


def _tell(watch: Watch, position: int, done: int, total: int) -> None:
    watch({position: done / max(total, 1)})
