"""Which frames a video holds, in what order, and where decoding can begin."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from av.container import InputContainer

from tracker_core.cores import usable_cores
from tracker_core.errors import WakelineError
from tracker_core.media.clip import LARGE_PIXELS, check_length, check_size
from tracker_core.media.pyav import av

_FALLBACK_FPS = 25
_MOST_THREADS, _THREADS_FOR_LARGE = 8, 2
"""Each holds a few whole frames."""


@dataclass(frozen=True)
class VideoIndex:
    times: list[float]
    """Seconds from frame 0 to each frame."""
    frame_of_stamp: dict[int, int] | None
    """None when stamps are missing or repeat, as in raw or joined streams: frames are then counted."""
    keyframes: list[tuple[int, int]]
    """Frame, and the timestamp to seek to for it, in order."""
    nominal_fps: float
    notes: list[str]

    @classmethod
    def of(cls, path: Path) -> "tuple[VideoIndex, av.VideoFrame | None]":
        """With its first frame, if that was decoded on the way."""
        stamps: list[int | None] = []
        seek_points, first, notes = {}, None, []
        with open_container(path) as container:
            stream = container.streams.video[0]
            decoder = stream.codec_context
            check_size(path, decoder.width, decoder.height)
            fps, tick = float(stream.guessed_rate or _FALLBACK_FPS), float(stream.time_base or 0)
            # AVI stores no presentation times, so with B-frames only decoding shows the order.
            reordered = container.format.name == "avi" and bool(decoder.has_b_frames)
            # Whole frames on several threads would delay the first by as many.
            decoder.thread_type, discarded = "SLICE", 0
            # An MP4 states its start, which can prove that the first packet is the first frame.
            is_hurried = decoder.width * decoder.height > LARGE_PIXELS and "mp4" in container.format.name
            for packet in _packets(container):
                discarded += packet.is_discard
                if packet.size and not packet.is_discard:
                    stamps.append(_stamp(packet))
                    check_length(path, len(stamps))
                    if packet.is_keyframe:
                        seek_points[stamps[-1]] = packet.pts if packet.dts is None else packet.dts
                if (
                    not first
                    and not (first := next(iter(_decoded(packet)), None))
                    and is_hurried
                    and stamps == [stream.start_time]
                ):
                    first = _flushed(decoder)
            if container.format.name != "avi" and stream.frames > len(stamps) + discarded + 1:
                notes.append(
                    f"it is cut short: only {len(stamps):,} of its {stream.frames:,} frames are there"
                )
        known = sorted({stamp for stamp in stamps if stamp is not None})
        if len(known) < len(stamps) or reordered:
            with open_container(path) as container:
                decoded = [frame.pts for frame in decode(container)]
            if len(known) < len(stamps):
                return cls([index / fps for index in range(len(decoded))], None, [], fps, notes), first
            order = [stamp for stamp in decoded if stamp is not None]
        else:
            # A recording may begin with frames whose keyframe was cut off.
            order = [stamp for stamp in known if first and first.pts is not None and stamp >= first.pts]
            notes += [f"its first {len(known) - len(order)} frame(s) cannot be decoded"] * (
                0 < len(order) < len(known)
            )
        frame_of = {stamp: index for index, stamp in enumerate(order)}
        keyframes = [(frame_of[stamp], to) for stamp in order if (to := seek_points.get(stamp)) is not None]
        times = sorted(order)
        return cls([(stamp - times[0]) * tick for stamp in times], frame_of, keyframes, fps, notes), first


def open_container(path: Path) -> InputContainer:
    # The file protocol only: a playlist dressed as a video must not make us fetch anything.
    options = {"protocol_whitelist": "file"}
    if path.suffix.lower() in (".mp4", ".m4v", ".mov"):
        options["skip_frame"] = "all"  # Their headers say all that probing would decode a frame to learn.
    container = av.open(f"file:{path.absolute()}", options=options)
    # FFmpeg would show any long text file as a video of a terminal.
    if not container.streams.video or container.format.name == "tty":
        container.close()
        raise WakelineError(f"{path}: holds no video")
    if not (decoder := container.streams.video[0].codec_context):
        container.close()
        raise WakelineError(f"{path}: cannot be read as a video: there is no decoder for its codec")
    is_large = decoder.width * decoder.height > LARGE_PIXELS
    decoder.options, decoder.thread_type = {}, "AUTO"
    decoder.thread_count = min(usable_cores(), _THREADS_FOR_LARGE if is_large else _MOST_THREADS)
    return container


def decode(container: InputContainer) -> Iterator[av.VideoFrame]:
    """Frames from where the container stands, each with its packet's stamp as `pts`."""
    for packet in _packets(container):
        yield from _decoded(packet)


def _packets(container: InputContainer) -> Iterator[av.Packet]:
    """As far as the file can be read."""
    try:
        yield from container.demux(container.streams.video[0])
    except (av.InvalidDataError, av.EOFError):
        end = av.Packet()
        end.stream = container.streams.video[0]
        yield end


def _decoded(packet: av.Packet) -> list[av.VideoFrame]:
    packet.pts = _stamp(packet)
    try:
        return [frame for frame in packet.decode() if isinstance(frame, av.VideoFrame)]
    except av.InvalidDataError:
        return []  # Whoever asks for this frame finds it missing; the later ones may be whole.


def _flushed(decoder: av.VideoCodecContext) -> av.VideoFrame | None:
    """The frame that it holds back until it has seen the next few."""
    frames = decoder.decode(None)
    decoder.flush_buffers()
    return frames[0] if frames else None


def _stamp(packet: av.Packet) -> int | None:
    is_avi = packet.stream is not None and packet.stream.container.format.name == "avi"
    return packet.dts if is_avi or packet.pts is None else packet.pts
