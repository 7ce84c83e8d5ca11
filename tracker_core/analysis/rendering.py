"""An H.264 video, or a still, with boxes, trails, labels, a magnified inset and the tracker's map."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from tracker_core.analysis.heat import heat
from tracker_core.analysis.painting import WHITE, Sheet, colour_of, square_round
from tracker_core.analysis.scale import Scale
from tracker_core.annotations.project import Project
from tracker_core.annotations.rows import has_box
from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.geometry import Box, Floats, Frame, Image, centres, check_box
from tracker_core.media.clip import Clip
from tracker_core.media.lazy import BlankFrame
from tracker_core.media.read_ahead import read_ahead
from tracker_core.progress import Progress

if TYPE_CHECKING:
    from tracker_core.tracking.replay import Replay

_LARGEST, _SMALLEST_HEIGHT = (1920, 1080), 720
_TRAIL_FRAMES, _TRAIL_STEP = 240, 5
_MOST_LABELS = 60
_PLAYBACK_FPS = 25
_BT601 = 6
"""FFmpeg's number for the matrix that OpenCV converts by."""


@dataclass(frozen=True)
class Look:
    trails: bool = True
    labels: bool = True
    inset: int | None = None
    """The track that is magnified."""
    maps: bool = False
    """Whether the inset's track has its response map under it."""
    area: Box | None = None
    """By default the project's area of interest, or else the whole frame."""


