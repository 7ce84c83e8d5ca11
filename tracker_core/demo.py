"""The rendered clip that ships with Wakeline."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

from tracker_core import library
from tracker_core.annotations.project import Project
from tracker_core.annotations.project_file import save_project
from tracker_core.annotations.track import Track
from tracker_core.geometry import Box
from tracker_core.media.clip import Clip
from tracker_core.output.gate import Gate
from wakeline_resources import DEMO_CLIP, DEMO_TARGETS


def open_demo(path: Path = DEMO_CLIP) -> tuple[Project, Clip]:
    """With the first boxes already drawn."""
    project, clip = library.open_project(path)
    for number, target in enumerate(json.loads(DEMO_TARGETS.read_text("utf-8")), 1):
        project.tracks[number] = Track(number, target["label"]).with_box(0, Box(*target["box"]))
    return project, clip


def save_demo(folder: Path) -> list[Path]:
    """The video, and a project with its first boxes."""
    video, boxes = folder / "harbour.mp4", folder / "harbour.h5"
    with Gate().folder(folder) as scratch:
        shutil.copyfile(DEMO_CLIP, scratch / video.name)
        project, _ = open_demo(scratch / video.name)
        project.clip = replace(project.clip, path=video.absolute())
        save_project(project, scratch / boxes.name, location=boxes)
    return [video, boxes]
