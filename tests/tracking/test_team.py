"""Helper processes."""

import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from tests.clips import write_folder
from tracker_core import Settings, Target, WakelineError, open_clip
from tracker_core.cores import LIMIT, usable_cores
from tracker_core.tracking.engine import Engine
from tracker_core.tracking.helpers import pool
from tracker_core.tracking.loading import load_matcher
from tracker_core.tracking.settings import TRACKERS


@pytest.fixture
def helpers(monkeypatch):
    """Two, whatever the machine, and however short the run."""
    monkeypatch.setattr(pool, "usable_cores", lambda: 3)
    monkeypatch.setattr(pool, "WORTHWHILE_STEPS", 0)
    hired, hire = [], pool.POOL.hire

    def noting(count, *, may_start):
        hired.extend(new := hire(count, may_start=may_start))
        return new

    monkeypatch.setattr(pool.POOL, "hire", noting)
    return hired


def results_of(engine, helpers):
    for result in engine.run():
        deadline = time.monotonic() + 60
        while result.index == 0 and any(each._owed > each._answers.qsize() for each in helpers):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        yield result


def crowd(lane):
    spans = [(0, 99), (0, 60), (12, 99), (90, 20)]
    return [Target(lane.box(mover, first), first, last) for first, last in spans for mover in lane.movers[:3]]


@pytest.mark.parametrize("tracker", TRACKERS)
def test_helpers_change_no_step_and_send_back_only_the_inspected_maps(
    lane, tmp_path, helpers, monkeypatch, tracker
):
    folder = write_folder(tmp_path / "clip", map(lane.render, range(100)))
    (folder / "0031.png").write_bytes(b"")
    engine = Engine(open_clip(folder), crowd(lane), load_matcher(Settings(tracker), "cpu"))
    engine.inspected = 0
    shared = list(results_of(engine, helpers))
    assert len(helpers) == 2
    monkeypatch.setattr(pool, "usable_cores", lambda: 1)
    alone = list(engine.run())
    assert [each.steps for each in shared] == [each.steps for each in alone]
    assert (len(shared[40].steps), len(shared[40].matches), len(alone[40].matches)) == (9, 4, 9)
    assert np.array_equal(shared[40].matches[0]().logits, alone[40].matches[0]().logits)


def test_a_run_that_is_stopped_leaves_its_helpers_fit_for_the_next(lane, lane_folder, helpers):
    engine = Engine(open_clip(lane_folder), crowd(lane)[:9], load_matcher(Settings(), "cpu"))
    first = [result.steps for result, _ in zip(results_of(engine, helpers), range(30), strict=False)]
    used = set(helpers)
    helpers.clear()
    assert [result.steps for result in results_of(engine, helpers)][:30] == first
    assert set(helpers) == used


def test_a_helper_that_is_killed_ends_the_run_with_its_cause(lane, lane_folder, helpers):
    engine = Engine(open_clip(lane_folder), crowd(lane), load_matcher(Settings(), "cpu"))
    with pytest.raises(WakelineError, match="ended with status"):
        for result in results_of(engine, helpers):
            if result.index == 40:
                psutil.Process(helpers[0]._process.pid).kill()
    assert 40 <= result.index < 50


def test_a_script_without_a_main_guard_runs_once_and_leaves_no_process(lane_folder, tmp_path):
    (tmp_path / "script.py").write_text(
        "import sys, psutil, tracker_core as t\n"
        "from tracker_core.tracking.helpers import pool\n"
        "pool.usable_cores, pool.WORTHWHILE_STEPS = lambda: 2, 0\n"
        "open(sys.argv[2], 'a').write('ran ')\n"
        "t.track(t.open_clip(sys.argv[1]), [t.Target(t.Box(45, 38, 32, 14), 0, 40)] * 8, device='cpu')\n"
        "print(*[child.pid for child in psutil.Process().children()])"
    )
    command = [sys.executable, tmp_path / "script.py", lane_folder, tmp_path / "log"]
    (child,) = subprocess.check_output(command, text=True).split()
    assert (tmp_path / "log").read_text() == "ran "
    assert not psutil.pid_exists(int(child))


def test_the_environment_can_only_lower_the_number_of_cores(monkeypatch):
    monkeypatch.delenv(LIMIT, raising=False)
    present = usable_cores()
    for value, expected in (("1", 1), ("0", 1), ("9999", present), ("many", present)):
        monkeypatch.setenv(LIMIT, value)
        assert usable_cores() == expected
