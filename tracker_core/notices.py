"""What the core has to say while it works, through `logging`: that a GPU ran out of memory, say."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

LOG = logging.getLogger("tracker_core")
ON_THE_CPU = "so tracking goes on with the CPU."
"""How a message ends if the device has changed."""


@contextmanager
def listening(hear: Callable[[str], object]) -> Iterator[None]:
    """`hear` is called on whichever thread has the news."""

    class Listener(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            hear(record.getMessage())

    LOG.addHandler(listener := Listener(logging.WARNING))
    try:
        yield
    finally:
        LOG.removeHandler(listener)
