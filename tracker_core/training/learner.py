"""A network as training sees it: what of it learns when, and its answer to a batch."""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tracker_core.networks.backbones.resnet import ResNet50
from tracker_core.networks.heads import TEMPLATE_CELLS
from tracker_core.networks.layers import centre_crop
from tracker_core.networks.siamese import SiameseNetwork
from tracker_core.training.losses import Output
from tracker_core.training.recipes import Recipe
from tracker_core.training.samples import Batch, Sample

_PRETRAINED_RATE = 0.1
_DROPPED_CHANNELS = 0.2


class Learner:
    def __init__(
        self,
        network: SiameseNetwork,
        recipe: Recipe,
        device: torch.device,
        precision: torch.dtype = torch.float32,
    ) -> None:
        self.network, self._recipe, self._device = network, recipe, device
        self._mixed = (
            partial(torch.autocast, device.type, precision) if precision != torch.float32 else nullcontext
        )
        self.scaler = torch.GradScaler(device.type, enabled=precision == torch.float16)
        network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        backbone = network.backbone
        self._pretrained: list[nn.Module] = [backbone] if isinstance(backbone, ResNet50) else []
        self._thawing = (
            [backbone.layer2, backbone.layer3, backbone.layer4] if isinstance(backbone, ResNet50) else []
        )
        slow = {parameter for module in self._pretrained for parameter in module.parameters()}
        groups = [
            {"params": [p for p in network.parameters() if (p in slow) == is_slow], "share": share}
            for is_slow, share in ((False, 1.0), (True, _PRETRAINED_RATE))
        ]
        self.optimiser = recipe.optimiser(groups)

    def set_progress(self, progress: float) -> None:
        """For a share of the run done, set the rate, and which layers and norms learn."""
        recipe = self._recipe
        for group in self.optimiser.param_groups:
            group["lr"] = recipe.rate(progress) * group["share"]
        self.network.train()
        for module in self._pretrained:
            module.eval().requires_grad_(False)
        for module in self._thawing if recipe.thaw_at is not None and progress >= recipe.thaw_at else []:
            module.train().requires_grad_(True)
        # Templates and search crops differ in their statistics but are tracked with one set: end on that set.
        if progress >= recipe.norms_until:
            for module in self.network.modules():
                if isinstance(module, nn.BatchNorm2d):
                    module.eval()

    def prepared(self, samples: Iterator[Sample]) -> Iterator[Sample]:
        """Under a backbone that never learns, a sample holds its features, so that they are made once."""
        if not self._recipe.caches_features:
            yield from samples
            return
        crops, templates = None, np.empty(0)
        for sample in samples:
            if sample.templates is not crops:
                crops = sample.templates
                templates = centre_crop(self._features(crops), TEMPLATE_CELLS).contiguous().numpy()
            yield Sample(templates, self._features(sample.search[None])[0].numpy(), sample.label)

    def answer(self, batch: Batch) -> Output:
        """Always in float32, for the loss."""
        network = self.network
        with self._mixed():
            kernels = network.kernels(self._embed(batch.templates.flatten(0, 1)))
            kernels = kernels.unflatten(0, batch.templates.shape[:2]).mean(dim=1)
            output = network(network.searchable(self._embed(batch.search)), kernels)
        if isinstance(output, tuple):
            return output[0].float(), output[1].float()
        return output[:, -1:] if network.profile.plain else output

    def step(self) -> None:
        self.scaler.unscale_(self.optimiser)
        nn.utils.clip_grad_norm_(self.network.parameters(), self._recipe.greatest_norm)
        self.scaler.step(self.optimiser)
        self.scaler.update()

    def _embed(self, inputs: Tensor) -> Tensor:
        if not self._recipe.caches_features:
            return self.network.embed(inputs)
        # Cached features cannot be augmented, and without this the heads learn them by heart.
        features = functional.dropout2d(inputs.float(), _DROPPED_CHANNELS, self.network.training)
        return self.network.join(features.split(self.network.backbone.widths, dim=1))

    @torch.no_grad()
    def _features(self, crops: np.ndarray) -> Tensor:
        with self._mixed():
            levels = self.network.backbone.eval()(torch.from_numpy(crops).to(self._device))
        return torch.cat(levels, dim=1).half().contiguous().cpu()
