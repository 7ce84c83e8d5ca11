"""Which frames a video holds, in what order, and where decoding can begin."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
from av.container import InputContainer

from tracker_core.errors import WakelineError
from tracker_core.media.clip import check_length, check_size

_FALLBACK_FPS = 25


@dataclass(frozen=True)
class VideoIndex:
    times: list[float]
    """Seconds from frame 0 to each frame."""
    frame_of_stamp: dict[int, int] | None
    """None when stamps are missing or repeat, as in raw or joined streams: frames are then counted."""
    keyframes: list[tuple[int, int]]
    """Frame, and the timestamp to seek to for it, in order."""
    nominal_fps: float

    @classmethod
    def of(cls, path: Path) -> "VideoIndex":
        stamps: list[int | None] = []
        seek_points = {}
        with open_container(path) as container:
            stream = container.streams.video[0]
            check_size(path, stream.width, stream.height)
            fps, tick = float(stream.guessed_rate or _FALLBACK_FPS), float(stream.time_base or 0)
            # AVI stores no presentation times, so with B-frames only decoding shows the order.
            reordered = container.format.name == "avi" and bool(stream.codec_context.has_b_frames)
            for packet in container.demux(stream):
                if packet.size and not packet.is_discard:
                    stamps.append(_stamp(packet))
                    check_length(path, len(stamps))
                    if packet.is_keyframe:
                        seek_points[stamps[-1]] = packet.pts if packet.dts is None else packet.dts
        known = sorted({stamp for stamp in stamps if stamp is not None})
        with open_container(path) as container:
            decoded = (frame.pts for frame in decode(container))
            if len(known) < len(stamps):
                return cls([index / fps for index, _ in enumerate(decoded)], None, [], fps)
            if reordered:
                order = [stamp for stamp in decoded if stamp is not None]
            else:
                # A recording may begin with frames whose keyframe was cut off.
                first = next(decoded, None)
                order = [stamp for stamp in known if first is not None and stamp >= first]
        frame_of = {stamp: index for index, stamp in enumerate(order)}
        keyframes = [(frame_of[stamp], to) for stamp in order if (to := seek_points.get(stamp)) is not None]
        times = sorted(order)
        return cls([(stamp - times[0]) * tick for stamp in times], frame_of, keyframes, fps)


def open_container(path: Path) -> InputContainer:
    # The file protocol only: a playlist dressed as a video must not make us fetch anything.
    container = av.open(
        f"file:{path.absolute()}", options={"protocol_whitelist": "file"}, metadata_errors="ignore"
    )
    # FFmpeg would show any long text file as a video of a terminal.
    if not container.streams.video or container.format.name == "tty":
        container.close()
        raise WakelineError(f"{path}: holds no video")
    container.streams.video[0].thread_type = "AUTO"
    return container


def decode(container: InputContainer) -> Iterator[av.VideoFrame]:
    """Frames from where the container stands, each with its packet's stamp as `pts`."""
    for packet in container.demux(container.streams.video[0]):
        packet.pts = _stamp(packet)
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            continue  # Whoever asks for this frame finds it missing; the later ones may be whole.


def _stamp(packet: av.Packet) -> int | None:
    is_avi = packet.stream.container.format.name == "avi"
    return packet.dts if is_avi or packet.pts is None else packet.pts
