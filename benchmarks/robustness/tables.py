"""The tables of tracks' scores."""

from collections import defaultdict

import numpy as np

from benchmarks.robustness.scoring import TrackScore
from benchmarks.table import print_table

_HEADINGS = (
    "Tracks",
    "P@5",
    "AUC",
    "Right after a cover",
    "Wrong boxes flagged",
    "Good boxes flagged",
    "Absent but tracked",
)


def print_suite(suite: str, scores: list[TrackScore]) -> None:
    """A row for each group of cases, and one for all."""
    groups = defaultdict(list)
    for score in scores:
        groups[score.group].append(score)
    print_scores(suite, groups)


def print_scores(title: str, by_row: dict[str, list[TrackScore]]) -> None:
    rows = [[name, *_cells(scores)] for name, scores in by_row.items()]
    if len(rows) > 1:
        rows.append(["all", *_cells([score for scores in by_row.values() for score in scores])])
    print_table([title, *_HEADINGS], rows)


def _cells(scores: list[TrackScore]) -> list[str]:
    """Tracks weigh equally in P@5 and AUC. The other columns pool covers or frames."""
    recoveries = [each for score in scores for each in score.recoveries]
    return [
        f"{len(scores):,}",
        f"{np.mean([each.precision_5 for each in scores]):.3f}",
        f"{np.mean([each.success_auc for each in scores]):.3f}",
        _share(sum(recoveries), len(recoveries)),
        _share(sum(each.wrong_flagged for each in scores), sum(each.wrong for each in scores)),
        _share(sum(each.good_flagged for each in scores), sum(each.good for each in scores)),
        _share(sum(each.absent_tracked for each in scores), sum(each.absent for each in scores)),
    ]


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%} of {whole:,}" if whole else "–"
