import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.clips import write_video
from tests.formats.test_round_trips import FRAMES, harbour
from tracker_core import Choices, export, open_project


@pytest.mark.skipif("WAKELINE_READERS" not in os.environ, reason="set WAKELINE_READERS: see CONTRIBUTING.md")
def test_other_tools_read_our_exports_back_to_the_same_boxes(tmp_path):
    project, clip = open_project(write_video(tmp_path / "clip.mp4", FRAMES))
    project.tracks = {1: harbour().tracks[1], 7: harbour().tracks[7].moved(-95, -150)}
    for name in ("cvat", "mot", "mot-results", "dota", "coco", "yolo", "got10k", "otb", "vot"):
        export(project, clip, tmp_path / name, name, Choices(frames="jpg"))
    script = Path(__file__).with_name("independent_readers.py")
    done = subprocess.run([os.environ["WAKELINE_READERS"], script, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    expected = sorted(
        (mark.frame, *mark.box) for track in project.tracks.values() for mark in track if mark.box
    )
    found = json.loads(done.stdout)
    assert len(found) == 10
    for reader, rows in found.items():
        assert np.array(rows) == pytest.approx(np.array(expected), abs=0.01), reader
