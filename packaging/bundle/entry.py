"""Where the bundle's executables begin. They also stand in for Python, for Wakeline's own child processes."""

import multiprocessing
import runpy
import sys

from tracker_core.tracking.helpers.pool import MODULE
from wakeline.cli import main

if __name__ == "__main__":
    multiprocessing.freeze_support()
    if sys.argv[1:] == ["-P", "-m", MODULE]:
        runpy.run_module(MODULE, run_name="__main__")
    else:
        sys.exit(main())
