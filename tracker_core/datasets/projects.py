"""A Wakeline project as a data set."""

from dataclasses import replace

import numpy as np

from tracker_core.annotations.project import Project
from tracker_core.annotations.series import Series
from tracker_core.annotations.track import Track
from tracker_core.datasets.reference import Frames, Reference, Video


def project_video(name: str, project: Project) -> Video:
    frames = Frames(project.clip.path, facts=project.clip)
    references = [
        Reference(
            f"{name}-{track.id}",
            frames,
            as_truth(Series.of_track(track, project.clip.frames)),
            attributes=_label(track),
        )
        for track in project.tracks.values()
    ]
    return Video(name, "Wakeline project", lambda: references)


def as_truth(series: Series) -> Series:
    """A predicted box is a guess and a lost target may be in plain view, so such frames have no label."""
    return replace(
        series,
        boxes=np.where(series.hidden[:, None], np.nan, series.boxes),
        hidden=np.zeros_like(series.hidden),
    )


def _label(track: Track) -> frozenset[str]:
    return frozenset([track.label] if track.label else [])
