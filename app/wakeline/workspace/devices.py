"""The device that the person has chosen, and loading the trackers onto it. Any thread may call these."""

import gc
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QSettings

from tracker_core.networks.gpu import may_have_gpu, unused_gpu_warning
from tracker_core.progress import Progress
from tracker_core.tracking.settings import TRACKERS, Settings

if TYPE_CHECKING:
    from tracker_core.tracking.matching.matcher import Matcher

_chosen = "auto"


class Devices(NamedTuple):
    offered: dict[str, str]
    """Each one's title, by its name. The first is what `auto` takes."""
    in_use: str
    warning: str | None


def chosen_device() -> str:
    return _chosen


def matcher_for(settings: Settings, downloading: Progress | None = None) -> "Matcher":
    from tracker_core.tracking.loading import load_matcher  # Slow to load, and the window must not wait.

    return load_matcher(settings, _chosen, downloading)


def switch_to(name: str) -> Devices:
    """It also tries a GPU again that had to be left."""
    from tracker_core.tracking.loading import forget_models

    QSettings().setValue("device", name)
    forget_models()
    return _load()


def warm_up() -> Devices:
    """Load the trackers while the person is still choosing a clip."""
    devices = _load()
    # The libraries are a great many objects, and each full collection over them would stall the window.
    gc.freeze()
    return devices


def _load() -> Devices:
    global _chosen
    from tracker_core.tracking import engine, replay  # noqa: F401

    offered, wanted = _present(), str(QSettings().value("device", "auto", str))
    _chosen = wanted if wanted in offered else "auto"
    matchers = [matcher_for(Settings(tracker)) for tracker in TRACKERS]
    gone = None if _chosen == wanted else f"The device {wanted} is not there, so another is used."
    return Devices(offered, matchers[0].runner.device, unused_gpu_warning() or gone)


def _present() -> dict[str, str]:
    if not may_have_gpu():
        return {"cpu": "CPU"}
    from tracker_core.networks.device import present_devices

    return present_devices()
