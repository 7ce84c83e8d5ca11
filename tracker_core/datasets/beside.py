"""The ground truth that a benchmark keeps with a folder of frames."""

from dataclasses import replace
from pathlib import Path

from tracker_core.annotations.project import Project
from tracker_core.datasets import single_target
from tracker_core.datasets.reference import Reference
from tracker_core.files import recording_reads
from tracker_core.formats.exchange import Source
from tracker_core.formats.gathering import Gatherer
from tracker_core.formats.importing import import_tracks
from tracker_core.formats.single_target import add_series
from tracker_core.media.clip import Clip
from tracker_core.media.frame_files import FRAME_FOLDERS


def truth_beside(clip: Clip) -> tuple[Project, list[str]]:
    """A project of the clip's ground truth, without tracks if there is none; and notes."""
    folder = clip.path.absolute()
    home = folder.parent if folder.name in FRAME_FOLDERS else folder
    for labels in (
        home / "gt" / "gt.txt",
        home / "annotations.xml",
        home / "annotations.json",
        home / "labelTxt",
        home / "labels",
    ):
        if labels.exists():
            project, name, notes = import_tracks(Source(labels, clip, (clip.width, clip.height)))
            return project, [f"opened its ground truth as {name}", *notes]
    gatherer = Gatherer(home)
    with recording_reads() as files:
        references = _references(home)
    for number, each in enumerate(references, 1):
        add_series(gatherer, number, each.truth, each.first)
        gatherer.attributes[number] = {"sequence": each.name}
    project = replace(Project.on(clip), tracks=gatherer.tracks(), sources=tuple(files))
    notes = [f"opened its ground truth, with pixels counted from {each.origin}" for each in references[:1]]
    return project, notes + gatherer.notes


def _references(home: Path) -> list[Reference]:
    names = {path.name for path in home.iterdir()}
    videos = single_target.find_tracks(home, names) or single_target.find_sequence(home, names)
    if home.parent.name == "sequences":
        found = single_target.find_sv248s(home.parents[1], {path.name for path in home.parents[1].iterdir()})
        videos = [video for video in found if video.name.endswith(f"_{home.name}")]
    elif home.parent.parent.name == "data_seq":
        found = single_target.find_uav123(home.parents[2], {"anno", "data_seq"})
        videos = [video for video in found if home.name in (video.name, video.name.rpartition("_")[0])]
    return [reference for video in videos for reference in video.read()]
