"""ResNet-50 at stride 8, under the names that SiamBAN's checkpoints use. It takes BGR from 0 to 255."""

from torch import Tensor, nn
from torch.nn import functional


class ResNet50(nn.Module):
    """The last two stages dilate where the ImageNet network strides, so its weights keep their meaning."""

    widths = (512, 1024, 2048)

    def __init__(self, shortcut_kernel: int) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(3, 64, 7, stride=2, bias=False)
        self.bn1 = nn.BatchNorm2d(64)
        self.layer1 = _stage(_Bottleneck(64, 64, shortcut_kernel=1), blocks=3, dilation=1)
        self.layer2 = _stage(_Bottleneck(256, 128, shortcut_kernel, stride=2), blocks=4, dilation=1)
        self.layer3 = _stage(_Bottleneck(512, 256, shortcut_kernel), blocks=6, dilation=2)
        self.layer4 = _stage(_Bottleneck(1024, 512, shortcut_kernel, dilation=2), blocks=3, dilation=4)

    def forward(self, crops: Tensor) -> list[Tensor]:
        """What the paper calls blocks 3, 4 and 5."""
        features = self.bn1(self.conv1(crops[..., :3].permute(0, 3, 1, 2).float())).relu_()
        levels = [self.layer2(self.layer1(functional.max_pool2d(features, 3, stride=2, padding=1)))]
        for stage in (self.layer3, self.layer4):
            levels.append(stage(levels[-1]))
        return levels


class _Bottleneck(nn.Module):
    def __init__(
        self, inputs: int, width: int, shortcut_kernel: int | None = None, stride: int = 1, dilation: int = 1
    ) -> None:
        super().__init__()
        self.width = width
        padding = dilation if stride == 1 else 0
        self.conv1 = nn.Conv2d(inputs, width, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(width)
        self.conv2 = nn.Conv2d(width, width, 3, stride, padding, dilation, bias=False)
        self.bn2 = nn.BatchNorm2d(width)
        self.conv3 = nn.Conv2d(width, 4 * width, 1, bias=False)
        self.bn3 = nn.BatchNorm2d(4 * width)
        self.downsample: nn.Module = nn.Identity()
        # A 1×1 shortcut must skip the rim that the unpadded 3×3 beside it loses.
        self._skips_rim = shortcut_kernel == 1 and padding == 0
        if shortcut_kernel:
            spread = (padding, dilation) if shortcut_kernel == 3 else (0, 1)
            shortcut = nn.Conv2d(inputs, 4 * width, shortcut_kernel, stride, *spread, bias=False)
            self.downsample = nn.Sequential(shortcut, nn.BatchNorm2d(4 * width))

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.bn2(self.conv2(self.bn1(self.conv1(features)).relu_())).relu_()
        shortcut = self.downsample(features[..., 1:-1, 1:-1] if self._skips_rim else features)
        return self.bn3(self.conv3(hidden)).add_(shortcut).relu_()


def _stage(first: _Bottleneck, blocks: int, dilation: int) -> nn.Sequential:
    rest = (_Bottleneck(4 * first.width, first.width, dilation=dilation) for _ in range(blocks - 1))
    return nn.Sequential(first, *rest)
