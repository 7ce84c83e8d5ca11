import errno

import pytest

from tracker_core import WakelineError
from tracker_core.files import replacing


def test_a_failed_write_names_its_cause_and_leaves_the_old_file_alone(tmp_path):
    path = tmp_path / "kept.csv"
    path.write_text("old")
    with pytest.raises(WakelineError, match=r"kept\.csv.*No space left"), replacing(path) as scratch:
        scratch.write_text("half")
        raise OSError(errno.ENOSPC, "full")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_link_and_the_permissions_survive(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o600)
    link.symlink_to(real)
    with replacing(link) as scratch:
        scratch.write_text("new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o600)
