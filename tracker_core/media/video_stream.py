"""Opening a video file, choosing its stream, and reading that stream's packets."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from av.container import InputContainer
from av.stream import Disposition

from tracker_core.cores import usable_cores
from tracker_core.errors import WakelineError
from tracker_core.media.clip import LARGE_PIXELS
from tracker_core.media.pyav import av

_MOST_THREADS = 8
_THREADS_FOR_LARGE = 2
"""Each holds a few whole frames."""
_STILLS = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image
_COUNTED_PACKETS = 500
"""Read to tell streams of moving pictures from thumbnails that are not marked as such."""
_LEAST_SHARE_OF_PACKETS = 0.1


class VideoSource:
    """One video stream of an open file."""

    def __init__(self, path: Path, number: int | None = None) -> None:
        """`number` counts the file's video streams from 0. By default the best one is chosen."""
        self.container = _open_container(path)
        videos = self.container.streams.video
        if number is None:
            number = _best_stream(path) if len(videos) > 1 else 0
            if videos[number].disposition & _STILLS:
                self.close()
                raise WakelineError(f"{path}: holds no video, only a still picture")
        self.number, self.stream = number, videos[number]
        if not (decoder := self.stream.codec_context):
            self.close()
            raise WakelineError(f"{path}: cannot be read as a video: there is no decoder for its codec")
        is_large = _pixels(self.stream) > LARGE_PIXELS
        decoder.options, decoder.thread_type = {}, "AUTO"
        decoder.thread_count = min(usable_cores(), _THREADS_FOR_LARGE if is_large else _MOST_THREADS)

    def packets(self) -> Iterator[av.Packet]:
        """From where the file stands, as far as it can be read. Each has a `pts` if it has any timestamp."""
        is_avi = self.container.format.name == "avi"
        try:
            for packet in self.container.demux(self.stream):
                if is_avi or packet.pts is None:
                    packet.pts = packet.dts
                yield packet
        except (av.InvalidDataError, av.EOFError):
            end = av.Packet()
            end.stream = self.stream
            yield end

    def close(self) -> None:
        self.container.close()


def decoded(packet: av.Packet) -> list[av.VideoFrame]:
    try:
        return [frame for frame in packet.decode() if isinstance(frame, av.VideoFrame)]
    except av.InvalidDataError:
        return []  # Whoever asks for this frame finds it missing; the later ones may be whole.


def _best_stream(path: Path) -> int:
    """The number of the largest stream of moving pictures. FFmpeg's own choice settles a tie.

    That choice alone is not enough: it prefers the stream marked as default, which may be a thumbnail.
    """
    with _open_container(path) as container:
        videos = container.streams.video
        streams = [stream for stream in videos if not stream.disposition & _STILLS] or list(videos)
        counts = _packet_counts(container, streams)
        fewest = max(_LEAST_SHARE_OF_PACKETS * max(counts.values(), default=0), 1)
        preferred = container.streams.best("video")

        def merit(stream: av.VideoStream) -> tuple[bool, int, bool]:
            moves = counts[stream.index] > fewest
            return moves, _pixels(stream), preferred is not None and stream.index == preferred.index

        return videos.index(max(streams, key=merit))


def _open_container(path: Path) -> InputContainer:
    # The file protocol only: a playlist dressed as a video must not make us fetch anything.
    options = {"protocol_whitelist": "file"}
    if path.suffix.lower() in (".mp4", ".m4v", ".mov"):
        options["skip_frame"] = "all"  # Their headers say all that probing would decode a frame to learn.
    container = av.open(f"file:{path.absolute()}", options=options)
    # FFmpeg would show any long text file as a video of a terminal.
    if not container.streams.video or container.format.name == "tty":
        container.close()
        raise WakelineError(f"{path}: holds no video")
    return container


def _packet_counts(container: InputContainer, streams: list[av.VideoStream]) -> Counter[int]:
    """By each stream's index: the frames that the header lists, or else those near the start of the file."""
    if all(stream.frames for stream in streams):
        return Counter({stream.index: stream.frames for stream in streams})
    counts: Counter[int] = Counter()
    with suppress(av.InvalidDataError, av.EOFError):
        packets = islice(container.demux(tuple(streams)), _COUNTED_PACKETS)
        counts.update(packet.stream_index for packet in packets if packet.size)
    return counts


def _pixels(stream: av.VideoStream) -> int:
    """0 if there is no decoder for it."""
    decoder = stream.codec_context
    return decoder.width * decoder.height if decoder else 0
