"""All that a killed run needs to go on."""

from dataclasses import asdict
from pathlib import Path

import torch

from tracker_core.errors import WakelineError
from tracker_core.files import replacing
from tracker_core.training.history import History
from tracker_core.training.learner import Learner


class Checkpoint:
    """`job` says in words what is being trained: only the same job may take a checkpoint up."""

    def __init__(self, out: Path, job: str) -> None:
        self.path, self._job = out.with_suffix(".checkpoint"), job

    def save(self, learner: Learner, history: History) -> None:
        state = {
            "job": self._job,
            "network": learner.network.state_dict(),
            "optimiser": learner.optimiser.state_dict(),
            "history": asdict(history),
        }
        with replacing(self.path) as scratch, scratch.open("wb") as file:
            torch.save(state, file)

    def restore(self, learner: Learner) -> History:
        """An empty history, if there is nothing to take up."""
        if not self.path.exists():
            return History()
        try:
            state = torch.load(self.path, map_location="cpu", weights_only=True)
            job = state["job"]
        except Exception as error:  # An unpickler can raise almost anything on a damaged file.
            raise WakelineError(f"{self.path}: is damaged; delete it to train from the start") from error
        if job != self._job:
            raise WakelineError(
                f"{self.path}: is an unfinished run of another job ({job}); repeat that one, "
                "choose another name for the weights, or delete it"
            )
        learner.network.load_state_dict(state["network"])
        learner.optimiser.load_state_dict(state["optimiser"])
        return History(**state["history"])
