"""Fine-tuning a tracker on the open project. It runs on a worker thread."""

import hashlib
import re
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QStandardPaths

from tracker_core.annotations.project import Project
from tracker_core.datasets.projects import project_video
from tracker_core.evaluation.scores import Scores
from tracker_core.files import make_folder
from tracker_core.tracking.settings import Settings
from tracker_core.training.history import History
from wakeline.workspace.devices import chosen_device
from wakeline.workspace.task import FETCHING, Task


class Tuned(NamedTuple):
    settings: Settings
    trial: list[Scores]
    """Before, then after."""


def weights_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppDataLocation)) / "weights"


def fine_tune(project: Project, settings: Settings, effort: float, task: Task) -> Tuned:
    """`effort` scales the recipe's steps. The task's `detail` is the run's history."""
    from tracker_core.networks.device import choose_device
    from tracker_core.networks.weights import read_weights
    from tracker_core.tracking.loading import weights_file
    from tracker_core.training import loop, recipes
    from tracker_core.training.card import write_card
    from tracker_core.training.data import Data
    from tracker_core.training.job import Job
    from tracker_core.training.trial import before_and_after

    name, start = project.clip.path.stem, read_weights(weights_file(settings))
    recipe = recipes.fine_tuning(start.tracker, start.profile)
    # Rendered scenes keep it from forgetting all that the clip does not show.
    data = Data().add_videos(name, [project_video(name, project)]).add_rendered()
    job = Job(recipe, choose_device(chosen_device()), data, start, chosen_steps=round(effort * recipe.steps))
    # Named after the job, so that the same one takes up its checkpoint and another replaces nothing.
    word, digest = re.sub(r"\W+", "-", name)[:30], hashlib.sha256(str(job).encode()).hexdigest()[:6]
    out = weights_folder() / f"{word}-{digest}.safetensors"
    make_folder(out.parent)

    def watch(history: History) -> None:
        task.detail, done = history, len(history.losses)
        task.stage("Learning" if done else "Cutting samples")(done, job.steps if done else 0)

    report = loop.train(job, out, watch, task.stage(FETCHING))
    assert report
    trial = before_and_after(job, out, task.stage("Tracking the held-out tracks"))
    write_card(out, "", job, report, trial)
    return Tuned(Settings(start.tracker, weights=out), trial)
