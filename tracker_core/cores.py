"""How many cores this process may use, and work spread over them."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

LIMIT = "WAKELINE_CORES"
"""The environment variable that lowers it."""
_MOST_THREADS, _PIXELS_AT_ONCE = 8, 40_000_000
Item = TypeVar("Item")
Result = TypeVar("Result")


def usable_cores() -> int:
    present = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = os.environ.get(LIMIT, "").strip()
    return min(present, max(int(limit), 1)) if limit.isdecimal() else present


def on_threads(
    work: Callable[[Item], Result], items: Iterable[Item], pixels: float
) -> Generator[Result, None, None]:
    """A lazy `map`, for work on pictures of so many pixels that is mostly inside NumPy or OpenCV."""
    threads = int(min(usable_cores(), _MOST_THREADS, _PIXELS_AT_ONCE // pixels))
    if threads < 2:
        yield from map(work, items)
        return
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
