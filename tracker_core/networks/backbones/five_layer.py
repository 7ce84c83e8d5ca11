"""SiamFC's five unpadded layers, under the names that its checkpoints use. It takes RGB from 0 to 255."""

from torch import Tensor, nn


class FiveLayerBackbone(nn.Module):
    def __init__(self, *, wide: bool) -> None:
        super().__init__()
        a, b, c, d, e = (192, 512, 768, 768, 512) if wide else (96, 256, 384, 384, 256)
        groups = 1 if wide else 2
        self.widths = (b, e)
        self.conv1 = _stage(nn.Conv2d(3, a, 11, stride=2), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2))
        self.conv2 = _stage(nn.Conv2d(a, b, 5, groups=groups), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2))
        self.conv3 = _stage(nn.Conv2d(b, c, 3), nn.ReLU(inplace=True))
        self.conv4 = _stage(nn.Conv2d(c, d, 3, groups=groups), nn.ReLU(inplace=True))
        last = nn.Conv2d(d, e, 3, groups=groups)
        self.conv5 = _stage(last) if wide else nn.Sequential(last)

    def forward(self, crops: Tensor) -> list[Tensor]:
        """Layer 2 after its pool, and layer 5, which is six cells smaller."""
        shallow = self.conv2(self.conv1(crops[..., :3].flip(-1).permute(0, 3, 1, 2).float()))
        return [shallow, self.conv5(self.conv4(self.conv3(shallow)))]


def _stage(convolution: nn.Conv2d, *rest: nn.Module) -> nn.Sequential:
    return nn.Sequential(convolution, nn.BatchNorm2d(convolution.out_channels, 1e-6, 0.05), *rest)
