"""What a run and its helper say to each other, as pickles through the helper's standard streams."""

import io
import pickle
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from tracker_core.tracking.results import Step
from tracker_core.tracking.settings import Settings

if TYPE_CHECKING:
    from tracker_core.ground.frames import RegisteredFrame
    from tracker_core.tracking.matching.matches import Match
    from tracker_core.tracking.search.exclusion import Claims


class Briefing(NamedTuple):
    """Begins a run. It is answered with the digest of the weights that were loaded."""

    settings: Settings
    device: str
    frames: str
    """A file that both map, with room for a few frames."""
    shape: tuple[int, ...]


class Order(NamedTuple):
    frame: "RegisteredFrame"
    """Without its picture."""
    slot: int | None
    """Where in the file the frame is. None for a damaged one."""
    samples: "list[RegisteredFrame] | None"
    """Those of a new background. None if it is unchanged."""
    claims: "Claims | None"
    ended: list[int]
    adopted: bytes
    inspected: int | None


class Report(NamedTuple):
    steps: dict[int, Step]
    matches: "dict[int, Match]"
    warnings: list[str]


def packed(trackers: object, is_shared: Callable[[object], str | None]) -> bytes:
    """Without the objects that `is_shared` has a name for, of which the other side has its own."""

    class Packer(pickle.Pickler):
        def persistent_id(self, each: object) -> str | None:
            return is_shared(each)

    Packer(stream := io.BytesIO()).dump(trackers)
    return stream.getvalue()


def unpacked(data: bytes, shared: Mapping[str, object]) -> Any:
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, name: str) -> object:
            return shared[name]

    return Unpacker(io.BytesIO(data)).load()
