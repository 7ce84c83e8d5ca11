"""Wakeline's engine, and its Python library. Nothing here needs Qt."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tracker_core.analysis.rendering import Look
    from tracker_core.analysis.survey import Survey
    from tracker_core.batch import Batch
    from tracker_core.errors import WakelineError
    from tracker_core.formats.exporting import Choices
    from tracker_core.geometry import Box
    from tracker_core.library import (
        TrackingCutShortError,
        detect,
        export,
        load,
        open_clip,
        open_project,
        render,
        report,
        save_area,
        track,
    )
    from tracker_core.spreading import Workers
    from tracker_core.tracking.results import State
    from tracker_core.tracking.settings import Settings, Target

__all__ = [
    "Batch",
    "Box",
    "Choices",
    "Look",
    "Settings",
    "State",
    "Survey",
    "Target",
    "TrackingCutShortError",
    "WakelineError",
    "Workers",
    "detect",
    "export",
    "load",
    "open_clip",
    "open_project",
    "render",
    "report",
    "save_area",
    "track",
]


def __getattr__(name: str) -> Any:
    """Load on first use, so that `wakeline --help` waits for no numerical library."""
    if name in __all__:
        for module in ("errors", "geometry", "tracking.results", "library", "batch"):
            if found := getattr(import_module(f"{__name__}.{module}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
