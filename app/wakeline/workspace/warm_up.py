"""Loading the trackers while the person is still choosing a clip."""

import gc

from tracker_core.tracking.settings import TRACKERS, Settings


def warm_up() -> tuple[str, str | None]:
    """The device's name, and a warning if a GPU stands unused."""
    from tracker_core.networks.gpu import unused_gpu_warning
    from tracker_core.tracking import engine, replay  # noqa: F401
    from tracker_core.tracking.loading import load_matcher

    matchers = [load_matcher(Settings(tracker)) for tracker in TRACKERS]
    # The libraries are a great many objects, and each full collection over them would stall the window.
    gc.freeze()
    return matchers[0].runner.device_name, unused_gpu_warning()
