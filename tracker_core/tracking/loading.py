"""From settings to a matcher with its weights on a device."""

import threading
from pathlib import Path

import torch

from tracker_core.errors import WakelineError
from tracker_core.networks.device import choose_device
from tracker_core.networks.model import Model
from tracker_core.networks.weights import read_weights
from tracker_core.progress import Progress
from tracker_core.tracking.matcher import Matcher
from tracker_core.tracking.settings import Settings
from tracker_core.tracking.siammas import MasMatcher
from tracker_core.tracking.siammca import McaMatcher
from wakeline_resources import weights_path

_MATCHERS: dict[str, type[Matcher]] = {"siammas": MasMatcher, "siammca": McaMatcher}
_MODELS_KEPT = 6
_models: dict[tuple[Path, int, torch.device], Model] = {}
"""By file, time of its last change, and device; the one last used comes last."""
_LOADING = threading.Lock()
"""Torch can export only one graph at a time."""


def weights_file(settings: Settings) -> Path:
    profile = "compact" if settings.profile == "auto" else settings.profile
    return settings.weights or weights_path(settings.tracker, profile)


def load_matcher(settings: Settings, device: str = "auto", downloading: Progress | None = None) -> Matcher:
    path, chosen = weights_file(settings), choose_device(device)
    key = path, path.stat().st_mtime_ns if path.is_file() else 0, chosen
    with _LOADING:
        model = _models.pop(key, None) or Model.of(read_weights(path), chosen, downloading)
        _models[key] = model
        if len(_models) > _MODELS_KEPT:
            del _models[next(iter(_models))]
    network = model.network
    if network.name != settings.tracker:
        raise WakelineError(f"{path}: holds weights for {network.name}, not {settings.tracker}")
    if settings.profile not in ("auto", family := network.profile.family):
        raise WakelineError(f"{path}: holds weights for the {family} profile, not the {settings.profile} one")
    return _MATCHERS[settings.tracker](model, settings)
