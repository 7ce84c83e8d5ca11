"""Comparing trackers on one open clip: with ground truth, with the project's tracks, or with each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from tracker_core.annotations.project import ClipFacts, Project
from tracker_core.annotations.series import Series
from tracker_core.datasets.projects import as_truth, project_video
from tracker_core.datasets.reference import Frames, Reference, Video
from tracker_core.errors import WakelineError
from tracker_core.evaluation.measures import overlaps
from tracker_core.evaluation.scores import Scores, SequenceScore
from tracker_core.evaluation.stored import Scorer
from tracker_core.formats.sequence_labels import check_lines
from tracker_core.progress import Progress
from tracker_core.tracking.settings import Contender

OWN_TRACKS = "This project's tracks"


@dataclass
class Comparison:
    """Every series has a row for each frame of the clip."""

    truths: dict[str, Series]
    """By target."""
    results: dict[str, dict[str, Series]] = field(default_factory=dict)
    """By tracker, then by target."""
    speeds: dict[str, tuple[int, float]] = field(default_factory=dict)
    """By tracker: its steps, and the seconds they took."""

    def scores(self) -> list[Scores]:
        return [
            Scores(
                name,
                "ope",
                [
                    SequenceScore.of_runs(target, frozenset(), [(results[target], truth)])
                    for target, truth in self.truths.items()
                ],
                *self.speeds.get(name, (0, 0)),
            )
            for name, results in self.results.items()
        ]

    def add_own_tracks(self, project: Project) -> None:
        """Each target is paired with the track that overlaps it most."""
        frames = project.clip.frames
        tracks = [Series.of_track(track, frames) for track in project.tracks.values()]
        self.results[OWN_TRACKS] = {
            target: tracks[np.argmax([overlaps(track.boxes, truth.boxes).sum() for track in tracks])]
            for target, truth in self.truths.items()
        }

    def add_trackers(
        self,
        clip: ClipFacts,
        contenders: Sequence[Contender],
        device: str,
        progress: Progress,
        downloading: Progress,
    ) -> None:
        from tracker_core.evaluation.experiment import Experiment  # Slow to load.
        from tracker_core.evaluation.running import Outcome

        def keep(name: str, outcome: Outcome) -> None:
            self.results.setdefault(name, {})[outcome.reference.name] = outcome.results[0][1]

        references = [
            Reference(target, Frames(clip.path, facts=clip), truth) for target, truth in self.truths.items()
        ]
        findings = Experiment(contenders, device=device).run(
            [Video(clip.path.name, "", references.copy)], progress, downloading, keep
        )
        self.speeds |= {scores.name: (scores.steps, scores.seconds) for scores in findings.scores}
        self.truths = {target: self.truths[target] for target in self.results[contenders[0].name]}

    def promote(self, name: str) -> None:
        """Make one tracker's boxes the truth for the others."""
        self.truths = {target: as_truth(result) for target, result in self.results.pop(name).items()}


def loaded_truths(paths: Sequence[Path], origin: int, frames: int) -> dict[str, Series]:
    truths = {}
    for path in paths:
        for truth in Scorer(truth_origin=origin).read_truths(path):
            if truth.track is None:
                check_lines(path, len(truth.series), frames)
            elif len(truth.series) > frames:
                raise WakelineError(
                    f"{path}: has boxes on frame {len(truth.series) - 1}, which the clip has not"
                )
            name = path.stem if truth.track is None else f"{path.stem} {truth.track}"
            truths[name] = truth.series.part(0, frames)
    return _followable(truths, "The ground truth has no target with two or more visible boxes.")


def project_truths(project: Project) -> dict[str, Series]:
    return _followable(
        _tracks_as_truths(project),
        "No track has two or more boxes yet. Track a target first, or load ground truth.",
    )


def first_boxes(project: Project) -> dict[str, Series]:
    """Each track's first box and no other, from which a tracker runs to the clip's end."""
    starts = {}
    for name, truth in _tracks_as_truths(project).items():
        later = np.arange(len(truth)) != truth.visible.argmax()
        starts[name] = replace(truth, boxes=np.where(later[:, None], np.nan, truth.boxes))
    if not starts:
        raise WakelineError("There is no box to start from. Drag one round a target first.")
    return starts


def _tracks_as_truths(project: Project) -> dict[str, Series]:
    references = project_video("", project).read()
    return {track.name: each.truth for track, each in zip(project.tracks.values(), references, strict=True)}


def _followable(truths: dict[str, Series], otherwise: str) -> dict[str, Series]:
    if not (kept := {name: truth for name, truth in truths.items() if truth.visible.sum() > 1}):
        raise WakelineError(otherwise)
    return kept
