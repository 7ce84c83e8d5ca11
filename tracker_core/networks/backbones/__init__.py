"""Each backbone takes (n, size, size, 6) bytes, the BGR frame and then its background, and gives a list of
feature levels. Only the compact one looks at the background."""

from tracker_core.networks.backbones.compact import CompactBackbone
from tracker_core.networks.backbones.five_layer import FiveLayerBackbone
from tracker_core.networks.backbones.resnet import ResNet50
from tracker_core.networks.profiles import Profile

Backbone = CompactBackbone | FiveLayerBackbone | ResNet50


def build_backbone(profile: Profile) -> Backbone:
    match profile.backbone:
        case "compact":
            return CompactBackbone(profile.stride)
        case "resnet50":
            return ResNet50(shortcut_kernel=3 if profile.wide else 1)
        case "five_layer":
            return FiveLayerBackbone(wide=profile.wide)
