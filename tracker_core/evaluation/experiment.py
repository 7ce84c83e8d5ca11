"""Trackers, by protocols, on videos."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tracker_core.datasets.reference import Reference, Video
from tracker_core.errors import WakelineError
from tracker_core.evaluation.result_files import write_results
from tracker_core.evaluation.running import Outcome, planned_steps, run_protocol
from tracker_core.evaluation.scores import Scores
from tracker_core.progress import Progress
from tracker_core.tracking.loading import load_matcher
from tracker_core.tracking.settings import Contender


@dataclass
class Findings:
    scores: list[Scores]
    left_out: list[str] = field(default_factory=list)
    """Why, for each video that could not be used. No tracker is scored on it."""


@dataclass(frozen=True)
class Experiment:
    contenders: Sequence[Contender]
    protocols: Sequence[str] = ("ope",)
    rules: str = "default"
    device: str = "auto"
    eao_lengths: tuple[int, int] | None = None
    results_folder: Path | None = None
    """Where each video's result files go, as soon as it is done."""

    def run(
        self,
        videos: Sequence[Video],
        progress: Progress = lambda done, total: None,
        downloading: Progress | None = None,
        keep: Callable[[str, Outcome], None] = lambda name, outcome: None,
    ) -> Findings:
        """`progress` counts steps, and may raise `CancelledError`. `keep` is handed each outcome."""
        matchers = {
            name: load_matcher(settings, self.device, downloading) for name, settings in self.contenders
        }
        trials = [(name, protocol) for protocol in self.protocols for name in matchers]
        findings = Findings([Scores(*trial, eao_lengths=self.eao_lengths) for trial in trials])
        work = self._planned(videos, findings)
        done, total = 0, len(matchers) * sum(steps for *_, steps in work)

        def tick(steps: int) -> None:
            nonlocal done
            progress(done := done + steps, total)

        for video, references, _ in work:
            try:
                with references[0].frames.open() as clip:
                    outcomes = [
                        run_protocol(matchers[name], clip, references, each, tick) for name, each in trials
                    ]
                    if clip.damaged:  # Its scores could not be compared with anyone else's.
                        raise clip.damaged[min(clip.damaged)]
            except WakelineError as error:
                findings.left_out.append(str(error))
                continue
            for scores, own in zip(findings.scores, outcomes, strict=True):
                for outcome in own:
                    self._record(scores, outcome, video.layout)
                    keep(scores.name, outcome)
        if not any(scores.steps for scores in findings.scores):
            raise WakelineError(
                next(iter(findings.left_out), "there is no visible box to start a tracker from")
            )
        return findings

    def _planned(
        self, videos: Sequence[Video], findings: Findings
    ) -> list[tuple[Video, list[Reference], int]]:
        work = []
        for video in videos:
            try:
                if references := video.read():
                    with references[0].frames.open() as clip:
                        steps = sum(
                            planned_steps(references, each, clip.width, clip.height)
                            for each in self.protocols
                        )
                    work.append((video, references, steps))
            except WakelineError as error:
                findings.left_out.append(str(error))
        return work

    def _record(self, scores: Scores, outcome: Outcome, layout: str) -> None:
        scores.steps += outcome.steps
        scores.seconds += outcome.seconds
        if score := outcome.score(self.rules):
            scores.sequences.append(score)
        if self.results_folder:
            write_results(self.results_folder / scores.name, outcome, scores.protocol, layout)
