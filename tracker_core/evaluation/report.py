"""A folder of tables and plots."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from tracker_core.evaluation import tables
from tracker_core.evaluation.plots import PLOTS, write_plot
from tracker_core.evaluation.scores import Scores
from tracker_core.output.gate import Gate, Stage

_MOST_ATTRIBUTE_PLOTS = 16


def write_report(
    folder: Path, all_scores: Sequence[Scores], notes: Sequence[str] = (), inputs: Iterable[Path] = ()
) -> None:
    """Write the tables and plots, and remove an earlier report's others. No file of `inputs` is replaced."""
    with Gate(inputs).files(folder / "summary.csv", may_vary=True) as stage:
        _write_tables(folder, stage, all_scores, notes)
        _write_plots(folder, stage, all_scores)


def _write_tables(folder: Path, stage: Stage, all_scores: Sequence[Scores], notes: Sequence[str]) -> None:
    for name, rows in (
        ("summary", tables.overall(all_scores)),
        ("attributes", tables.by_attribute(all_scores)),
        ("sequences", tables.by_sequence(all_scores)),
    ):
        if rows:
            remarks = "".join(f"\n{tables.escaped(note)}\n" for note in notes if name == "summary")
            stage(folder / f"{name}.csv").write_text(tables.as_csv(rows), "utf-8", newline="")
            stage(folder / f"{name}.md").write_text(tables.as_markdown(rows) + remarks, "utf-8", newline="")


def _write_plots(folder: Path, stage: Stage, all_scores: Sequence[Scores]) -> None:
    for protocol in dict.fromkeys(scores.protocol for scores in all_scores if scores.curves):
        own = [scores for scores in all_scores if scores.protocol == protocol]
        for plot in PLOTS:
            paths = [stage(folder / f"{protocol}_{plot.curve}.{kind}") for kind in ("png", "svg")]
            write_plot(plot, own, protocol.upper(), paths)
        # Where a set has hundreds of classes, the commonest will do.
        attributes = sorted(own[0].attributes, key=lambda name: -len(own[0].having(name).sequences))
        for name in attributes[:_MOST_ATTRIBUTE_PLOTS] if len(own) > 1 else []:
            having, word = [scores.having(name) for scores in own], re.sub(r"\W+", "-", name)[:80]
            for plot in PLOTS[:2]:
                paths = [
                    stage(folder / "attributes" / f"{protocol}_{plot.curve}_{word}.{kind}")
                    for kind in ("png", "svg")
                ]
                write_plot(plot, having, f"{protocol.upper()}, {name} ({len(having[0].sequences)})", paths)
