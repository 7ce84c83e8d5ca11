"""OTB text: a file a track, a line for each frame of the clip, and pixels counted from 1."""

from contextlib import ExitStack
from pathlib import Path

from tracker_core.annotations.project import Project
from tracker_core.annotations.series import Series
from tracker_core.files import replacing
from tracker_core.formats.box_lines import box_lines
from tracker_core.tracking.results import State


def otb_paths(project: Project, path: Path) -> list[Path]:
    """Several tracks go to `NAME.1.txt`, `NAME.2.txt` and so on, as in OTB itself."""
    if len(project.tracks) == 1:
        return [path]
    return [path.with_name(f"{path.stem}.{number}{path.suffix}") for number in project.tracks]


def write_otb(project: Project, path: Path) -> list[str]:
    """Returns notes on what the format could not hold."""
    paths = otb_paths(project, path)
    with ExitStack() as all_or_none:
        for track, own_path in zip(project.tracks.values(), paths, strict=True):
            text = box_lines(Series.of_track(track, project.clip.frames).boxes, origin=1)
            all_or_none.enter_context(replacing(own_path)).write_text(text, "ascii", newline="")
    notes = []
    if len(paths) > 1:
        notes.append(f"OTB holds one track a file: wrote {paths[0].name} to {paths[-1].name}")
    if predicted := sum(int((t.rows["state"] == State.PREDICTED).sum()) for t in project.tracks.values()):
        notes.append(f"OTB has no states: {predicted} predicted box(es) look like seen ones in it")
    return notes
