"""Weights files. Ours are safetensors, with the network's name, profile and threshold in their header."""

from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from tracker_core.errors import WakelineError
from tracker_core.files import replacing
from tracker_core.networks import imagenet, official
from tracker_core.networks.backbones.resnet import ResNet50
from tracker_core.networks.profiles import PROFILES, Profile
from tracker_core.networks.siamese import SiameseNetwork
from tracker_core.networks.siammas import SiamMas
from tracker_core.networks.siammca import SiamMca
from tracker_core.progress import Progress

NETWORKS: dict[str, type[SiameseNetwork]] = {SiamMas.name: SiamMas, SiamMca.name: SiamMca}
_KEYS_NAMED = 4


@dataclass(frozen=True)
class Weights:
    path: Path
    tracker: str
    profile: Profile
    threshold: float
    """The confidence from which these weights count a target as seen."""
    tensors: dict[str, Tensor]
    on_imagenet: bool
    """Whether the file leaves out the backbone, because that is the ImageNet one unchanged."""

    def network(self, progress: Progress | None = None) -> SiameseNetwork:
        """`progress` follows the backbone's download, if one is needed."""
        network, tensors = NETWORKS[self.tracker](self.profile), self.tensors
        wanted = network.state_dict()
        self._check_fit(_without_backbone(wanted) if self.on_imagenet else wanted)
        network.load_state_dict(tensors, strict=False)
        if self.on_imagenet:
            load_imagenet(network, progress)
        return network

    def _check_fit(self, wanted: dict[str, Tensor]) -> None:
        tensors = self.tensors
        shared = [key for key in wanted if key in tensors]
        faults = {
            "missing": [key for key in wanted if key not in tensors and "num_batches_tracked" not in key],
            "unexpected": [key for key in tensors if key not in wanted],
            "of another shape": [key for key in shared if tensors[key].shape != wanted[key].shape],
            "not finite": [key for key in shared if not tensors[key].isfinite().all()],
        }
        if named := [f"{len(keys)} {fault}: {_some(keys)}" for fault, keys in faults.items() if keys]:
            raise WakelineError(
                f"{self.path}: does not fit {self.tracker} ({self.profile.name}). Keys: {'; '.join(named)}"
            )


def read_weights(path: Path) -> Weights:
    """One of our files, or a checkpoint of SiamBAN or SiamFC."""
    if not path.is_file():
        raise WakelineError(f"{path}: no such weights file")
    try:
        with safe_open(path, "pt") as file:
            header = file.metadata() or {}
            tensors = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
    except (SafetensorError, OSError):
        header, tensors = {}, official.read_pickled(path)
    if "tracker" not in header:
        tracker, name, tensors = official.recognise(path, tensors)
        return Weights(path, tracker, PROFILES[tracker][name], official.THRESHOLD, tensors, on_imagenet=False)
    try:
        profile = PROFILES[header["tracker"]][header["profile"]]
        if not 0 < (threshold := float(header["threshold"])) < 1:
            raise ValueError("its threshold is not between 0 and 1")
    except (KeyError, ValueError) as error:
        raise WakelineError(f"{path}: has a header that this version cannot use: {error}") from error
    on_imagenet = header.get("backbone") == imagenet.REPOSITORY
    return Weights(path, header["tracker"], profile, threshold, tensors, on_imagenet)


def save_weights(network: SiameseNetwork, threshold: float, path: Path, *, on_imagenet: bool = False) -> None:
    header = {"tracker": network.name, "profile": network.profile.name, "threshold": f"{threshold:.3f}"}
    tensors = network.state_dict()
    if on_imagenet:
        header["backbone"], tensors = imagenet.REPOSITORY, _without_backbone(tensors)
    # Kernels are nearly all of a large file. The norms stay exact: a variance can overflow half precision.
    halve = not network.profile.is_compact
    tensors = {key: value.half() if halve and value.ndim == 4 else value for key, value in tensors.items()}
    with replacing(path) as scratch:
        scratch.write_bytes(save({key: value.cpu().contiguous() for key, value in tensors.items()}, header))


def load_imagenet(network: SiameseNetwork, progress: Progress | None = None) -> None:
    if isinstance(network.backbone, ResNet50):
        network.backbone.load_state_dict(imagenet.imagenet_tensors(network.backbone, progress))


def _without_backbone(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {key: value for key, value in tensors.items() if not key.startswith("backbone.")}


def _some(keys: list[str]) -> str:
    return ", ".join(keys[:_KEYS_NAMED]) + (", …" if len(keys) > _KEYS_NAMED else "")
