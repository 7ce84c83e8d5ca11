"""Starts Wakeline from a checkout, in the checkout's own environment if there is one."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
VENV_PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

if __name__ == "__main__":
    if VENV_PYTHON.exists() and Path(sys.prefix).resolve() != VENV.resolve():
        command = [str(VENV_PYTHON), __file__, *sys.argv[1:]]
        if os.name == "nt":  # Where exec would return to the prompt at once.
            sys.exit(subprocess.call(command))
        os.execv(VENV_PYTHON, command)
    sys.path[:0] = [str(ROOT / "app"), str(ROOT / "resources")]
    try:
        from wakeline.cli import main
    except ModuleNotFoundError as error:
        sys.exit(f"wakeline: {error.name} is not installed; run: python packaging/bootstrap.py run")
    sys.exit(main())
