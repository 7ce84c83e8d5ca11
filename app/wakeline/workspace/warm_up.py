"""Loading torch and the weights while the person is still choosing a clip."""

import gc

from tracker_core.tracking.settings import TRACKERS, Settings


def warm_up() -> tuple[str, str | None]:
    """The device's name, and a warning if a GPU stands unused."""
    from tracker_core.networks.device import describe, unused_gpu_warning
    from tracker_core.tracking import replay  # noqa: F401
    from tracker_core.tracking.loading import load_matcher

    matchers = [load_matcher(Settings(tracker)) for tracker in TRACKERS]
    # Torch's modules are a great many objects, and each full collection over them would stall the window.
    gc.freeze()
    return describe(matchers[0].device), unused_gpu_warning()
