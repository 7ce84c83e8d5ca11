"""Checkpoints of SiamBAN and SiamFC, as their own code saves them."""

import re
import warnings
from pathlib import Path

import torch
from torch import Tensor

from tracker_core.errors import WakelineError

THRESHOLD = 0.5
"""Such a file holds no threshold, so this is where its own two classes meet."""
_SIAMFC_2018 = {
    **{f"feature.{at}.": f"backbone.conv{layer}.0." for layer, at in enumerate((0, 4, 8, 11, 14), 1)},
    **{f"feature.{at}.": f"backbone.conv{layer}.1." for layer, at in enumerate((1, 5, 9, 12), 1)},
}
_WIDE_STEM = 192


def read_pickled(path: Path) -> dict[str, Tensor]:
    """Tensors only: whatever else the file would build is refused, never run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            contents = torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # An unpickler can raise almost anything on a damaged file.
        cause = (
            "holds code as well as tensors" if "GLOBAL" in str(error) else "is damaged or not a weights file"
        )
        raise WakelineError(
            f"{path}: {cause}; Wakeline reads safetensors and plain torch state files"
        ) from error
    if isinstance(contents, dict):
        contents = contents.get("state_dict", contents)
    if not isinstance(contents, dict):
        raise WakelineError(f"{path}: holds no named tensors")
    return {str(key): value for key, value in contents.items() if isinstance(value, Tensor)}


def recognise(path: Path, tensors: dict[str, Tensor]) -> tuple[str, str, dict[str, Tensor]]:
    """The tracker and the profile that the tensors belong to, and the tensors under today's names."""
    tensors = {_renamed(key.removeprefix("module.")): value for key, value in tensors.items()}
    if any(key.startswith(("backbone.layer", "neck.", "head.box")) for key in tensors):
        return "siammas", "siamban", tensors
    if any(re.match(r"backbone\.conv\d\.\d", key) for key in tensors):
        wide = tensors.get("backbone.conv1.0.weight", torch.empty(0)).shape[:1] == (_WIDE_STEM,)
        return "siammca", "siamfc-wide" if wide else "siamfc", tensors
    begins = f": its keys begin {', '.join(list(tensors)[:3])}" if tensors else ""
    raise WakelineError(f"{path}: is not from Wakeline, SiamBAN or SiamFC{begins}")


def _renamed(key: str) -> str:
    return re.sub(r"^feature\.\d+\.", lambda found: _SIAMFC_2018.get(found[0], found[0]), key)
