"""The document: a clip's tracks, and the edits that change them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tracker_core.annotations.track import Track
from tracker_core.errors import WakelineError
from tracker_core.media.clip import Clip


@dataclass(frozen=True)
class ClipFacts:
    """Enough of a clip to know it again."""

    path: Path
    frames: int
    width: int
    height: int

    @classmethod
    def of(cls, clip: Clip) -> "ClipFacts":
        return cls(clip.path.absolute(), len(clip), clip.width, clip.height)

    def check(self, clip: Clip) -> None:
        """Refuse a clip on which the project's boxes would mean something else."""
        if (len(clip), clip.width, clip.height) != (self.frames, self.width, self.height):
            raise WakelineError(
                f"{clip.path}: has {len(clip)} frames of {clip.width}×{clip.height}, but the project was "
                f"made on {self.frames} frames of {self.width}×{self.height}"
            )


@dataclass
class Project:
    clip: ClipFacts
    tracks: dict[int, Track] = field(default_factory=dict)
    fps: float | None = None
    """The capture rate, where it was given. It overrides the clip's own times."""
    gsd: float | None = None
    """Metres a pixel."""

    def time(self, clip: Clip, frame: int) -> float | None:
        return frame / self.fps if self.fps else clip.time(frame)


@dataclass(frozen=True)
class Edit:
    """Whole tracks, by id, before and after. None is a track that does not exist."""

    before: Mapping[int, Track | None]
    after: Mapping[int, Track | None]

    @classmethod
    def setting(cls, project: Project, after: Mapping[int, Track | None]) -> "Edit":
        return cls({number: project.tracks.get(number) for number in after}, after)

    def apply(self, project: Project) -> None:
        tracks = sorted({**project.tracks, **self.after}.items())
        project.tracks = {number: track for number, track in tracks if track is not None}

    def inverse(self) -> "Edit":
        return Edit(self.after, self.before)
