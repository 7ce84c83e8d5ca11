import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from tests.clips import harbour_lane, truth_lines, write_folder

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def state_of_its_own(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("WAKELINE_STATE", str(tmp_path_factory.mktemp("state")))


@pytest.fixture(scope="session")
def lane():
    return harbour_lane()


@pytest.fixture(scope="session")
def lane_folder(lane, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips") / "吉林一号 é (1)"
    return write_folder(folder, map(lane.render, range(lane.frames)))


@pytest.fixture(scope="session")
def lane_set(lane, lane_folder, tmp_path_factory):
    """The lane as a plain data set of three tracks: `lane/img/` and `lane/tracks/`."""
    clip = tmp_path_factory.mktemp("set") / "lane"
    shutil.copytree(lane_folder, clip / "img")
    (clip / "tracks").mkdir()
    for number, mover in enumerate(lane.movers[:3]):
        (clip / "tracks" / f"{mover.label}.txt").write_text(truth_lines(lane, number))
    return clip.parent


def shared(name):
    root = os.environ.get("WAKELINE_DATA")
    if not root or not (Path(root) / name).is_dir():
        pytest.skip(f"set WAKELINE_DATA to a folder that holds {name}/")
    return Path(root) / name


@pytest.fixture(scope="session")
def satellite_data():
    return shared("satellite")


@pytest.fixture(scope="session")
def aerial_data():
    return shared("aerial")


@pytest.fixture(scope="session")
def oracle():
    return shared("oracle")


@pytest.fixture(scope="session")
def imagenet_backbone():
    from tracker_core import WakelineError
    from tracker_core.networks.backbones.resnet import ResNet50
    from tracker_core.networks.imagenet import imagenet_tensors

    try:
        imagenet_tensors(ResNet50(shortcut_kernel=1))
    except WakelineError as error:
        pytest.skip(str(error))
