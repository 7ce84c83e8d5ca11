"""A worker's side: taking its share of the machine, reporting, and stopping when told to."""

import os
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from distributed import Event, get_client, get_worker

from tracker_core.cores import LIMIT, usable_cores
from tracker_core.errors import CancelledError
from tracker_core.networks.gpu import cuda_count
from tracker_core.notices import listening

_REPORT_SECONDS = 0.5
_cores_at_first = cache(usable_cores)


def perform(work: Callable[..., Any], item: Any, device: str, topic: str, position: int) -> Any:
    worker, stop, reported_at = get_worker(), Event(topic, get_client()), 0.0

    def report(done: int, total: int) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at > _REPORT_SECONDS:
            reported_at = time.monotonic()
            worker.log_event(topic, (position, done / max(total, 1)))
            if stop.is_set():
                raise CancelledError

    own_device = take_share(get_client().scheduler_info(n_workers=-1)["workers"], worker.address, device)
    with listening(partial(worker.log_event, topic)):
        return work(item, own_device, report)


def take_share(workers: dict[str, dict[str, Any]], address: str, device: str) -> str:
    """Divide the cores and the GPUs among the workers of this machine, and name this one's device."""
    own = workers[address]
    neighbours = sorted(
        (each for each in workers.values() if each["host"] == own["host"]), key=lambda each: str(each["name"])
    )
    os.environ[LIMIT] = str(max(_cores_at_first() // sum(each["nthreads"] for each in neighbours), 1))
    gpus = cuda_count() if device in ("auto", "cuda") else 0
    return f"cuda:{neighbours.index(own) % gpus}" if gpus > 1 else device
