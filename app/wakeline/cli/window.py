"""`wakeline [CLIP]`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from tracker_core.errors import WakelineError


def open_window(
    clip: Annotated[Path | None, typer.Argument(help="A video, a folder of frames or a project.")] = None,
) -> int:
    """Open the window. The word `open` may be left out."""
    if clip is not None and not clip.exists():
        raise WakelineError(f"{clip}: no such file, folder or command")
    # Qt would abort the process instead of raising.
    if sys.platform == "linux" and not any(map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise WakelineError(
            "there is no display to open the window on; `wakeline --help` lists what works without one"
        )
    from wakeline.launch import launch

    return launch(clip)