class Renderer:
    """What is larger than 1920×1080 is reduced to fit, and what is under 720 px high is enlarged."""

    def __init__(self, project: Project, clip: Clip, look: Look) -> None:
        self._project, self._clip, self._look, self._scale = project, clip, look, Scale.of(project)
        self._tracks = [track for track in project.tracks.values() if track.shown and not track.proposed]
        if look.inset is not None and look.inset not in project.tracks:
            raise WakelineError(f"there is no track {look.inset} to magnify")
        if look.maps and (look.inset is None or not project.tracks[look.inset].runs):
            raise WakelineError("maps need a magnified track that was tracked in this project")
        area = look.area or project.area or Box(0, 0, clip.width, clip.height)
        check_box(area, clip.width, clip.height)
        self._area = area.pixels_within(clip.width, clip.height)
        width, height = self._area.w * self._scale.pixel_aspect, self._area.h
        zoom = min(max(1, _SMALLEST_HEIGHT / height), _LARGEST[0] / width, _LARGEST[1] / height)
        self.size = max(round(width * zoom / 2), 1) * 2, max(round(height * zoom / 2), 1) * 2
        self.notes = self._scale.notes
        """The rate and the scale behind its clock and its scale bar."""
        self._replay: Replay | None = None

    def still(self, index: int, path: Path) -> None:
        with self._clip.reader() as reader:
            path.write_bytes(cv2.imencode(".png", self._picture(index, reader.view(index), reader))[1].data)

    def video(self, frames: range, path: Path, progress: Progress) -> None:
        """At the clip's own mean rate. One frame is encoded while the next is drawn."""
        from tracker_core.media.pyav import av

        rate = Fraction(self._clip.fps or self._project.fps or _PLAYBACK_FPS).limit_denominator(1001)
        with (
            av.open(f"file:{path}", "w", "mp4", options={"movflags": "faststart"}) as container,
            ThreadPoolExecutor(1, "encoder") as encoder,
            closing(read_ahead(self._clip, frames)) as images,
            self._clip.reader(urgent=True) as for_maps,
        ):
            container.metadata["comment"] = f"{self._scale.describe_time()} {self._scale.describe_length()}"
            stream = container.add_stream("libx264", rate, {"preset": "superfast", "crf": "20"})
            codec = stream.codec_context
            codec.width, codec.height = self.size
            codec.pix_fmt, codec.colorspace, codec.thread_type = "yuv420p", _BT601, "AUTO"

            def encode(picture: Image) -> None:
                planes = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420)
                container.mux(
                    stream.encode(av.VideoFrame.from_ndarray(planes.astype(np.uint8, copy=False), "yuv420p"))
                )

            encoding: Future[None] = encoder.submit(lambda: None)
            for index, image in zip(frames, images, strict=True):
                progress(index - frames.start, len(frames))
                frame = BlankFrame(self._clip.width, self._clip.height) if image is None else image
                picture = self._picture(index, frame, for_maps)
                encoding.result()
                encoding = encoder.submit(encode, picture)
            encoding.result()
            container.mux(stream.encode())

    def _picture(self, index: int, frame: Frame, clip: Clip) -> Image:
        sheet, area = Sheet(frame, self._area, self.size), self._area
        marks = [
            (track, mark)
            for track in self._tracks
            if (mark := track.at(index))
            and mark.box
            and mark.box.moved(-area.x, -area.y).overlaps_frame(area.w, area.h)
        ]
        for track, mark in marks:
            if self._look.trails:
                _draw_trail(sheet, track, index)
            sheet.box(mark, colour_of(track))
        for track, mark in marks if self._look.labels and len(marks) <= _MOST_LABELS else []:
            assert mark.box
            sheet.tag(track.name, sheet.place(mark.box[:2]) - (2, 7 * sheet.unit), colour_of(track))
        sheet.scale_bar(self._scale)
        sheet.tag(self._caption(index), self.size)
        if self._look.inset is not None:
            self._draw_inset(sheet, self._project.tracks[self._look.inset], index, frame, clip)
        return sheet.pixels

    def _caption(self, index: int) -> str:
        """The frame and its time, with the rate and the scale that are in use."""
        parts = [f"Frame {index}"]
        if (seconds := self._project.time(index)) is not None and self._scale.rate:
            parts.append(f"{seconds:.1f} s at {self._scale.rate:.4g} fps")
        if self._scale.is_metric:
            parts.append(f"{self._scale.describe_pixel()} m/px")
        return " · ".join(parts)

    @cached_property
    def _inset_habits(self) -> tuple[float, Floats]:
        """How much of the frame it shows, and where its track mostly is."""
        assert self._look.inset is not None
        boxes = self._project.tracks[self._look.inset].rows["box"]
        return 2.4 * float(np.nanmedian(boxes[:, 2:].max(axis=1))) + 24, np.nanmean(centres(boxes), axis=0)

    def _draw_inset(self, sheet: Sheet, track: Track, index: int, frame: Frame, clip: Clip) -> None:
        if not (mark := track.at(index)) or not mark.box:
            return
        side, margin = min(self.size) // 3, round(12 * sheet.unit)
        reach, usual = self._inset_habits
        inset = Sheet(frame, square_round(mark.box.centre, reach, self._scale.pixel_aspect), (side, side))
        inset.unit = sheet.unit
        inset.box(mark, colour_of(track))
        inset.tag(f"{track.name} · {mark.condition}", (0, side), colour_of(track))
        tiles = [inset.pixels, *([self._map(track, index, frame, clip, side)] if self._look.maps else [])]
        # It keeps to the side that the track is mostly not on, and so does not jump.
        x = margin if sheet.place(usual)[0] > self.size[0] / 2 else self.size[0] - side - margin
        for row, tile in enumerate(tiles):
            framed = cv2.copyMakeBorder(tile, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=WHITE)
            sheet.paste(framed, x, margin + row * (side + margin))

    def _map(self, track: Track, index: int, frame: Frame, clip: Clip, side: int) -> Image:
        from tracker_core.tracking.replay import Replay

        if (run := track.run_at(index)) is None or isinstance(frame, BlankFrame):
            return np.zeros((side, side, 3), np.uint8)
        if self._replay is None or self._replay.run is not run:
            self._replay = Replay(clip, run)
        colours = np.ascontiguousarray(heat(self._replay.match(index, frame).logits)[..., 2::-1])
        return cv2.resize(colours, (side, side), interpolation=cv2.INTER_CUBIC)


def _draw_trail(sheet: Sheet, track: Track, index: int) -> None:
    """On the ground as it lies in this frame, up to the edge of the box."""
    rows = track.between(index - _TRAIL_FRAMES, index)
    places = (centres(rows["box"]) + track.ground_shifts(rows))[has_box(rows)][::-_TRAIL_STEP]
    is_clear = np.logical_or.accumulate((np.abs(places - places[0]) > rows["box"][-1, 2:] / 2).any(axis=1))
    if is_clear.sum() > 1:
        sheet.line(sheet.place(places[is_clear]), colour_of(track))
