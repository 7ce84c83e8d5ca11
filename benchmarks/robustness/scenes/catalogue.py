"""The generated scenes as cases. Each is made when it is first loaded, and then kept."""

from collections.abc import Iterable
from functools import partial

from benchmarks.robustness.cache import cached_path, write_h264
from benchmarks.robustness.case import ListedCase, LoadedCase
from benchmarks.robustness.scenes.generating import generate
from benchmarks.robustness.scenes.kinds import KINDS
from benchmarks.robustness.scenes.truth import SceneTruth
from tracker_core import Box, Target, open_clip

QUICK_SCENES = 2
DEVELOPMENT_SCENES = 20
SEALED_SCENES = 10
"""Of each kind. The quick ones are the first of the development scenes."""


def scenes(count: int, kinds: Iterable[str] = KINDS, *, sealed: bool = False) -> list[ListedCase]:
    """The first `count` scenes of each kind."""
    return [
        ListedCase(_name(kind, number, sealed), kind, partial(_load, kind, number, sealed))
        for kind in kinds
        for number in range(count)
    ]


def _name(kind: str, number: int, sealed: bool) -> str:
    return f"{kind}-{number:02}-sealed" if sealed else f"{kind}-{number:02}"


def _load(kind: str, number: int, sealed: bool) -> LoadedCase:
    """Targets run to the clip's end, so the tracker is not told when one leaves."""
    video = cached_path(f"{_name(kind, number, sealed)}.mp4")
    labels = video.with_suffix(".npz")
    if not (video.exists() and labels.exists()):
        scene = generate(kind, number, sealed=sealed)
        write_h264(video, scene.images(), scene.truth.size, scene.fps, scene.camera.crf)
        scene.truth.save(labels)
    truth = SceneTruth.load(labels)
    starts = zip(truth.first_boxes.tolist(), truth.first_frames, strict=True)
    return LoadedCase(
        open_clip(video),
        [Target(Box(*box), first) for box, first in starts],
        {truth.names[mover]: truth.series(mover) for mover in truth.boxed},
        outside={truth.names[mover]: truth.is_outside[mover] for mover in truth.boxed},
        scene=truth,
    )
