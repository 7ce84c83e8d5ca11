"""Scores as tables."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Any

from tracker_core.evaluation.scores import Scores
from tracker_core.formats.text import inert

Row = dict[str, str | float]

HEADINGS = {
    "tracker": "Tracker",
    "protocol": "Protocol",
    "attribute": "Attribute",
    "sequence": "Sequence",
    "sequences": "Sequences",
    "success_auc": "Success AUC",
    "precision_5": "P@5 px",
    "precision_20": "P@20 px",
    "normalised_precision": "Norm. P@0.2",
    "f_score": "F-score",
    "hidden_reported": "Hidden reported",
    "eao": "EAO",
    "eao_from": "EAO from",
    "eao_to": "EAO to",
    "accuracy": "Accuracy",
    "robustness": "Failures per 100 frames",
    "failures": "Failures",
    "fps": "Steps a second",
}
"""The columns that people are shown. CSV and JSON have a few more."""


def overall(all_scores: Sequence[Scores]) -> list[Row]:
    return [_row(scores) for scores in all_scores]


def by_attribute(all_scores: Sequence[Scores]) -> list[Row]:
    rows = [_row(scores.having(name), attribute=name) for scores in all_scores for name in scores.attributes]
    return sorted(rows, key=lambda row: (row["protocol"], row["attribute"]))


def by_sequence(all_scores: Sequence[Scores]) -> list[Row]:
    return [
        _row(scores.among([each]), sequence=each.name) for scores in all_scores for each in scores.sequences
    ]


def as_json(scores: Scores) -> dict[str, Any]:
    record: dict[str, Any] = dict(_row(scores))
    if curves := scores.curves:
        record |= {f"{name}_curve": values.tolist() for name, values in vars(curves).items()}
    record["by_attribute"] = {name: scores.having(name).summary() for name in scores.attributes}
    record["by_sequence"] = {each.name: scores.among([each]).summary() for each in scores.sequences}
    return record


def as_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(
        text, list(dict.fromkeys(key for row in rows for key in row)), lineterminator="\n"
    )
    writer.writeheader()
    writer.writerows(
        {key: inert(v) if isinstance(v, str) else round(v, 6) for key, v in row.items()} for row in rows
    )
    return text.getvalue()


def as_markdown(rows: Sequence[Row]) -> str:
    """Padded, so that it also reads well in a terminal."""
    keys = shown_columns(rows)
    cells = [[HEADINGS[key] for key in keys], *([escaped(cell(row, key)) for key in keys] for row in rows)]
    widths = [max(len(line[column]) for line in cells) for column in range(len(keys))]
    cells.insert(1, ["-" * width for width in widths])
    return "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in cells)


def shown_columns(rows: Sequence[Row]) -> list[str]:
    return [key for key in HEADINGS if any(key in row for row in rows)]


def cell(row: Row, key: str) -> str:
    value = row.get(key, "")
    if isinstance(value, float):
        return f"{value:.{3 if key != 'fps' else 1 if value < 100 else 0}f}"
    return value.upper() if key == "protocol" and isinstance(value, str) else str(value)


def _row(scores: Scores, **part: str) -> Row:
    return {"tracker": scores.name, "protocol": scores.protocol, **part, **scores.summary()}


def escaped(text: str) -> str:
    return re.sub(r"[\\|`*<>\[\]&~$]|(?<!\w)_|_(?!\w)", r"\\\g<0>", " ".join(text.split()))
