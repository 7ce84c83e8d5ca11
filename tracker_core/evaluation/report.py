"""A folder of tables and plots."""

import re
from collections.abc import Sequence
from pathlib import Path

from tracker_core.evaluation import tables
from tracker_core.evaluation.plots import PLOTS, write_plot
from tracker_core.evaluation.scores import Scores
from tracker_core.files import write_text

_MOST_ATTRIBUTE_PLOTS = 16


def write_report(folder: Path, all_scores: Sequence[Scores], notes: Sequence[str] = ()) -> None:
    for name, rows in (
        ("summary", tables.overall(all_scores)),
        ("attributes", tables.by_attribute(all_scores)),
        ("sequences", tables.by_sequence(all_scores)),
    ):
        if rows:
            remarks = "".join(f"\n{tables.escaped(note)}\n" for note in notes if name == "summary")
            write_text(folder / f"{name}.csv", tables.as_csv(rows))
            write_text(folder / f"{name}.md", tables.as_markdown(rows) + remarks)
    for protocol in dict.fromkeys(scores.protocol for scores in all_scores if scores.curves):
        own = [scores for scores in all_scores if scores.protocol == protocol]
        for plot in PLOTS:
            paths = [folder / f"{protocol}_{plot.curve}.{kind}" for kind in ("png", "svg")]
            write_plot(plot, own, protocol.upper(), paths)
        # Where a set has hundreds of classes, the commonest will do.
        attributes = sorted(own[0].attributes, key=lambda name: -len(own[0].having(name).sequences))
        for name in attributes[:_MOST_ATTRIBUTE_PLOTS] if len(own) > 1 else []:
            having, word = [scores.having(name) for scores in own], re.sub(r"\W+", "-", name)[:80]
            for plot in PLOTS[:2]:
                paths = [
                    folder / "attributes" / f"{protocol}_{plot.curve}_{word}.{kind}"
                    for kind in ("png", "svg")
                ]
                write_plot(plot, having, f"{protocol.upper()}, {name} ({len(having[0].sequences)})", paths)
