"""What the search asks of a network. Nothing here ever changes, so a question can be asked again later."""

from typing import NamedTuple

from tracker_core.geometry import Box, Floats, Frame, Image, Point
from tracker_core.networks.crops import Crop
from tracker_core.scene.background import Background


class View(NamedTuple):
    """One frame as one target sees it."""

    frame: Frame
    offset: Point = (0.0, 0.0)
    background: Background = Background()

    def crop(self, centre: Point, side: float, size: int) -> Crop:
        return self.background.crop_with(self.frame, self.offset, centre, side, size)


class Template(NamedTuple):
    kernels: Floats
    """One for each template scale, the unscaled one first."""
    crops: tuple[Image, Image]
    gates: Floats | None = None
    turn: float = 0.0
    """Radians by which the crops have been turned, clockwise."""

    def refreshed(self, recent: "Template") -> "Template":
        """Half this first look, which anchors the identity, and half a recent one, which follows turns."""
        gates = None if self.gates is None or recent.gates is None else (self.gates + recent.gates) / 2
        return Template((self.kernels + recent.kernels) / 2, (self.crops[0], recent.crops[0]), gates)


class Query(NamedTuple):
    view: View
    template: Template
    near: Box
    sweep: bool
    """Whether to try every scale, or only the present one."""
