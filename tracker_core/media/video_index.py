"""Which frames a video holds, in what order, and where decoding can begin."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from tracker_core.media.clip import LARGE_PIXELS, check_length, check_size
from tracker_core.media.clock_jumps import Packet, Part, continuous_stamp, find_parts, runs_backward
from tracker_core.media.pyav import av
from tracker_core.media.video_stream import VideoSource, decoded
from tracker_core.wording import counted

_FALLBACK_FPS = 25


class Keyframe(NamedTuple):
    frame: int
    target: int
    """What to seek to: a timestamp, or a byte of the file if its clock jumps."""


@dataclass(frozen=True)
class VideoIndex:
    stream: int
    """Its number among the file's video streams."""
    nominal_fps: float
    pixel_aspect: float
    notes: list[str]
    parts: list[Part] = field(default_factory=list)
    """Empty unless the clock jumps, as where recordings were joined."""
    is_rewound: bool = False
    """Whether the clock runs backward in a format that cannot be sought by byte. Frames are then counted."""
    times: list[float] = field(default_factory=list)
    """Seconds from frame 0 to each frame."""
    frame_of_stamp: dict[int, int] | None = None
    """None when stamps are missing or repeat, as in raw streams: frames are then counted."""
    keyframes: list[Keyframe] = field(default_factory=list)

    @classmethod
    def of(cls, path: Path, *, legacy: bool = False) -> "tuple[VideoIndex, av.VideoFrame | None]":
        """With its first frame, if that was decoded on the way.

        The `legacy` index is of the first stream, in order of timestamp even where the clock jumps.
        """
        with closing(VideoSource(path, 0 if legacy else None)) as source:
            number = source.number
            stream, kind = source.stream, source.container.format
            check_size(path, stream.codec_context.width, stream.codec_context.height)
            # AVI stores no presentation times, so with B-frames only decoding shows the order.
            is_reordered = kind.name == "avi" and bool(stream.codec_context.has_b_frames)
            packets, first, notes = _scan(path, source)
            fps, tick = float(stream.guessed_rate or _FALLBACK_FPS), float(stream.time_base or 0)
            aspect = stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio or 1
            may_jump = bool(kind.flags & av.format.Flags.ts_discont.value)
            if (streams := len(source.container.streams.video)) > 1:
                notes.append(f"it has {streams} video streams, of which number {number + 1} is read")
        parts = find_parts(packets, tick) if may_jump and not legacy else []
        if parts:
            jumps = counted(len(parts) - 1, "place")
            notes.append(f"its clock jumps in {jumps}; the frames there are taken as consecutive")
        is_rewound = not (may_jump or legacy) and runs_backward(packets)
        if is_rewound:
            notes.append("its clock runs backward, so its frames are taken as evenly spaced")
        index = cls(number, fps, float(aspect), notes, parts, is_rewound)
        return index._with_frames(path, packets, first, tick, is_reordered=is_reordered), first

    @property
    def may_differ_from_legacy(self) -> bool:
        """False if its frames are certainly those of the first stream, in order of their own timestamps."""
        steps_back = any(later.shift > part.shift for part, later in pairwise(self.parts))
        return bool(self.stream) or steps_back or self.is_rewound

    def decode(self, source: VideoSource) -> Iterator[av.VideoFrame]:
        """Frames from where the source stands, each with its stamp as `pts`."""
        position = 0
        for packet in source.packets():
            if self.parts and packet.pts is not None:
                position = _position(packet, position)
                packet.pts = continuous_stamp(self.parts, packet.pts, position)
            yield from decoded(packet)

    def seek(self, source: VideoSource, keyframe: Keyframe) -> None:
        source.container.seek(keyframe.target, stream=source.stream, unsupported_byte_offset=bool(self.parts))

    def _with_frames(
        self,
        path: Path,
        packets: list[Packet],
        first: av.VideoFrame | None,
        tick: float,
        *,
        is_reordered: bool,
    ) -> "VideoIndex":
        by_stamp = {
            continuous_stamp(self.parts, packet.pts, packet.position): packet
            for packet in packets
            if packet.pts is not None
        }
        notes = list(self.notes)
        if self.is_rewound or len(by_stamp) < len(packets):
            count = len(self._decoded_stamps(path))
            return replace(self, times=[frame / self.nominal_fps for frame in range(count)])
        if is_reordered:
            order = [stamp for stamp in self._decoded_stamps(path) if stamp is not None]
        else:
            # A recording may begin with frames whose keyframe was cut off.
            start = None if first is None else first.pts
            order = [stamp for stamp in sorted(by_stamp) if start is not None and stamp >= start]
            if 0 < len(order) < len(by_stamp):
                notes.append(f"its first {counted(len(by_stamp) - len(order), 'frame')} cannot be decoded")
        keyframes = []
        for frame, stamp in enumerate(order):
            packet = by_stamp.get(stamp)
            if packet and packet.is_keyframe:
                timestamp = stamp if packet.dts is None else packet.dts
                keyframes.append(Keyframe(frame, packet.position if self.parts else timestamp))
        stamps = sorted(order)
        return replace(
            self,
            notes=notes,
            times=[(stamp - stamps[0]) * tick for stamp in stamps],
            frame_of_stamp={stamp: frame for frame, stamp in enumerate(order)},
            keyframes=keyframes,
        )

    def _decoded_stamps(self, path: Path) -> list[int | None]:
        with closing(VideoSource(path, self.stream)) as source:
            return [frame.pts for frame in self.decode(source)]


def _scan(path: Path, source: VideoSource) -> tuple[list[Packet], av.VideoFrame | None, list[str]]:
    """The packets in the file's order, the first frame that can be decoded, and notes."""
    stream, kind = source.stream, source.container.format.name
    decoder = stream.codec_context
    decoder.thread_type = "SLICE"  # Whole frames on several threads would delay the first by as many.
    # An MP4 states its start, which can prove that the first packet is the first frame.
    may_flush = decoder.width * decoder.height > LARGE_PIXELS and "mp4" in kind
    packets: list[Packet] = []
    first, discarded, position = None, 0, 0
    for packet in source.packets():
        position = _position(packet, position)
        if packet.is_discard:
            discarded += 1
        elif packet.size:
            packets.append(Packet(packet.pts, packet.dts, position, packet.is_keyframe))
            check_length(path, len(packets))
        if first is None:
            first = next(iter(decoded(packet)), None)
        if first is None and may_flush and len(packets) == 1 and packets[0].pts == stream.start_time:
            first = _flushed(decoder)
    if kind != "avi" and stream.frames > len(packets) + discarded + 1:
        note = f"it is cut short: only {len(packets):,} of its {stream.frames:,} frames are there"
        return packets, first, [note]
    return packets, first, []


def _position(packet: av.Packet, before: int) -> int:
    return before if packet.pos is None else packet.pos


def _flushed(decoder: av.VideoCodecContext) -> av.VideoFrame | None:
    """The frame that it holds back until it has seen the next few."""
    frames = decoder.decode(None)
    decoder.flush_buffers()
    return frames[0] if frames else None
