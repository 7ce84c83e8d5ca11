"""Plots as files. Matplotlib is slow to load, so it is only imported to draw one."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def new_axes() -> "Axes":
    from matplotlib.figure import Figure

    axes = Figure(figsize=(6.4, 4.8), dpi=150).add_subplot()
    axes.grid(color="0.9")
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def save_figure(axes: "Axes", path: Path) -> None:
    """The suffix picks the format."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        axes.figure.figure.savefig(path, format=path.suffix[1:], bbox_inches="tight")
