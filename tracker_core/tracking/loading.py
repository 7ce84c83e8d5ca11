"""From settings to a matcher with its weights on a device."""

import threading
from functools import lru_cache
from pathlib import Path

import torch

from tracker_core.networks.device import choose_device
from tracker_core.networks.profiles import COMPACT
from tracker_core.networks.weights import Model, load_model
from tracker_core.tracking.matcher import Matcher
from tracker_core.tracking.settings import Settings
from tracker_core.tracking.siammas import MasMatcher
from tracker_core.tracking.siammca import McaMatcher
from wakeline_resources import weights_path

_MATCHERS: dict[str, type[Matcher]] = {"siammas": MasMatcher, "siammca": McaMatcher}
_LOADING = threading.Lock()
"""Torch can export only one graph at a time."""


def load_matcher(settings: Settings, device: str = "auto") -> Matcher:
    path = settings.weights or weights_path(settings.tracker, COMPACT.name)
    modified = path.stat().st_mtime_ns if path.is_file() else 0
    with _LOADING:
        model = _model(path, modified, settings.tracker, choose_device(device))
    return _MATCHERS[settings.tracker](model, settings)


@lru_cache(maxsize=4)
def _model(path: Path, modified: int, tracker: str, device: torch.device) -> Model:
    """`modified` is only there to miss the cache once the file has been trained anew."""
    return load_model(path, tracker, device)
