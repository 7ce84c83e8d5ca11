import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from tests.analysis.test_measuring import NAME
from tests.window.conftest import LEFT, PLAIN
from tracker_core import State, load, open_clip
from wakeline.views.stage import Stage, guide


@pytest.fixture
def tracked(at_lane, lane):
    for mover in lane.movers[:3][::-1]:
        at_lane.draw(lane.box(mover, 0))
    at_lane.track()
    return at_lane


def test_figures_are_in_pixels_until_a_scale_is_given_and_follow_the_playhead(tracked):
    bench, panel = tracked.bench, tracked.bench.measure
    tracked.press("W")
    tracked.wait(lambda: "px/frame" in panel.figures.text())
    assert panel.figures.text().startswith("Under way at 0.") and "No scale is known" in panel.basis.text()
    bench.document.edit("", fps=10.0)
    tracked.press("Ctrl+G", "0,92")
    tracked.wait(lambda: "knots" in panel.figures.text())
    assert float(panel.figures.text().split()[3]) == pytest.approx(0.9 * 9.2 * 3600 / 1852, rel=0.02)
    assert "10 fps, as typed" in panel.basis.text()
    place = panel.speed.mapFromScene(panel.speed.getViewBox().mapViewToScene(QPoint(40, 5)))
    QTest.mouseClick(panel.speed.viewport(), LEFT, PLAIN, place)
    tracked.wait_for_frame(40)
    assert panel.course.playhead.value() == 40
    tracked.press("U")
    tracked.drag((100, 100), (200, 100))
    length, *rest = bench.surveying.describe_step(*bench.canvas.ruler).split()
    assert (float(length), rest) == (pytest.approx(92, abs=0.5), ["m", "90°"]) and len(tracked.tracks) == 3


def test_the_table_sorts_by_number_and_counts_crossings_and_names_stay_text(tracked, tmp_path):
    bench = tracked.bench
    tracked.press("F2", NAME)
    for key, start, end in (("J", (110, 20), (110, 200)), ("Shift+J", (200, 60), (250, 100))):
        tracked.press(key)
        tracked.drag(start, end)
        tracked.wait(lambda: bench.surveying.is_current)
    tracked.press("Shift+W")
    table = bench.survey_table
    tracked.wait(lambda: table.zones.topLevelItemCount() == 2)
    assert [table.zones.topLevelItem(row).text(1)[:10] for row in (0, 1)] == ["2 crossing", "1 track, 0"]
    table.tracks.sortByColumn(1, Qt.SortOrder.DescendingOrder)
    assert [table.tracks.topLevelItem(row).text(0) for row in range(3)] == [
        "Track 2",
        f"3  {NAME}",
        "Track 1",
    ]
    showing = [label for label in tracked.window.findChildren(QLabel) if NAME in label.text()]
    assert showing and {label.textFormat() for label in showing} == {Qt.TextFormat.PlainText}
    table.hide()
    tracked.press("Ctrl+S", tmp_path / "job.h5")
    assert load(tmp_path / "job.h5")[0].zones == bench.document.project.zones


def test_control_points_lie_on_the_ground_and_allow_geojson(tracked, lane, tmp_path):
    for point, typed in (((20, 200), "10.0, 20.0"), ((300, 200), "10,0; 20,003")):
        tracked.press("Shift+G")
        tracked.answering(lambda point=point: tracked.click_on(point), typed)
        tracked.wait(lambda: tracked.bench.surveying.is_current)
    first, second = tracked.bench.document.project.control_points
    assert (first.x + lane.camera.offset(99)[0], first.y + lane.camera.offset(99)[1]) == pytest.approx(
        (20, 200), abs=0.7
    )
    assert second.lon == 20.003 and "from 2 control points" in tracked.bench.surveying.scale.describe_length()
    tracked.export("geojson", tmp_path / "out.geojson")
    assert '"LineString"' in (tmp_path / "out.geojson").read_text()


def test_a_report_a_video_and_a_still_are_made_and_a_cancelled_one_leaves_nothing(tracked, tmp_path):
    (out := tmp_path / "out").mkdir()
    tracked.press("Ctrl+Shift+R", out / "cancelled.mp4")
    tracked.press("Ctrl+.")
    tracked.wait_for_work()
    tracked.bench.roster.mark(5, 14)
    for keys, name in (("Ctrl+R", "a.html"), ("Ctrl+Shift+R", "a.mp4"), ("Ctrl+P", "a.png")):
        tracked.press(keys, out / name)
        tracked.wait_for_work()
    assert sorted(path.name for path in out.iterdir()) == ["a.html", "a.mp4", "a.png"]
    assert len(open_clip(out / "a.mp4")) == 10


def test_a_switch_shows_at_once_where_the_trackers_would_be(tracked):
    tracked.bench.roster.select(2)
    tracked.press("F5")
    stage = tracked.bench.findChild(Stage)
    tracked.wait(lambda: stage.moment and stage.moment.picture.index >= 46)
    QTest.keyClick(stage, Qt.Key.Key_Space)
    tracked.qtbot.wait(200)
    before = stage.moment
    QTest.mouseClick(stage.switches["kalman"], LEFT)
    tracked.wait(lambda: not stage.moment.switches.kalman)
    assert stage.moment.picture.index == before.picture.index
    assert (before.steps[0].state, stage.moment.steps[0].state) == (State.PREDICTED, State.LOST)
    QTest.keyClick(stage, Qt.Key.Key_Escape)
    assert stage.performance.isFinished()


def test_the_guided_demo_tells_of_the_cloud_the_search_and_the_recovery(person, monkeypatch):
    monkeypatch.setattr(guide, "FPS", 120)
    QTest.mouseClick(person.window.page.guided_button, LEFT)
    person.wait(lambda: person.bench and person.bench.findChild(Stage))
    stage, told = person.bench.findChild(Stage), {}
    stage.performance.moved.connect(lambda: told.setdefault(stage.caption.text()))
    person.qtbot.waitUntil(lambda: "Your turn" in stage.caption.text(), timeout=60_000)
    story = " ".join(told)
    places = [
        story.index(words) for words in ("cloud hides", "partition search", "Found again", "switched off")
    ]
    assert places == sorted(places)
