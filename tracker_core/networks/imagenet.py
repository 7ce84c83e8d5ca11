"""The ImageNet ResNet-50 from Hugging Face, fitted to our stride-8 backbone."""

import hashlib
import io
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load
from torch import Tensor
from torch.nn import functional

from tracker_core.errors import CancelledError, WakelineError
from tracker_core.networks.backbones.resnet import ResNet50
from tracker_core.progress import Progress

REPOSITORY = "timm/resnet50.a1_in1k"
_FILE = "model.safetensors"
_SHA256 = "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb"
_RGB_MEAN, _RGB_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def imagenet_tensors(backbone: ResNet50, progress: Progress | None = None) -> dict[str, Tensor]:
    """A state for `backbone`. The file is downloaded once, and then read from Hugging Face's cache."""
    path = _fetch(progress)
    contents = path.read_bytes()
    if hashlib.sha256(contents).hexdigest() != _SHA256:
        raise WakelineError(
            f"{path.resolve()}: is not the ResNet-50 that Wakeline's heads were trained on; "
            "delete it, and it will be fetched again"
        )
    return fitted(load(contents), backbone)


def fitted(tensors: dict[str, Tensor], backbone: ResNet50) -> dict[str, Tensor]:
    """The same function of BGR bytes as the ImageNet network is of normalised RGB."""
    state = {}
    for key, own in backbone.state_dict().items():
        rim = (own.shape[-1] - tensors[key].shape[-1]) // 2 if own.ndim == 4 else 0
        state[key] = functional.pad(tensors[key], [rim] * 4) if rim else tensors[key]
    mean, deviation = (255 * torch.tensor(values)[:, None, None] for values in (_RGB_MEAN, _RGB_DEVIATION))
    stem = state["conv1.weight"] / deviation
    # Exact, since the stem has no padding.
    state["bn1.running_mean"] = state["bn1.running_mean"] + (stem * mean).sum(dim=(1, 2, 3))
    state["conv1.weight"] = stem.flip(1)
    return state


def _fetch(progress: Progress | None) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from tqdm import tqdm

    if isinstance(cached := try_to_load_from_cache(REPOSITORY, _FILE), str):
        return Path(cached)

    class Reporter(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            if progress:
                progress(int(self.n), int(self.total or 0))

    try:
        # The model is public, so the person's token stays at home.
        return Path(hf_hub_download(REPOSITORY, _FILE, token=False, tqdm_class=Reporter))
    except CancelledError:
        raise
    except Exception as error:  # The hub's client passes on the errors of several transports.
        raise WakelineError(
            f"the paper profile of siammas needs {REPOSITORY} (102 MB) from huggingface.co once, and it "
            f"could not be fetched ({type(error).__name__}): connect to the internet and try again, or "
            "use the compact profile, which needs no download"
        ) from error
