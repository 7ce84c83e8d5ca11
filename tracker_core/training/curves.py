"""A run's loss curves."""

from pathlib import Path

from tracker_core.figures import new_axes, save_figure
from tracker_core.output.gate import Gate
from tracker_core.training.history import History


def write_curves(history: History, path: Path) -> None:
    axes = new_axes()
    axes.plot(*history.smoothed(), label="Training")
    axes.plot(list(history.held_out_losses), list(history.held_out_losses.values()), "o-", label="Held out")
    axes.set(xlabel="Step", ylabel="Loss", ylim=0)
    axes.legend()
    with Gate().files(path) as stage:
        save_figure(axes, stage(path))
