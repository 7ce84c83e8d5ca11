import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.clips import harbour_lane, write_folder

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def lane():
    return harbour_lane()


@pytest.fixture(scope="session")
def lane_folder(lane, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips") / "吉林一号 é (1)"
    return write_folder(folder, map(lane.render, range(lane.frames)))


@pytest.fixture(scope="session")
def satellite_data():
    root = os.environ.get("WAKELINE_DATA")
    if not root or not (Path(root) / "satellite").is_dir():
        pytest.skip("set WAKELINE_DATA to a folder that holds satellite/, the real clips")
    return Path(root) / "satellite"
