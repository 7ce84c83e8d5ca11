"""Which tracks are listed, which are selected, and which frames are marked."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QObject, Signal

from tracker_core.annotations.review import doubts_of
from tracker_core.annotations.track import Track
from wakeline.workspace.document import Document

KINDS: dict[str, Callable[[Track], bool]] = {
    "All": lambda _: True,
    "Doubtful": lambda track: bool(doubts_of(track)),
    "Unreviewed": lambda track: not track.reviewed,
    "Reviewed": lambda track: track.reviewed,
    "Proposals": lambda track: track.proposed,
}


class Roster(QObject):
    """The filter holds for the list, the timeline, the canvas and the review queue alike."""

    changed = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self.text, self.kind = "", "All"
        self.marked: range | None = None
        self.new_label = ""
        """The class that a new track gets."""
        self._selected = list(document.tracks)[:1]
        """The current one comes last."""
        self._listed: tuple[object, list[Track]] = None, []

    @property
    def tracks(self) -> list[Track]:
        """The current track is listed even if it no longer passes the filter."""
        tracks, current = self._document.tracks, self.current
        if self._listed[0] is not tracks:
            listed = [each for each in tracks.values() if each is current or self._passes(each)]
            # The views know by its identity whether the list has changed.
            self._listed = tracks, self._listed[1] if listed == self._listed[1] else listed
        return self._listed[1]

    @property
    def current(self) -> Track | None:
        tracks = self._document.tracks
        return next((tracks[number] for number in reversed(self._selected) if number in tracks), None)

    @property
    def selected(self) -> list[int]:
        """In the order of choosing."""
        return [number for number in self._selected if number in self._document.tracks]

    def select(self, *ids: int) -> None:
        if list(ids) != self._selected:
            self._selected = list(ids)
            self._announce()

    def toggle(self, track_id: int) -> None:
        others = [number for number in self.selected if number != track_id]
        self.select(*others, *([] if track_id in self._selected else [track_id]))

    def extend(self) -> None:
        if (number := self.neighbour(1, self._selected)) is not None:
            self.toggle(number)

    def select_all(self) -> None:
        self.select(*(track.id for track in reversed(self.tracks)))

    def neighbour(self, step: int, skipping: Iterable[int] = ()) -> int | None:
        """The listed track after or before the current one, going round."""
        ids, skipped = [track.id for track in self.tracks][::step], set(skipping)
        here = ids.index(self.current.id) + 1 if self.current else 0
        return next((number for number in ids[here:] + ids[:here] if number not in skipped), None)

    def filter(self, text: str, kind: str) -> None:
        """What it hides is no longer selected, so that no edit reaches a track that cannot be seen."""
        self.text, self.kind = text, kind
        self._selected = [number for number in self.selected if self._passes(self._document.tracks[number])]
        self._announce()

    def mark(self, one_end: int, other_end: int) -> None:
        self.marked = range(min(one_end, other_end), max(one_end, other_end) + 1)
        self.changed.emit()

    def unmark(self) -> None:
        self.marked = None
        self.changed.emit()

    def _passes(self, track: Track) -> bool:
        if self.text:
            facts = " ".join([track.label, *(f"{k}={v}" for k, v in track.attributes.items())]).casefold()
            if not all(word == str(track.id) or word in facts for word in self.text.casefold().split()):
                return False
        return KINDS[self.kind](track)

    def _announce(self) -> None:
        self._listed = None, self._listed[1]
        self.changed.emit()
