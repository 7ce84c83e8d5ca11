"""Nothing is lost: crashes, two windows, a full disk, a clip that has gone."""

import errno
import os
import shutil
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt

from tests.clips import write_video
from tests.window.conftest import Person
from tracker_core import Box, WakelineError, export, open_project
from tracker_core.annotations.journal import leftovers
from tracker_core.annotations.project_file import load_project, save_project
from tracker_core.files import state_folder
from wakeline.window import MainWindow


@pytest.fixture
def other(qtbot, person):
    window = MainWindow()
    window.show()
    yield Person(qtbot, window)
    if window.bench:
        window.bench.document.history.setClean()
    window.close()
    window.deleteLater()


def crash(person, tmp_path):
    """Leaves the journals as they are on disk after a second, and closes the window."""
    person.qtbot.wait(1000)
    assert leftovers() == []  # A living window's journal is not offered.
    shutil.copytree(state_folder("journals"), tmp_path / "journals")
    person.press("Ctrl+W", "Discard")
    assert not list(state_folder("journals").iterdir())
    shutil.copytree(tmp_path / "journals", state_folder("journals"), dirs_exist_ok=True)


def test_work_that_was_never_saved_is_offered_back(at_lane, lane, tmp_path):
    person = at_lane
    for box in [*(lane.box(mover, 0) for mover in lane.movers), Box(20, 200, 9, 9)]:
        person.draw(box)
    person.track()
    for frame in (20, 40, 60):
        person.scrub_to(frame)
        person.draw(Box(21, 201, 9, 9), Qt.KeyboardModifier.ShiftModifier)
    person.wait_for_work()
    before = [list(track) for track in person.tracks.values()]
    crash(person, tmp_path)
    person.answering(lambda: person.window.begin(None), "Later")
    person.answering(lambda: person.window.begin(None), "Restore")
    person.wait(lambda: person.bench)
    assert [list(track) for track in person.tracks.values()] == before
    assert person.tracks[5].keyframes == [0, 20, 40, 60] and person.bench.document.has_unsaved_work
    person.press("Ctrl+S", tmp_path / "job.h5")
    assert not list(state_folder("journals").iterdir())


def test_opening_a_project_offers_what_a_crash_left_and_can_discard_it(at_lane, tmp_path):
    at_lane.draw(Box(10, 10, 20, 20))
    at_lane.press("Ctrl+S", tmp_path / "job.h5")
    at_lane.draw(Box(50, 10, 20, 20))
    crash(at_lane, tmp_path)
    assert list(leftovers()[0].restore().tracks) == [1, 2]
    at_lane.open(tmp_path / "job.h5", "Discard")
    assert (list(at_lane.tracks), leftovers()) == ([1], [])


def test_restored_work_does_not_replace_a_project_that_was_saved_since(at_lane, tmp_path):
    at_lane.press("Ctrl+S", path := tmp_path / "job.h5")
    at_lane.draw(Box(50, 10, 20, 20))
    crash(at_lane, tmp_path)
    save_project(load_project(path), path)
    at_lane.open(path, "Restore")
    assert "this is a copy" in at_lane.window.notice.text and at_lane.bench.keeper.path is None


def test_damaged_work_comes_back_as_a_copy_that_names_what_is_lost(at_lane, tmp_path):
    at_lane.press("Ctrl+S", path := tmp_path / "job.h5")
    at_lane.draw(Box(10, 10, 20, 20))
    at_lane.draw(Box(50, 10, 20, 20))
    rows = at_lane.tracks[2].rows.tobytes()
    crash(at_lane, tmp_path)
    file = leftovers()[0].file
    file.write_bytes(file.read_bytes().replace(rows, rows[:10] + b"?" + rows[11:]))
    file.with_name("ruined.sqlite").write_bytes(b"ruined")
    at_lane.answering(lambda: at_lane.window.begin(path), "Restore")
    at_lane.wait(lambda: at_lane.bench)
    assert (list(at_lane.tracks), at_lane.bench.keeper.path) == ([1], None)
    assert "except the changes to track 2." in at_lane.window.notice.text
    assert "ruined.sqlite" in at_lane.window.notice.text


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_kills_at_random_moments_leave_a_project_that_opens_as_it_recently_was():
    done = subprocess.run([sys.executable, "-m", "benchmarks.kills", "6"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert sum(int(line.split("|")[2]) for line in done.stdout.splitlines()) == 6


def test_two_windows_and_a_script_cannot_overwrite_one_project(at_lane, other, tmp_path):
    at_lane.draw(Box(10, 10, 20, 20))
    at_lane.press("Ctrl+S", path := tmp_path / "job.h5")
    other.open(path)
    assert "this is a copy" in other.window.notice.text
    other.draw(Box(50, 10, 20, 20))
    for write in (lambda: other.bench.keeper.save(path), lambda: export(*open_project(path), path)):
        with pytest.raises(WakelineError, match="open in another window"):
            write()
    save_project(other.bench.document.project, path)  # As from another machine, which no lock reaches.
    at_lane.press("Ctrl+S")
    assert "changed by something else" in at_lane.window.notice.text
    assert list(load_project(path).tracks) == [1, 2]


def test_a_full_disk_leaves_the_old_file_and_the_work(at_lane, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "")

    at_lane.press("Ctrl+S", path := tmp_path / "job.h5")
    at_lane.draw(Box(10, 10, 20, 20))
    monkeypatch.setattr(os, "fsync", full)
    at_lane.press("Ctrl+S")
    assert "No space left" in at_lane.window.notice.text
    assert (load_project(path).tracks, list(tmp_path.glob(".*"))) == ({}, [])
    assert at_lane.bench.document.has_unsaved_work
    monkeypatch.undo()
    at_lane.press("Ctrl+S")
    at_lane.press("Ctrl+Z")
    assert (list(load_project(path).tracks), at_lane.tracks) == ([1], {})


def test_a_project_is_edited_and_exported_without_its_clip(person, tmp_path):
    person.open(write_video(tmp_path / "clip.mp4", 30))
    person.scrub_to(10)
    person.draw(Box(10, 10, 20, 20))
    person.press("Ctrl+S", tmp_path / "job.h5")
    person.press("Ctrl+W")
    (tmp_path / "clip.mp4").unlink()
    person.open(tmp_path / "job.h5", "Not Now")
    person.press("F2", "ship")
    person.press("Ctrl+E", tmp_path / "out.csv")
    assert ",manual,ship,0.4," in (tmp_path / "out.csv").read_text()
    wrong = write_video(tmp_path / "other.mp4", 31)
    person.answering(person.window.commands["relink"].trigger, "Find Video…", wrong)
    person.wait(lambda: "has 31 frames" in person.window.notice.text)
