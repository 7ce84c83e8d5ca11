"""The edits that keys and menus make: on the selection, at the playhead or over the marked frames."""

from collections.abc import Callable
from functools import partial, reduce

from tracker_core.annotations import editing, interpolation
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.geometry import Box, Point, RotatedBox, turned
from tracker_core.scene.proposal import propose_box
from wakeline.workspace.viewer import Viewer

SMALLEST_SIDE, _SQUARE = 0.5, 12
_Frames = Callable[[Track], tuple[int, int]]


class Annotator:
    def __init__(self, viewer: Viewer) -> None:
        self._viewer, self._document, self._roster = viewer, viewer.document, viewer.roster
        self.copied: RotatedBox | None = None

    def draw(self, shape: RotatedBox, track_id: int | None = None) -> None:
        """A new track, or a track's box anew."""
        if track_id is None:
            self._roster.select(self._document.add_track(self._frame, shape, self._roster.new_label))
        elif track_id in self._document.tracks:
            self._document.place_box(track_id, self._frame, shape)

    def draw_round(self, point: Point, track_id: int | None = None, *, or_square: bool = False) -> None:
        """A track that has a box keeps its size and angle: the eye is better at those than the click.

        With `or_square`, a place where nothing stands out gets a square to be nudged into shape.
        """
        picture = self._viewer.picture
        track = None if track_id is None else self._document.tracks.get(track_id)
        box = propose_box(picture.frame, point) if picture else None
        mark = track.nearest_box(self._frame) if track else None
        if mark and mark.box and mark.shape:
            fits = box is not None and 0.7 < box.extent / mark.box.extent < 1.4
            centre = box.centre if box and fits else point
            self.draw(mark.shape._replace(box=Box.around(centre, *mark.shape.box[2:])), track_id)
        elif box or or_square:
            self.draw(RotatedBox(box or Box.around(point, _SQUARE, _SQUARE)))
        else:
            raise WakelineError(
                "Nothing stands out there. Click the middle of a target, or drag a box round it."
            )

    def nudge(self, dx: float = 0, dy: float = 0, dw: float = 0, dh: float = 0, turn: float = 0) -> None:
        """Resizing moves the right or the bottom edge."""
        track, (box, angle) = self._current(), self._shape()
        w, h = max(box.w + dw, SMALLEST_SIDE), max(box.h + dh, SMALLEST_SIDE)
        (x, y), (right, down) = box.centre, turned(((w - box.w) / 2, (h - box.h) / 2), angle)
        moved = Box.around((x + right, y + down), w, h) if angle else box._replace(w=w, h=h)
        shape = RotatedBox(moved.moved(dx, dy), angle + turn)
        self._document.place_box(track.id, self._frame, shape, is_nudge=True)

    def copy(self) -> None:
        self.copied = self._shape()

    def paste(self) -> None:
        """Into the selected track where it has no box; else as a new track."""
        track = self._roster.current
        if self.copied:
            self.draw(self.copied, track.id if track and not track.box_at(self._frame) else None)

    def propagate(self) -> None:
        frame = self._frame
        ends = {track.id: self._onward(track)[1] for track in self._selection}
        self._reshape("Hold Box Still", lambda track: editing.propagated(track, frame, ends[track.id]))

    def toggle_keyframe(self) -> None:
        self._reshape("Toggle Keyframe", partial(editing.keyframe_toggled, frame=self._frame))

    def toggle_outside(self) -> None:
        self._over("Mark Outside", editing.outside_toggled, self._onward)

    def toggle_hidden(self) -> None:
        self._over("Mark Hidden", editing.hidden_toggled, self._unseen_here)

    def interpolate(self) -> None:
        self._over("Interpolate", interpolation.interpolated, self._between_keyframes)

    def rotate_to_course(self) -> None:
        self._over("Rotate to Course", editing.along_course, self._whole_clip)

    def make_upright(self) -> None:
        self._over("Make Upright", editing.upright, self._whole_clip)

    def trim_before(self) -> None:
        self._reshape("Trim", partial(editing.trimmed, first=self._frame, last=len(self._document.clip)))

    def trim_after(self) -> None:
        self._reshape("Trim", partial(editing.trimmed, first=0, last=self._frame))
        self._document.ended.emit(set(self._roster.selected))

    def delete_boxes(self) -> None:
        self._over("Delete Boxes", editing.without, lambda _: (self._frame, self._frame))

    def delete_tracks(self) -> None:
        """Rejecting a proposal goes on to the next one."""
        ids, goes_on = self._roster.selected, self._current().proposed
        following = self._roster.neighbour(1, skipping=ids)
        self._reshape("Reject" if goes_on else "Delete Track", lambda _: None)
        if goes_on and following is not None:
            self._viewer.visit(following)

    def split(self) -> None:
        track, frame = self._current(), self._frame
        editing.split(track, frame, 0)  # A split that is refused must not use up a number.
        (number,) = self._document.new_ids(1)
        self._document.exchange("Split Track", [track.id], partial(editing.split, frame=frame, new_id=number))
        self._roster.select(number)

    def merge(self) -> None:
        """Into the track with the lowest number."""
        if len(ids := sorted(self._roster.selected)) < 2:
            raise WakelineError("Select two tracks or more to merge: Ctrl-click them.")
        self._document.exchange("Merge Tracks", ids, lambda *tracks: [reduce(editing.merged, tracks)])
        self._roster.select(ids[0])

    def swap(self) -> None:
        if len(ids := self._roster.selected) != 2:
            raise WakelineError("Select the two tracks whose identities are to be swapped: Ctrl-click them.")
        self._document.exchange("Swap Identities", ids, partial(editing.swapped, frame=self._frame))

    def toggle(self, field: str, ids: list[int] | None = None) -> None:
        """`locked`, `shown` or `reviewed`, of the selection unless told."""
        ids = self._roster.selected if ids is None else ids
        value = not all(getattr(self._document.tracks[number], field) for number in ids)
        names = {
            "locked": ("Unlock", "Lock"),
            "shown": ("Hide", "Show"),
            "reviewed": ("Unmark", "Mark Reviewed"),
        }
        self._document.describe(names[field][value], ids, lambda _: {field: value})

    def toggle_all(self, field: str) -> None:
        self.toggle(field, [track.id for track in self._roster.tracks])

    @property
    def _frame(self) -> int:
        return self._viewer.shown_frame

    @property
    def _selection(self) -> list[Track]:
        return [self._document.tracks[number] for number in self._roster.selected]

    def _current(self) -> Track:
        if not (track := self._roster.current):
            raise WakelineError("Select a track first.")
        return track

    def _shape(self) -> RotatedBox:
        mark = self._current().at(self._frame)
        if not mark or not mark.shape:
            raise WakelineError(f"{self._current().name} has no box on this frame.")
        return mark.shape

    def _reshape(self, name: str, change: Callable[[Track], Track | None]) -> None:
        self._document.reshape(name, self._roster.selected, change)

    def _over(self, name: str, change: Callable[[Track, int, int], Track], otherwise: _Frames) -> None:
        """Change the marked frames, or else those that `otherwise` gives for each track as it is now."""
        marked = self._roster.marked
        spans = {
            track.id: (marked[0], marked[-1]) if marked else otherwise(track) for track in self._selection
        }
        self._reshape(name, lambda track: change(track, *spans[track.id]))
        self._roster.unmark()

    def _onward(self, track: Track) -> tuple[int, int]:
        """To the end of the marked frames; else up to the next keyframe, or the end of the clip."""
        marked, later = self._roster.marked, (frame - 1 for frame in track.keyframes if frame > self._frame)
        last = max(marked[-1], self._frame) if marked else next(later, len(self._document.clip) - 1)
        return self._frame, last

    def _between_keyframes(self, track: Track) -> tuple[int, int]:
        keyframes, frame = track.keyframes, min(self._frame, track.span.stop - 2)
        first = max((each for each in keyframes if each <= frame), default=track.span.start)
        return first, min((each for each in keyframes if each > frame), default=track.span.stop)

    def _unseen_here(self, track: Track) -> tuple[int, int]:
        return editing.unseen_round(track, self._frame)

    def _whole_clip(self, _: Track) -> tuple[int, int]:
        return 0, len(self._document.clip) - 1
