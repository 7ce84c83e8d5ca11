"""A person's edits. Each takes tracks and returns new ones; ranges of frames are inclusive."""

from dataclasses import replace
from functools import reduce
from itertools import count

import numpy as np

from tracker_core.annotations.heading import courses, length_and_width
from tracker_core.annotations.interpolation import following, rows_between
from tracker_core.annotations.rows import (
    TO_CHECK,
    Flag,
    clear,
    has,
    has_box,
    is_pinned,
    is_seen,
    new_rows,
)
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.geometry import Box, RotatedBox, centres
from tracker_core.tracking.results import State


def corrected(track: Track, frame: int, shape: RotatedBox) -> Track:
    """With a keyframe. If the target was outside there, it is back from that frame on."""
    later = track.rows[track.positions(frame, frame).start :]
    outside = np.logical_and.accumulate(has(later, Flag.OUTSIDE))
    if len(later) and later["frame"][0] == frame and outside[0]:
        track = without(track, frame, int(later["frame"][outside][-1]))
    return following(track.with_box(frame, shape), frame)


def keyframe_toggled(track: Track, frame: int) -> Track:
    """A keyframe that is taken away gives way to the line between its neighbours."""
    row = track.between(frame, frame).copy()
    if not has_box(row).any():
        raise WakelineError(f"{track.name} has no box on this frame.")
    if row["state"][0] != State.MANUAL:
        row["state"], row["score"] = State.MANUAL, 1
        clear(row, TO_CHECK)
        return track.overlaid(row)
    others = track.rows[has_box(track.rows) & (track.rows["frame"] != frame)]
    if not len(others):
        raise WakelineError(f"That is the only box of {track.name}. Delete the track instead.")
    if not (track.box_at(frame - 1) and track.box_at(frame + 1)):
        row["state"] = State.TRACKED
        return track.overlaid(row) if track.run_at(frame) else without(track, frame, frame)
    track = track.overlaid(rows_between(others, row["frame"]))
    before = track.rows["frame"][(track.rows["state"] != State.INTERPOLATED) & (track.rows["frame"] < frame)]
    return following(track, int(before[-1])) if len(before) else track


def outside_toggled(track: Track, first: int, last: int) -> Track:
    """If the target is already said to be outside on `first`, that is taken back."""
    if has(track.between(first, first), Flag.OUTSIDE).any():
        taken_back = has(track.rows, Flag.OUTSIDE) & _within(track, first, last)
        return track.with_rows(track.rows[~taken_back])
    rows = new_rows(np.arange(first, last + 1))
    rows["flags"] = Flag.OUTSIDE
    track = track.overlaid(rows)
    # The frames that lead up to an exit were doubted only because of it.
    doubted = np.logical_and.accumulate(track.doubtful[: track.positions(first, first).start][::-1])
    return checked(track, first - int(doubted.sum()), first)


def hidden_toggled(track: Track, first: int, last: int) -> Track:
    """Hidden boxes lie on the line between the sightings round them, and any keyframes among them."""
    rows, within = track.rows.copy(), _within(track, first, last)
    if has(track.between(first, first), Flag.HIDDEN).any():
        clear(rows, Flag.HIDDEN, within)
        return track.with_rows(rows)
    is_key = rows["state"] == State.MANUAL
    known = rows[np.where(within, is_key, is_seen(rows))]
    if len(known) and known["frame"][0] <= first and last <= known["frame"][-1]:
        guessed = rows_between(known, np.setdiff1d(np.arange(first, last + 1), known["frame"]))
        new = np.concatenate([rows[within & is_key], guessed])
    else:
        new = rows[within & has_box(rows)]
        new["state"][new["state"] == State.TRACKED] = State.PREDICTED
    if not len(new):
        raise WakelineError(f"{track.name} has no box on those frames, nor one on each side of them.")
    new["flags"] = Flag.HIDDEN
    return track.overlaid(new)


def unseen_round(track: Track, frame: int) -> tuple[int, int]:
    """The frames between the sightings on either side of one; or that one, if the target is seen on it."""
    seen = track.rows["frame"][is_seen(track.rows)]
    if frame in seen:
        return frame, frame
    before, after = (
        seen[seen < frame].max(initial=track.span.start - 1),
        seen[seen > frame].min(initial=track.span.stop),
    )
    return min(int(before) + 1, frame), max(int(after) - 1, frame)


def checked(track: Track, first: int, last: int) -> Track:
    """No longer doubtful."""
    rows = track.rows.copy()
    clear(rows, TO_CHECK, track.positions(first, last))
    return replace(track, rows=rows)


def propagated(track: Track, frame: int, last: int) -> Track:
    """With the box of a frame standing still until `last`, where it is a keyframe again."""
    source = track.between(frame, frame)
    if not has_box(source).any():
        raise WakelineError(f"{track.name} has no box on this frame.")
    rows = rows_between(source, np.setdiff1d(np.arange(frame, last + 1), track.keyframes))
    rows["state"][np.isin(rows["frame"], (frame, last))] = State.MANUAL
    return following(track.overlaid(rows), frame)


