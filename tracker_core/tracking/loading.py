"""From settings to a matcher with its weights on a device."""

import threading
from dataclasses import replace
from pathlib import Path

from tracker_core.errors import WakelineError
from tracker_core.files import digest_of
from tracker_core.networks.gpu import may_have_gpu
from tracker_core.networks.model import Model, load_model, load_traced
from tracker_core.progress import Progress
from tracker_core.tracking.matching.matcher import Matcher
from tracker_core.tracking.matching.siammas import MasMatcher
from tracker_core.tracking.matching.siammca import McaMatcher
from tracker_core.tracking.settings import Settings
from tracker_core.version import VERSION
from wakeline_resources import weights_path

_MATCHERS: dict[str, type[Matcher]] = {"siammas": MasMatcher, "siammca": McaMatcher}
_MODELS_KEPT = 6
_models: dict[tuple[Path, int, str], Model] = {}
"""By file, time of its last change, and device; the one last used comes last."""
_LOADING = threading.Lock()


def weights_file(settings: Settings) -> Path:
    profile = "compact" if settings.profile == "auto" else settings.profile
    return settings.weights or weights_path(settings.tracker, profile)


def method_key(settings: Settings) -> str:
    """The same for all runs that give the same boxes, wherever their weights lie."""
    return f"{replace(settings, weights=None)} {digest_of(weights_file(settings))} {VERSION}"


def load_matcher(settings: Settings, device: str = "auto", downloading: Progress | None = None) -> Matcher:
    path, device = weights_file(settings), "cpu" if device == "auto" and not may_have_gpu() else device
    key = path, path.stat().st_mtime_ns if path.is_file() else 0, device
    with _LOADING:
        model = _models.pop(key, None)
        if model is None and device == "cpu" and settings.weights is None:
            model = load_traced(path)
        model = _models[key] = model or load_model(path, device, downloading)
        if len(_models) > _MODELS_KEPT:
            del _models[next(iter(_models))]
    if model.tracker != settings.tracker:
        raise WakelineError(f"{path}: holds weights for {model.tracker}, not {settings.tracker}")
    if settings.profile not in ("auto", family := model.profile.family):
        raise WakelineError(f"{path}: holds weights for the {family} profile, not the {settings.profile} one")
    return matcher_of(model, settings)


def check_weights(settings: Settings, device: str, downloading: Progress | None = None) -> None:
    """Refuse the weights or the device, and fetch what is missing, but put nothing on a GPU."""
    if device not in ("auto", "cpu"):
        from tracker_core.networks.device import choose_device

        choose_device(device)
    load_matcher(settings, "cpu", downloading)


def matcher_of(model: Model, settings: Settings) -> Matcher:
    return _MATCHERS[model.tracker](model, settings)


def forget_models() -> None:
    """The next run loads its weights anew, and tries a GPU that had to be left again."""
    _models.clear()
