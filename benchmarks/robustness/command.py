"""The command `python -m benchmarks robustness`."""

import argparse
import json
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, fields
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from tqdm import tqdm

from benchmarks.robustness import measurements
from benchmarks.robustness.scoring import TrackScore, score_case
from benchmarks.robustness.suites import SUITES, cases
from benchmarks.robustness.tables import print_scores, print_suite
from tracker_core import Settings, WakelineError
from tracker_core.files import check_writable, write_text

_MEASUREMENTS: dict[str, tuple[Any, Any]] = {
    "ferries": (measurements.score_ferries, measurements.print_ferries),
    "speed-and-course": (measurements.score_speed_and_course, measurements.print_speed_and_course),
}
"""By name, the function that scores and the one that prints."""


def main(words: Sequence[str]) -> None:
    try:
        _run(_parser().parse_intermixed_args(words))
    except WakelineError as error:
        sys.exit(str(error))


def settings_from(tracker: str, overrides: Sequence[str]) -> Settings:
    """Settings with each `NAME=VALUE` applied. A value is read as JSON if it can be, or else as text."""
    names = [each.name for each in fields(Settings)]
    chosen: dict[str, Any] = {"tracker": tracker}
    for override in overrides:
        name, _, text = override.partition("=")
        if name not in names or not text:
            raise WakelineError(f"--set {override}: write NAME=VALUE, with one of {', '.join(names)}")
        chosen[name] = Path(text) if name == "weights" else text
        with suppress(ValueError):
            chosen[name] = json.loads(text.lower())
        if isinstance(getattr(Settings(), name), bool) and not isinstance(chosen[name], bool):
            raise WakelineError(f"--set {override}: {name} is true or false")
    return Settings(**chosen)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks robustness", description="See docs/robustness.md.")
    add = parser.add_argument
    add("suites", nargs="*", default=["quick"], metavar="SUITE", help=", ".join([*SUITES, *_MEASUREMENTS]))
    add("--tracker", default=Settings().tracker)
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="a field of Settings; repeatable")
    add("--only", action="append", metavar="PATTERN", help="cases whose names match, as dense-*; repeatable")
    add("--sealed", action="store_true", help="run the sealed scenes, for final figures only")
    add("--json", type=Path, metavar="FILE", help="write each track's scores")
    add("--list", action="store_true", help="name the cases, and track nothing")
    return parser


def _run(options: argparse.Namespace) -> None:
    settings = settings_from(options.tracker, options.set)
    if options.json:
        check_writable(options.json)
    measured = [name for name in options.suites if name in _MEASUREMENTS]
    if options.sealed and measured:
        raise WakelineError(f"--sealed: {measured[0]!r} has no sealed part")
    chosen = {}
    for suite in options.suites:
        if suite not in _MEASUREMENTS:
            chosen[suite] = [
                case
                for case in cases(suite, sealed=options.sealed)
                if any(fnmatch(case.name, pattern) for pattern in options.only or ["*"])
            ]
    if options.only and not any(chosen.values()):
        raise WakelineError(f"no case matches {' or '.join(options.only)}: --list names them")
    if options.list:
        print(*(case.name for listed in chosen.values() for case in listed), *measured, sep="\n")
        return
    began = time.perf_counter()
    scores: dict[str, list[TrackScore]] = {}
    for suite, listed in chosen.items():
        if listed:
            title = f"{suite}, sealed" if options.sealed else suite
            shown = tqdm(listed, title, leave=False, disable=None)
            scores[title] = [score for case in shown for score in score_case(case, settings)]
            print_suite(title, scores[title])
    if len(scores) > 1:
        print_scores("Suite", scores)
    records = {suite: [asdict(score) for score in own] for suite, own in scores.items()}
    for name in measured:
        measure, show = _MEASUREMENTS[name]
        results = measure(settings)
        show(results)
        records[name] = [asdict(each) for each in results]
    if options.json:
        write_text(options.json, json.dumps({"settings": asdict(settings), "suites": records}, default=str))
    print(f"Took {time.perf_counter() - began:.0f} s.", file=sys.stderr)
