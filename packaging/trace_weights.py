"""Trace the shipped compact weights. Run it after any change to them or to their networks' code."""

from tracker_core.networks.model import save_traced
from tracker_core.tracking.settings import TRACKERS
from wakeline_resources import weights_path

if __name__ == "__main__":
    for tracker in TRACKERS:
        save_traced(weights_path(tracker, "compact"))
