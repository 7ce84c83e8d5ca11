"""The demo: a rendered clip, with the first boxes already drawn."""

import json

from tracker_core.annotations.project import Project
from tracker_core.annotations.track import Track
from tracker_core.geometry import Box
from tracker_core.library import open_project
from tracker_core.media.clip import Clip
from wakeline_resources import DEMO_CLIP, DEMO_TARGETS


def open_demo() -> tuple[Project, Clip]:
    project, clip = open_project(DEMO_CLIP)
    for number, target in enumerate(json.loads(DEMO_TARGETS.read_text("utf-8")), 1):
        project.tracks[number] = Track(number, target["label"]).with_box(0, Box(*target["box"]))
    return project, clip
