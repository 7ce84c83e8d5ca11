"""Making one steady clock of a stream whose timestamps jump, as where recordings were joined."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

_LONGEST_GAP_SECONDS = 10
"""A longer gap is a jump of the clock. It is the default of FFmpeg's `dts_delta_threshold`."""
_LONGEST_GAP_STEPS = 20
"""Nor is a gap a jump unless it is this many usual steps long, as time-lapses have long steps."""
_DEEPEST_REORDERING = 16
"""Frames by which H.264 and H.265 may store a picture out of order."""


class Packet(NamedTuple):
    pts: int | None
    dts: int | None
    position: int
    """Its byte in the file, or that of the last packet which had one."""
    is_keyframe: bool


class Part(NamedTuple):
    """A stretch of the file, from one jump of its clock to the next."""

    position: int
    last: int
    """The timestamp of its last frame."""
    shift: int
    """Added to its timestamps, so that they go on from those of the part before."""


def find_parts(packets: Sequence[Packet], tick: float) -> list[Part]:
    """Empty if the clock never jumps. `tick` is the timestamps' unit in seconds."""
    timed = [packet for packet in packets if packet.pts is not None and packet.dts is not None]
    shown = np.array([packet.pts for packet in timed], np.int64)
    decoded = np.array([packet.dts for packet in timed], np.int64)
    steps = np.diff(decoded)
    if not (steps > 0).any():
        return []
    usual = round(float(np.median(steps[steps > 0])))
    longest = max(_LONGEST_GAP_SECONDS / tick, _LONGEST_GAP_STEPS * usual)
    # Some recorders give presentation times as decoding times, which then step back a little.
    is_jump = (steps < -_DEEPEST_REORDERING * usual) | (steps > longest)
    starts = _starts(timed, shown.tolist(), [False, *is_jump.tolist()])
    if len(starts) == 1:
        return []
    parts: list[Part] = []
    for start, stop in pairwise([*starts, len(timed)]):
        first = int(shown[start:stop].min())
        last = _last_stamp(shown[start:stop], decoded[start:stop])
        if parts:
            parts.append(Part(timed[start].position, last, parts[-1].last + parts[-1].shift + usual - first))
        else:
            parts.append(Part(0, last, 0))
    return parts


def runs_backward(packets: Sequence[Packet]) -> bool:
    """Whether a keyframe is due earlier than the reordering of frames can explain."""
    timed = [packet for packet in packets if packet.pts is not None]
    shown = np.array([packet.pts for packet in timed], np.int64)
    keyframes = np.flatnonzero([packet.is_keyframe for packet in timed])
    if len(keyframes) < 2:
        return False
    earlier = (keyframes[1:] - _DEEPEST_REORDERING - 1).clip(keyframes[0])
    return bool((shown[keyframes[1:]] < shown[earlier]).any())


def continuous_stamp(parts: Sequence[Part], pts: int, position: int) -> int:
    """The timestamp on the steady clock, for a packet at a byte of the file."""
    if not parts:
        return pts
    part = parts[bisect_right(parts, position, key=lambda each: each.position) - 1]
    return min(pts, part.last) + part.shift


def _starts(packets: Sequence[Packet], shown: Sequence[int], is_jump: Sequence[bool]) -> list[int]:
    """A part begins where the decoding time jumps, or at a keyframe that is due before an earlier packet."""
    starts, latest = [0], -math.inf
    for index, (packet, pts) in enumerate(zip(packets, shown, strict=True)):
        if is_jump[index] or (packet.is_keyframe and pts <= latest):
            starts.append(index)
            latest = -math.inf
        latest = max(latest, pts)
    return starts


def _last_stamp(shown: np.ndarray, decoded: np.ndarray) -> int:
    """Where a file stores no timestamp for a part's last frame, FFmpeg guesses one from the next part."""
    delay = shown.min() - decoded[0]
    expected = decoded[-1] + delay
    is_guessed = np.count_nonzero(shown >= expected) == 1
    return int(expected if is_guessed else shown.max())
