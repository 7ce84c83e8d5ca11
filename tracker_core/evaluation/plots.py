"""The field's precision and success plots."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tracker_core.evaluation import measures
from tracker_core.evaluation.scores import Scores
from tracker_core.figures import new_axes, save_figure
from tracker_core.geometry import Floats

_DASHES = ("-", "--", "-.", ":")


class Plot(NamedTuple):
    curve: str
    """The field of `Curves`."""
    title: str
    thresholds: Floats
    axis: str
    headline: str
    legend: str


PLOTS = (
    Plot("precision", "Precision", measures.PIXELS, "Centre error threshold (px)", "precision_5", "At 5 px"),
    Plot("success", "Success", measures.OVERLAPS, "Overlap threshold", "success_auc", "Area under the curve"),
    Plot(
        "normalised_precision",
        "Normalised precision",
        measures.SHARES_OF_SIZE,
        "Centre error threshold (share of the target's size)",
        "normalised_precision",
        "At 0.2",
    ),
)


def write_plot(plot: Plot, all_scores: Sequence[Scores], subject: str, paths: Sequence[Path]) -> None:
    """A tracker keeps its look in every plot, and the best is named first."""
    axes, entries = new_axes(), []
    for number, scores in enumerate(all_scores):
        if curves := scores.curves:
            look: dict[str, Any] = {
                "color": f"C{number}",
                "linestyle": _DASHES[number % len(_DASHES)],
                "linewidth": 2,
            }
            (line,) = axes.plot(plot.thresholds, getattr(curves, plot.curve), **look)
            entries.append((curves.headlines[plot.headline], line, scores.name))
    entries.sort(key=lambda entry: -entry[0])
    names = [f"[{figure:.3f}] {name}" for figure, _, name in entries]
    corner: Any = "lower left" if plot.curve == "success" else "lower right"
    legend = axes.legend([line for _, line, _ in entries], names, title=plot.legend, loc=corner, fontsize=9)
    axes.set(xlabel=plot.axis, ylabel="Share of frames", xlim=(0, plot.thresholds[-1]), ylim=(0, 1.02))
    for text in (axes.set_title(f"{plot.title}: {subject}"), *legend.get_texts()):
        text.set_parse_math(False)
    for path in paths:
        save_figure(axes, path)
