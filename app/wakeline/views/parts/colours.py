"""The colours of the dark theme and of the light one."""

from dataclasses import dataclass

from tracker_core.tracking.results import State


@dataclass(frozen=True)
class Colours:
    backdrop: str
    """Round the picture."""
    well: str
    panel: str
    raised: str
    line: str
    text: str
    muted: str
    faint: str
    accent: str
    hover: str
    amber: str
    red: str
    violet: str
    lane: str
    note: str
    note_line: str
    alarm: str
    alarm_line: str

    def of_state(self, state: State) -> str:
        return {
            State.MANUAL: self.text,
            State.TRACKED: self.accent,
            State.PREDICTED: self.amber,
            State.INTERPOLATED: self.violet,
            State.LOST: self.red,
        }[state]


# fmt: off
DARK = Colours(
    backdrop="#0a0e14", well="#0a0e14", panel="#121821", raised="#1b2430", line="#2a3645",
    text="#e4ebf3", muted="#93a1b3", faint="#66768a",
    accent="#35d0ba", hover="#6be3d2", amber="#ffb547", red="#ff6b6b", violet="#b79cff", lane="#259487",
    note="#14302f", note_line="#1f5c56", alarm="#3d1d24", alarm_line="#8a3640",
)
LIGHT = Colours(
    backdrop="#d5dae1", well="#ffffff", panel="#f2f4f7", raised="#e6eaf0", line="#cfd6df",
    text="#16202c", muted="#526072", faint="#8490a0",
    accent="#087568", hover="#0b8f7f", amber="#a35c00", red="#c22f3d", violet="#6b46d1", lane="#4db8aa",
    note="#dbf3ef", note_line="#93d3c9", alarm="#fde4e6", alarm_line="#eea2aa",
)
# fmt: on
INK = DARK
"""For what is drawn on imagery, which is the same under either theme."""
