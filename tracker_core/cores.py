"""How many cores this process may use."""

import os

LIMIT = "WAKELINE_CORES"
"""The environment variable that lowers it."""


def usable_cores() -> int:
    present = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = os.environ.get(LIMIT, "").strip()
    return min(present, max(int(limit), 1)) if limit.isdecimal() else present
