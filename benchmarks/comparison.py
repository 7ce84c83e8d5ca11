"""Wakeline beside its peers, on the same tracks and cores: `python -m benchmarks [PART...]`."""

import sys

from benchmarks.accuracy import Attempt, attempts, print_accuracy, print_doubts, print_recovery
from benchmarks.cases import Case
from benchmarks.contestants import PEERS
from benchmarks.covers import covered_cases
from benchmarks.data import data_folder, videos_in
from benchmarks.rendered import rendered_cases
from benchmarks.speed import print_scaling, print_speed
from tracker_core.tracking.settings import TRACKERS

_PARTS = ("satellite", "starts", "aerial", "covers", "rendered", "speed")
_SEEDS = 3, 4
"""The lower ones were looked at during development."""


def main(parts: list[str]) -> None:
    parts = parts or list(_PARTS)
    if unknown := set(parts) - set(_PARTS):
        sys.exit(f"Unknown part {unknown.pop()!r}: choose from {', '.join(_PARTS)}, or robustness.")
    satellite = [Case.of(video) for video in videos_in(data_folder("satellite"))]
    doubts: dict[str, list[Attempt]] = {}

    def everyone(
        part: str, cases: list[Case], names: tuple[str, ...] = TRACKERS + PEERS
    ) -> dict[str, list[Attempt]]:
        made = {name: list(attempts(name, cases)) for name in names}
        doubts.update({f"{name}, {part}": made[name] for name in TRACKERS})
        return made

    if "satellite" in parts:
        print_accuracy("Satellite", everyone("satellite", satellite), ["public", "model", "ships", "all"])
    if "starts" in parts:
        rows = {
            f"{name}, {each.upper()}": list(attempts(name, satellite, each))
            for name in TRACKERS
            for each in ("sre", "tre")
        }
        print_accuracy("Other starts", rows, ["public", "model", "ships", "all"])
        doubts.update(rows)
    if "aerial" in parts:
        print_accuracy(
            "Aerial",
            everyone("aerial", [Case.of(video) for video in videos_in(data_folder("aerial"))]),
            ["all"],
        )
    if "covers" in parts:
        cases = [each for seed in _SEEDS for case in satellite for each in covered_cases(case, seed)]
        print_recovery(everyone("covers", cases, TRACKERS))
    if "rendered" in parts:
        print_accuracy(
            "Rendered",
            everyone("rendered", list(rendered_cases(_SEEDS[0]))),
            ["ships", "aircraft"],
            scaled=True,
        )
    if doubts:
        print_doubts(dict(sorted(doubts.items())))
    if "speed" in parts:
        print_speed(satellite, data_folder("satellite"))
        print_scaling(satellite[-1])
