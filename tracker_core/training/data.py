"""What a run learns from, and what it holds out."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tracker_core.datasets.reference import Reference, Video
from tracker_core.errors import WakelineError
from tracker_core.training.filmed import FilmedFootage
from tracker_core.training.footage import Footage, RenderedFootage

FEWEST_BOXES = 20
"""Of a lone video, to learn from one part and be judged on another."""
_HELD_OUT_VIDEO, _HELD_OUT_TRACK = 10, 4
"""One in so many."""
_LEARNED_SHARE = 0.7


@dataclass
class Data:
    training: list[Footage] = field(default_factory=list)
    held_out: list[Footage] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    """What each source is, in words, for the card."""
    fingerprint: str = ""
    """Tells small sets that have the same words but other boxes apart."""

    @property
    def videos(self) -> int:
        return sum(len(each.videos) for each in _filmed(self.training))

    @property
    def held_out_videos(self) -> list[Video]:
        return [video for each in _filmed(self.held_out) for video in each.videos]

    @property
    def faults(self) -> list[str]:
        return [fault for each in _filmed([*self.training, *self.held_out]) for fault in each.faults.values()]

    def add_rendered(self) -> "Data":
        self._add(RenderedFootage(), RenderedFootage(), "scenes from Wakeline's own renderer")
        return self

    def add_videos(self, name: str, videos: Sequence[Video]) -> "Data":
        """It holds out videos of a large set, tracks of a small one, and the end of a lone track."""
        if len(videos) >= _HELD_OUT_VIDEO:
            learned = [video for number, video in enumerate(videos, 1) if number % _HELD_OUT_VIDEO]
            held_out, amount = (
                videos[_HELD_OUT_VIDEO - 1 :: _HELD_OUT_VIDEO],
                f"{len(videos):,} videos or pictures",
            )
        else:
            tracks = [(video, each) for video in videos for each in video.read() if each.truth.visible.any()]
            boxes = b"".join(each.truth.boxes.tobytes() for _, each in tracks)
            self.fingerprint += hashlib.sha256(boxes).hexdigest()[:8]
            learned, held_out = map(_regrouped, _split(name, tracks))
            amount = f"{len(tracks)} track(s)"
        layouts = ", ".join(dict.fromkeys(video.layout for video in videos))
        self._add(FilmedFootage(learned), FilmedFootage(held_out), f"{name} ({layouts}; {amount})")
        return self

    def _add(self, training: Footage, held_out: Footage, name: str) -> None:
        self.training.append(training)
        self.held_out.append(held_out)
        self.names.append(name)


_Tracks = list[tuple[Video, Reference]]


def _split(name: str, tracks: _Tracks) -> tuple[_Tracks, _Tracks]:
    """A track with one box cannot show how well it is followed, so the longer ones are held out."""
    long = [track for track in tracks if track[1].truth.visible.sum() >= FEWEST_BOXES]
    held_out = (long if len(long) > 1 else tracks if not long else [])[1::_HELD_OUT_TRACK]
    if held_out and any(len(each.truth) == 1 or each.truth.visible.sum() > 1 for _, each in held_out):
        return [track for track in tracks if track not in held_out], held_out
    if not long:
        raise WakelineError(
            f"{name}: has too few boxes to learn from: one track needs {FEWEST_BOXES} or more"
        )
    video, whole = long[0]
    visible = np.flatnonzero(whole.truth.visible)
    cut = int(visible[int(_LEARNED_SHARE * len(visible))])
    end = replace(whole, truth=whole.truth.part(cut, len(whole.truth)), first=whole.first + cut)
    others = [track for track in tracks if track[1] is not whole]
    return [(video, replace(whole, truth=whole.truth.part(0, cut))), *others], [(video, end)]


def _regrouped(tracks: _Tracks) -> list[Video]:
    groups: dict[Video, list[Reference]] = {}
    for video, reference in tracks:
        groups.setdefault(video, []).append(reference)
    return [replace(video, read=references.copy) for video, references in groups.items()]


def _filmed(sources: Sequence[Footage]) -> list[FilmedFootage]:
    return [each for each in sources if isinstance(each, FilmedFootage)]
