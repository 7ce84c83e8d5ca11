"""`wakeline score`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from wakeline.cli.options import EaoRangeOption, JsonOption, RulesOption, parse_eao_range
from wakeline.cli.terminal import say


def score(
    truth: Annotated[Path, typer.Argument(help="A file of boxes, a folder of them, or a data set.")],
    result: Annotated[Path, typer.Argument(help="A file, or a folder of files named as the truth's are.")],
    rules: RulesOption = "default",
    as_json: JsonOption = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write tables and plots there.")
    ] = None,
    track: Annotated[int | None, typer.Option(help="Which track, where one file has several.")] = None,
    truth_origin: Annotated[
        int | None,
        typer.Option(min=0, max=1, help="What its text counts pixels from. [default: by its layout]"),
    ] = None,
    result_origin: Annotated[
        int | None, typer.Option(min=0, max=1, help="The same for a text result. [default: as the truth]")
    ] = None,
    sizes: Annotated[
        Path | None, typer.Option(help="A CSV of sequence,width,height, for VOT truth without its frames.")
    ] = None,
    eao_range: EaoRangeOption = None,
) -> None:
    """Score results against ground truth. Results with VOT's reset codes get VOT's measures."""
    from tracker_core.evaluation import tables
    from tracker_core.evaluation.report import write_report
    from tracker_core.evaluation.stored import Scorer, read_sizes
    from tracker_core.files import recording_reads

    lengths = parse_eao_range(eao_range)
    scorer = Scorer(rules, truth_origin, result_origin, track, read_sizes(sizes) if sizes else {})
    with recording_reads() as inputs:
        scores = scorer.score(truth, result)
    scores.eao_lengths = lengths
    say(*scorer.notes)
    if out:
        write_report(out, [scores], scorer.notes, [*inputs, *filter(None, [sizes])])
    if as_json:
        typer.echo(json.dumps(tables.as_json(scores) | {"rules": rules, "notes": scorer.notes}))
    else:
        typer.echo(tables.as_markdown(tables.overall([scores])), nl=False)
