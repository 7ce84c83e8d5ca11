"""One pass from each reference track's first box, with default settings."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.data import clips_in, satellite_folder
from tracker_core import Settings, open_clip, track
from tracker_core.evaluation.measures import precision, success_auc
from tracker_core.tracking.runs import NO_BOX
from tracker_core.tracking.settings import TRACKERS

_GROUPS = {"public": "public-", "model-labelled": "model-", "ships": "model-ship"}


class Group(NamedTuple):
    tracks: int
    precision_5: float
    success_auc: float


def score_groups(folder: Path, settings: Settings) -> dict[str, Group]:
    scores = defaultdict(list)
    for path, references in clips_in(folder).items():
        project = track(open_clip(path), [reference.target for reference in references], settings)
        for found, reference in zip(project.tracks.values(), references, strict=True):
            results = np.array([found.box_at(frame) or NO_BOX for frame in reference.boxes])
            truth = np.array(list(reference.boxes.values()))
            for group, prefix in _GROUPS.items():
                if reference.name.startswith(prefix):
                    scores[group].append((precision(results, truth, 5), success_auc(results, truth)))
    return {group: Group(len(scores[group]), *np.mean(scores[group], axis=0).tolist()) for group in _GROUPS}


def main() -> None:
    print("| P@5 / AUC |", " | ".join(_GROUPS), "|\n|---|---|---|---|")
    for tracker in TRACKERS:
        groups = score_groups(satellite_folder(), Settings(tracker)).values()
        print(
            f"| `{tracker}` |", " | ".join(f"{g.precision_5:.3f} / {g.success_auc:.3f}" for g in groups), "|"
        )


if __name__ == "__main__":
    main()
