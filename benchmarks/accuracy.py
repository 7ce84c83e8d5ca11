"""One pass from each reference track's first box, with default settings."""

from pathlib import Path

from benchmarks.data import data_folder, videos_in
from tracker_core import Settings
from tracker_core.evaluation.experiment import Experiment
from tracker_core.tracking.settings import TRACKERS, Contender

_GROUPS = ("public", "model", "ships")


def score_groups(folder: Path, settings: Settings) -> dict[str, dict[str, float]]:
    (scores,) = Experiment([Contender("", settings)]).run(videos_in(folder)).scores
    return {group: scores.having(group).summary() for group in _GROUPS}


def main() -> None:
    print("| P@5 / AUC |", " | ".join(_GROUPS), "|\n|---|---|---|---|")
    for tracker in TRACKERS:
        groups = score_groups(data_folder("satellite"), Settings(tracker)).values()
        print(
            f"| `{tracker}` |",
            " | ".join(f"{g['precision_5']:.3f} / {g['success_auc']:.3f}" for g in groups),
            "|",
        )


if __name__ == "__main__":
    main()
