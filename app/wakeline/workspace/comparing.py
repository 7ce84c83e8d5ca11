"""What the person asked to have compared, and doing it on a worker thread."""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from tracker_core.annotations.project import Project
from tracker_core.errors import WakelineError
from tracker_core.evaluation.comparison import Comparison, first_boxes, loaded_truths, project_truths
from tracker_core.tracking.settings import Contender
from wakeline.workspace.devices import chosen_device
from wakeline.workspace.task import FETCHING, Task


class Against(Enum):
    PROJECT = auto()
    FILES = auto()
    FIRST_TRACKER = auto()


@dataclass(frozen=True)
class Request:
    against: Against
    contenders: list[Contender]
    files: list[Path]
    origin: int


def compare(project: Project, request: Request, task: Task) -> Comparison:
    """Against ground truth, the project's own tracks are scored too."""
    contenders = request.contenders
    if request.against is Against.FILES:
        if not request.files:
            raise WakelineError("Load the ground truth first.")
        comparison = Comparison(loaded_truths(request.files, request.origin, project.clip.frames))
    elif request.against is Against.PROJECT:
        comparison = Comparison(project_truths(project))
    elif len(contenders) < 2:
        raise WakelineError("Tick two trackers or more, to compare them with each other.")
    else:
        comparison = Comparison(first_boxes(project))
    if contenders:
        stages = task.stage("Tracking"), task.stage(FETCHING)
        comparison.add_trackers(project.clip, contenders, chosen_device(), *stages)
    if request.against is Against.FIRST_TRACKER:
        comparison.promote(contenders[0].name)
    if request.against is Against.FILES and project.tracks:
        comparison.add_own_tracks(project)
    if not comparison.results:
        raise WakelineError("Tick a tracker to compare.")
    return comparison
