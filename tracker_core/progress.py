"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Takes the amount done and the amount in all. It may raise `CancelledError`, to end the work."""


def unwatched(done: int, total: int) -> None:
    """For work whose progress nobody asks for."""
