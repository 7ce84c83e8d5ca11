"""One run of training: a recipe, with the data, the starting point and the machine."""

from dataclasses import dataclass, field

import torch

from tracker_core.errors import WakelineError
from tracker_core.files import digest_of
from tracker_core.networks.siamese import SiameseNetwork
from tracker_core.networks.weights import NETWORKS, Weights, load_imagenet
from tracker_core.progress import Progress
from tracker_core.training.data import Data
from tracker_core.training.ranks import Ranks
from tracker_core.training.recipes import Recipe


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    device: torch.device
    data: Data
    start: Weights | None = None
    seed: int = 0
    chosen_steps: int | None = None
    ranks: Ranks = field(default_factory=Ranks)
    mixed: bool | None = None
    """Whether to use mixed precision. By default only CUDA does, since on most CPUs it is slower."""

    def __post_init__(self) -> None:
        if self.recipe.batch < 2 * self.ranks.count:
            raise WakelineError(
                f"a batch of {self.recipe.batch} is too small to share among {self.ranks.count} processes"
            )

    @property
    def precision(self) -> torch.dtype:
        on_cuda = self.device.type == "cuda"
        if not (on_cuda if self.mixed is None else self.mixed):
            return torch.float32
        is_old = on_cuda and not torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.float16 if is_old else torch.bfloat16

    @property
    def steps(self) -> int:
        recipe = self.recipe
        if self.chosen_steps is not None:
            return self.chosen_steps
        if recipe.pairs_a_video and self.data.videos:
            return recipe.pairs_a_video * self.data.videos // recipe.batch
        return recipe.steps

    @property
    def on_imagenet(self) -> bool:
        """Whether the backbone ends as ImageNet left it."""
        return self.recipe.caches_features and (self.start is None or self.start.on_imagenet)

    def first_network(self, progress: Progress | None = None) -> SiameseNetwork:
        """Weights of another profile give only their backbone, as SiamFC's do to SiamMCA."""
        recipe, start = self.recipe, self.start
        if start and (start.tracker, start.profile) == (recipe.tracker, recipe.profile):
            return start.network(progress)
        network = NETWORKS[recipe.tracker](recipe.profile)
        if start is None:
            load_imagenet(network, progress)
        elif (start.profile.backbone, start.profile.wide) == (recipe.profile.backbone, recipe.profile.wide):
            network.backbone.load_state_dict(start.network(progress).backbone.state_dict())
        else:
            raise WakelineError(
                f"{start.path}: holds {start.tracker} ({start.profile.name}), whose backbone is not that of "
                f"the recipe {recipe.name}"
            )
        return network

    def __str__(self) -> str:
        start = f", from {self.start.path.name} {digest_of(self.start.path)}" if self.start else ""
        data = f"{' and '.join(self.data.names)} {self.data.fingerprint}".rstrip()
        length = f"{self.steps} batches of {self.recipe.batch}"
        return f"{self.recipe.name}, {length}, seed {self.seed}{start}, on {data}"