def along_course(track: Track, first: int, last: int) -> Track:
    """With each box of those frames rotated to the direction of travel."""
    rows = track.rows.copy()
    boxed = has_box(rows)
    places = (centres(rows["box"]) + track.ground_shifts(rows))[boxed]
    if not boxed.any() or (angles := courses(rows["frame"][boxed], places)) is None:
        raise WakelineError(f"{track.name} does not move, so it has no direction of travel.")
    size, own = length_and_width(rows["box"][boxed, 2:], angles), _within(track, first, last)
    rows["rotated"][boxed & own] = np.column_stack([np.tile(size, (len(angles), 1)), angles])[own[boxed]]
    return replace(track, rows=rows)


def upright(track: Track, first: int, last: int) -> Track:
    rows = track.rows.copy()
    rows["rotated"][track.positions(first, last)] = np.nan
    return replace(track, rows=rows)


def without(track: Track, first: int, last: int) -> Track:
    return track.with_rows(track.rows[~_within(track, first, last)])


def trimmed(track: Track, first: int, last: int) -> Track:
    return track.with_rows(track.between(first, last))


def within_area(track: Track, area: Box) -> Track:
    """Only the boxes whose centres are in the area."""
    offsets = centres(track.rows["box"]) - area[:2]
    is_inside = ((offsets >= 0) & (offsets < area[2:])).all(axis=1)
    return track.with_rows(track.rows[is_inside])


def split(track: Track, frame: int, new_id: int) -> tuple[Track, Track]:
    """The second part begins on `frame`."""
    head, tail = _parts(track, frame)
    if not (has_box(head.rows).any() and has_box(tail.rows).any()):
        raise WakelineError(f"{track.name} needs a box before this frame and one from it on, to be split.")
    return head, replace(tail, id=new_id)


def merged(track: Track, other: Track) -> Track:
    """Where both have a row, the surer one stays, and the first track's if they are alike."""
    shared, mine, theirs = np.intersect1d(track.rows["frame"], other.rows["frame"], return_indices=True)
    ours, others = track.rows[mine], other.rows[theirs]
    clash = (ours["state"] == State.MANUAL) & (others["state"] == State.MANUAL)
    clash &= (ours["box"] != others["box"]).any(axis=1)
    if clash.any():
        raise WakelineError(
            f"{track.name} and {other.name} both have a keyframe on frame {shared[clash][0]}. "
            "Remove one, or trim a track, and merge again."
        )
    beaten = theirs[others["state"] >= ours["state"]]
    return replace(
        _joined(track, other.with_rows(np.delete(other.rows, beaten))),
        label=track.label or other.label,
        attributes={**other.attributes, **track.attributes},
        reviewed=track.reviewed and other.reviewed,
        proposed=track.proposed and other.proposed,
    )


def swapped(one: Track, other: Track, frame: int) -> tuple[Track, Track]:
    """Each with the other's boxes from a frame on."""
    (one_head, one_tail), (other_head, other_tail) = _parts(one, frame), _parts(other, frame)
    tracks = _joined(one_head, other_tail), _joined(other_head, one_tail)
    if not all(has_box(track.rows).any() for track in tracks):
        raise WakelineError("Swapping here would leave a track without a box.")
    return tracks


def with_pinned_rows(track: Track, earlier: Track) -> Track:
    """With the keyframes, hidden frames and outside frames of an earlier version, as they were there."""
    pinned = earlier.rows[is_pinned(earlier.rows)]
    _, places, own_places = np.intersect1d(pinned["frame"], track.rows["frame"], True, return_indices=True)
    old, new = pinned[places], track.rows[own_places]
    same_box = (old["box"] == new["box"]).all(axis=1) | ~has_box(old)
    is_kept = is_pinned(new) & (old["state"] == new["state"]) & same_box
    missing = np.delete(pinned, places[is_kept])
    if not len(missing):
        return track
    track = _joined(track, earlier.with_rows(missing))
    return reduce(following, missing["frame"][missing["state"] == State.MANUAL].tolist(), track)


def _within(track: Track, first: int, last: int) -> np.ndarray:
    return (track.rows["frame"] >= first) & (track.rows["frame"] <= last)


def _parts(track: Track, frame: int) -> tuple[Track, Track]:
    head, tail = np.split(track.rows, [track.positions(frame, frame).start])
    return track.with_rows(head), track.with_rows(tail)


def _joined(track: Track, other: Track) -> Track:
    """With the other's rows. A run that both have keeps its number, and the other's own get new ones."""
    numbers = {run: number for number, run in track.runs.items()}
    unused = count(max(track.runs, default=0) + 1)
    rows = other.rows.copy()
    for number, run in other.runs.items():
        if run not in numbers:
            numbers[run] = next(unused)
        rows["run"][other.rows["run"] == number] = numbers[run]
    return track.overlaid(rows, {number: run for run, number in numbers.items()})
