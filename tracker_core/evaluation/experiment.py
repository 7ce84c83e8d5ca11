"""Trackers, by protocols, on videos."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

from tracker_core.datasets.reference import Reference, Video
from tracker_core.errors import WakelineError
from tracker_core.evaluation.finished import Finished
from tracker_core.evaluation.result_files import write_results
from tracker_core.evaluation.running import Outcome, planned_steps, run_protocol
from tracker_core.evaluation.scores import Scores, SequenceScore
from tracker_core.media.content import content_key
from tracker_core.progress import Progress, unwatched
from tracker_core.spreading import SERIAL, Workers, spread
from tracker_core.tracking.loading import check_weights, load_matcher
from tracker_core.tracking.settings import Contender, Settings

_WORTH_SPREADING = 10_000
"""Steps. Fewer take less time than workers do to start."""


@dataclass
class Findings:
    scores: list[Scores]
    left_out: list[str] = field(default_factory=list)
    """Why, for each video that could not be used. No tracker is scored on it."""
    reused: int = 0
    """Runs that an earlier experiment had finished."""


class _Run(NamedTuple):
    """One tracker, under one protocol, on one video."""

    video: int
    trial: int
    references: list[Reference]
    settings: Settings
    protocol: str
    steps: int
    finished: Finished | None
    """Where it is kept, if results are."""


@dataclass(frozen=True)
class Experiment:
    contenders: Sequence[Contender]
    protocols: Sequence[str] = ("ope",)
    rules: str = "default"
    device: str = "auto"
    eao_lengths: tuple[int, int] | None = None
    results_folder: Path | None = None
    """Where each run's result files go as soon as it is done, and where finished runs are looked for."""
    workers: Workers = SERIAL
    look_ahead: bool = False
    """Published trackers are online, so ours are too unless this is set."""

    def run(
        self,
        videos: Sequence[Video],
        progress: Progress = unwatched,
        downloading: Progress | None = None,
        keep: Callable[[str, Outcome], None] = lambda name, outcome: None,
    ) -> Findings:
        """`progress` counts steps, and may raise `CancelledError`. `keep` is handed each outcome."""
        for _, settings in self.contenders:
            check_weights(settings, "cpu" if self.workers.scheduler else self.device, downloading)
        trials = [(name, protocol) for protocol in self.protocols for name, _ in self.contenders]
        findings = Findings([Scores(*trial, eao_lengths=self.eao_lengths) for trial in trials])
        failures: dict[int, str] = {}
        tallies: dict[tuple[int, int], list[tuple[int, float, SequenceScore | None]]] = {}

        def record(run: _Run, outcomes: list[Outcome]) -> None:
            name = trials[run.trial][0]
            tallies[run.video, run.trial] = [
                (each.steps, each.seconds, each.score(self.rules)) for each in outcomes
            ]
            for outcome in outcomes:
                keep(name, outcome)
                if self.results_folder:
                    write_results(self.results_folder / name, outcome, run.protocol, videos[run.video].layout)

        runs = []
        for run in self._planned(videos, failures):
            if run.finished and (outcomes := run.finished.read()):
                record(run, outcomes)
                findings.reused += 1
            else:
                runs.append(run)
        self._carry_out(runs, record, failures, progress)
        findings.left_out = [failures[video] for video in sorted(failures)]
        for video, trial in sorted(key for key in tallies if key[0] not in failures):
            scores = findings.scores[trial]
            for steps, seconds, score in tallies[video, trial]:
                scores.steps, scores.seconds = scores.steps + steps, scores.seconds + seconds
                scores.sequences += [score] if score else []
        if not any(scores.steps for scores in findings.scores):
            raise WakelineError(
                next(iter(findings.left_out), "there is no visible box to start a tracker from")
            )
        return findings

    def _carry_out(
        self,
        runs: list[_Run],
        record: Callable[[_Run, list[Outcome]], None],
        failures: dict[int, str],
        progress: Progress,
    ) -> None:
        done, total = 0, sum(run.steps for run in runs)
        workers = SERIAL if self.workers == Workers() and total < _WORTH_SPREADING else self.workers
        if workers.are_elsewhere(len(runs), self.device):
            runs = sorted(runs, key=lambda run: -run.steps)

        def watch(shares: dict[int, float]) -> None:
            progress(
                done + round(sum(share * runs[position].steps for position, share in shares.items())), total
            )

        with closing(spread(_perform, runs, workers, self.device, watch)) as results:
            for position, outcomes in results:
                run = runs[position]
                done += run.steps
                if isinstance(outcomes, WakelineError):
                    failures[run.video] = str(outcomes)
                    continue
                record(run, outcomes)
                if run.finished:
                    run.finished.write(outcomes)

    def _planned(self, videos: Sequence[Video], failures: dict[int, str]) -> list[_Run]:
        runs = []
        folder = self.results_folder
        for number, video in enumerate(videos):
            try:
                if not (references := video.read()):
                    continue
                with references[0].frames.open() as clip:
                    steps = {
                        each: planned_steps(references, each, clip.width, clip.height)
                        for each in self.protocols
                    }
                frames = references[0].frames
                content = content_key(frames.path, frames.files) if folder else ""
            except WakelineError as error:
                failures[number] = str(error)
                continue
            for trial, (protocol, (_, given)) in enumerate(product(self.protocols, self.contenders)):
                settings = replace(given, online=not self.look_ahead)
                kept = Finished(folder, references, settings, protocol, content) if folder else None
                runs.append(
                    _Run(number, trial, references, settings.anchored(), protocol, steps[protocol], kept)
                )
        return runs


def _perform(run: _Run, device: str, progress: Progress) -> list[Outcome]:
    done = 0

    def tick(steps: int) -> None:
        nonlocal done
        progress(done := done + steps, run.steps)

    with run.references[0].frames.open() as clip:
        outcomes = run_protocol(load_matcher(run.settings, device), clip, run.references, run.protocol, tick)
        if clip.damaged:  # Its scores could not be compared with anyone else's.
            raise clip.damaged[min(clip.damaged)]
    return outcomes
