"""Tracking the held-out tracks before and after fine-tuning."""

from dataclasses import replace
from pathlib import Path

from tracker_core.datasets.reference import Video
from tracker_core.evaluation.experiment import Experiment
from tracker_core.evaluation.scores import Scores
from tracker_core.progress import Progress
from tracker_core.tracking.settings import Contender, Settings
from tracker_core.training.job import Job

_MOST_VIDEOS, _MOST_TRACKS, _MOST_FRAMES = 10, 10, 300


def before_and_after(job: Job, tuned: Path, progress: Progress) -> list[Scores]:
    """Empty if the job began with no tracker, or held out nothing that moves."""
    videos = [_shortened(video) for video in job.data.held_out_videos[:_MOST_VIDEOS]]
    videos = [video for video in videos if video.spacing == 1 and video.read()]
    if job.start is None or not videos:
        return []
    tracker = job.recipe.tracker
    contenders = [
        Contender("before", Settings(tracker, weights=job.start.path)),
        Contender("after", Settings(tracker, weights=tuned)),
    ]
    return Experiment(contenders, device=str(job.device)).run(videos, progress).scores


def _shortened(video: Video) -> Video:
    references = []
    for whole in video.read():
        first = int(whole.truth.visible.argmax())
        truth = whole.truth.part(first, min(first + _MOST_FRAMES, len(whole.truth)))
        if truth.visible.sum() > 1:
            references.append(replace(whole, truth=truth, first=whole.first + first))
    return replace(video, read=references[:_MOST_TRACKS].copy)
