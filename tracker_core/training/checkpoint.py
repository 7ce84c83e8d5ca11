"""All that a killed run needs to go on."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from tracker_core.errors import WakelineError
from tracker_core.files import replacing
from tracker_core.training.history import History
from tracker_core.training.learner import Learner
from tracker_core.training.ranks import Ranks


class Checkpoint:
    """`job` says in words what is being trained: only the same job may take a checkpoint up."""

    def __init__(self, out: Path, job: str, ranks: Ranks) -> None:
        self.path, self._job, self._ranks = out.with_suffix(".checkpoint"), job, ranks

    def save(self, learner: Learner, history: History) -> None:
        if not self._ranks.leads:
            return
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
        state = self._ranks.leaders(self._read() if self._ranks.leads and self.path.exists() else None)
        if state is None:
            return History()
        learner.network.load_state_dict(state["network"])
        learner.optimiser.load_state_dict(state["optimiser"])
        return History(**state["history"])

    def _read(self) -> dict[str, Any]:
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
        return state
