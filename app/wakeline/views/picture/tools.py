"""What a click or a drag on the canvas can be for."""

from enum import Enum, auto


class Tool(Enum):
    SELECT = auto()
    CLICK = auto()
    """A click on a target boxes it. It stays chosen."""
    REDRAW = auto()
    """The next click or drag gives the selected track its box."""
    AREA = auto()
    RULER = auto()
    LINE = auto()
    ZONE = auto()
    CONTROL_POINT = auto()

    @property
    def sketches(self) -> bool:
        """Whether it draws something other than a track's box."""
        return self not in (Tool.SELECT, Tool.CLICK, Tool.REDRAW)


HINTS = {
    Tool.CLICK: "Click the middle of each target to box it. Esc ends",
    Tool.REDRAW: "Click the selected target, or drag a box round it. Esc cancels",
    Tool.AREA: "Drag round the area to work in. Esc cancels",
    Tool.RULER: "Drag from one place to another. Esc ends",
    Tool.LINE: "Drag the line at which crossings are to be counted. Esc cancels",
    Tool.ZONE: "Drag round the zone. Esc cancels",
    Tool.CONTROL_POINT: "Click a place on the ground whose latitude and longitude you know. Esc cancels",
}
