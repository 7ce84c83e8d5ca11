import shutil

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from tracker_core import Box
from tracker_core.media.lazy import BlankFrame


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    rest = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(window, kind(QPointF(200, 200), *rest))


@pytest.mark.parametrize("part", ["", "0007.png"], ids=["the folder", "one of its frames"])
def test_a_drop_opens_a_clip_and_the_start_page_remembers_it(person, lane_folder, part):
    drop(person.window, lane_folder / part)
    person.wait(lambda: person.bench)
    person.press("Ctrl+W")
    QTest.mouseClick(person.window.page.findChild(QPushButton, "recent"), Qt.MouseButton.LeftButton)
    person.wait(lambda: person.bench)
    assert person.bench.document.clip.path == lane_folder


@pytest.mark.parametrize(
    ("name", "cause"), [("absent.mp4", "no such"), ("", "no frames"), ("bad.h5", "damaged")]
)
def test_a_clip_that_cannot_be_opened_costs_no_work(at_lane, tmp_path, name, cause):
    (tmp_path / "bad.h5").write_text("not HDF5")
    at_lane.draw(Box(10, 10, 20, 20))
    drop(at_lane.window, tmp_path / name)
    at_lane.wait(lambda: cause in at_lane.window.notice.text)
    assert list(at_lane.tracks) == [1]


def test_a_failed_save_says_so_and_keeps_the_window_open(at_lane, tmp_path):
    (tmp_path / "gone").mkdir()
    at_lane.press("Ctrl+S", tmp_path / "gone" / "job.h5")
    at_lane.draw(Box(10, 10, 20, 20))
    shutil.rmtree(tmp_path / "gone")
    at_lane.press("Ctrl+Q", "Save")
    assert "does not exist" in at_lane.window.notice.text
    assert at_lane.window.isVisible()
    assert at_lane.bench.document.has_unsaved_work


def test_a_project_whose_clip_moved_asks_where_it_is(person, lane_folder, tmp_path):
    person.open(shutil.copytree(lane_folder, tmp_path / "clip"))
    person.draw(Box(10, 10, 20, 20))
    person.press("Ctrl+S", tmp_path / "job.h5")
    person.press("Ctrl+W")
    person.open(tmp_path / "job.h5", "Find Folder…", (tmp_path / "clip").rename(tmp_path / "moved"))
    person.wait(lambda: not isinstance(person.bench.viewer.picture.frame, BlankFrame))
    assert (list(person.tracks), person.bench.document.clip.path.name) == ([1], "moved")
    assert person.bench.viewer.picture.frame.std() > 5


def test_reopening_the_open_project_keeps_the_edits_saved_on_the_way(at_lane, tmp_path):
    at_lane.press("Ctrl+S", tmp_path / "job.h5")
    at_lane.draw(Box(10, 10, 20, 20))
    at_lane.press("Ctrl+O", tmp_path / "job.h5", "Save")
    assert (list(at_lane.tracks), at_lane.bench.document.has_unsaved_work) == ([1], False)
