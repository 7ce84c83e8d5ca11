"""The client's side of a Dask cluster."""

import gc
import logging
import queue
import signal
import sys
import tempfile
import uuid
import warnings
from asyncio import CancelledError
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import resource_tracker
from typing import Any

import dask
from distributed import Client, Event, Future, KilledWorker, LocalCluster

from tracker_core.errors import WakelineError
from tracker_core.notices import LOG
from tracker_core.spreading.worker import perform

_CONNECTING_SECONDS, _POLL_SECONDS = 10, 0.2
_PRIVATE: dict[str, Any] = {"distributed.scheduler.http.routes": [], "distributed.worker.http.routes": []}
"""Dask would serve its state to anyone on the machine."""


@contextmanager
def connected(scheduler: str | None, local_count: int) -> Iterator[Client]:
    # A client that failed to connect closes when collected, which deadlocks if another is just starting.
    gc.collect()
    with ExitStack() as stack:
        if scheduler is None:
            yield stack.enter_context(Client(_local(stack, local_count), set_as_default=False))
            return
        try:
            client = stack.enter_context(Client(scheduler, timeout=_CONNECTING_SECONDS, set_as_default=False))
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise WakelineError(f"{scheduler}: no Dask scheduler could be reached there ({error})") from error
        if not client.nthreads():
            LOG.warning("%s has no workers yet; waiting for some", scheduler)
        yield client


def on_cluster(
    client: Client,
    work: Callable[..., Any],
    items: Sequence[Any],
    device: str,
    watch: Callable[[dict[int, float]], None],
) -> Iterator[tuple[int, Any]]:
    """Only as many items are handed out as there are threads, so that each goes to a worker that is free."""
    topic = f"wakeline-{uuid.uuid4().hex}"
    news: queue.SimpleQueue[Any] = queue.SimpleQueue()
    client.subscribe_topic(topic, lambda event: news.put(event[1]))
    waiting, suspects = deque(range(len(items))), deque[int]()
    pending: dict[Future, int] = {}
    shares: dict[int, float] = {}
    alone = None

    def submit(position: int) -> None:
        future = client.submit(perform, work, items[position], device, topic, position, pure=False)
        pending[future] = position
        future.add_done_callback(news.put)

    try:
        while waiting or pending or suspects:
            for _ in range(min(_threads_of(client) - len(pending), len(waiting))):
                submit(waiting.popleft())
            if not pending:
                submit(alone := suspects.popleft())
            watch(dict(shares))
            for message in _arrivals(news):
                if isinstance(message, Future):
                    position, result = pending.pop(message), _result_of(message)
                    shares.pop(position, None)
                    # Dask blames every task that was on a worker that died, so each gets a try by itself.
                    if isinstance(result, KilledWorker) and position != alone:
                        suspects.append(position)
                    else:
                        yield position, _in_words(result)
                elif isinstance(message, str):
                    LOG.warning("%s", message)
                elif message[0] in pending.values():
                    shares[message[0]] = message[1]
    finally:
        if pending and client.status == "running":
            with suppress(OSError):
                Event(topic, client).set()
                client.cancel(list(pending))


def _threads_of(client: Client) -> int:
    try:
        return max(sum(client.nthreads().values()), 1)
    except (OSError, RuntimeError, AttributeError) as error:  # A client that has lost it has no `scheduler`.
        raise WakelineError("the connection to the scheduler was lost; what is finished is kept") from error


def _arrivals(news: "queue.SimpleQueue[Any]") -> Iterator[Any]:
    """All that has come, after a short wait for the first."""
    with suppress(queue.Empty):
        yield news.get(timeout=_POLL_SECONDS)
        while True:
            yield news.get_nowait()


def _local(stack: ExitStack, count: int) -> LocalCluster:
    """On loopback, and with keys of its own: whoever can reach a scheduler can run code as its user."""
    scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="wakeline-", ignore_cleanup_errors=True))
    stack.enter_context(dask.config.set(_PRIVATE | {"temporary-directory": scratch}))
    with warnings.catch_warnings(action="ignore"), _deaf_to_interrupts():
        cluster = LocalCluster(
            n_workers=count,
            threads_per_worker=1,
            host="127.0.0.1",
            security=True,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            memory_limit=0,  # A worker over its share would be paused for good.
            silence_logs=logging.CRITICAL,
        )
        return stack.enter_context(cluster)


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Hold Ctrl+C back until the block ends, and for good in the threads and processes that it starts.

    A terminal sends it to the workers too, and each would print a traceback. This process stops them.
    """
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Starting it later would unblock the signal.
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def _result_of(future: Future) -> Any:
    try:
        return future.result()
    except (Exception, CancelledError) as error:
        return error


def _in_words(result: Any) -> Any:
    if isinstance(result, KilledWorker):
        return WakelineError("every worker that took it up died, perhaps for lack of memory")
    if isinstance(result, BaseException) and not isinstance(result, WakelineError):
        return WakelineError(f"the cluster could not run it ({type(result).__name__}: {result})")
    return result
