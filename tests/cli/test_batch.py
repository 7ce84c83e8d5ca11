import json
import os
import shutil
import subprocess
import sys
import time

import dask
import psutil
import pytest

from benchmarks.cluster import scheduler_and_workers
from tests.cli.running import wakeline
from tests.clips import truth_lines, write_video
from tracker_core import Batch, Box, Target, WakelineError, Workers, export, load, open_clip, track
from tracker_core.cores import LIMIT
from tracker_core.datasets.archive import clips_under, first_targets
from tracker_core.errors import CancelledError
from tracker_core.spreading import spread, worker
from tracker_core.spreading.cluster import connected

NAMES = ["a", "b.1", "吉林 c", "d"]


@pytest.fixture
def archive(lane, lane_folder, tmp_path):
    for number, name in enumerate(NAMES):
        (folder := tmp_path / "archive" / name).mkdir(parents=True)
        shutil.copytree(lane_folder, folder / "img")
        (folder / "groundtruth.txt").write_text(truth_lines(lane, number))
    return tmp_path / "archive"


def results_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with scheduler_and_workers(tmp_path_factory.mktemp("cluster"), 2) as (client, _):
        yield client


def test_a_batch_gives_the_boxes_of_track_and_a_second_run_skips_them(archive, lane, tmp_path, capsys):
    out = tmp_path / "out"
    assert wakeline("batch", archive, "--out", out, "--workers", 1) == 0
    box = (archive / "a" / "groundtruth.txt").read_text().splitlines()[0]
    wakeline("track", archive / "a" / "img", f"--box={box}", "--out", tmp_path / "a.csv")
    first = results_in(out)
    assert sorted(first) == sorted(f"{name}.csv" for name in NAMES)
    assert first["a.csv"] == (tmp_path / "a.csv").read_bytes()
    (out / "d.csv").unlink()
    assert wakeline("batch", archive, "--out", out) == 0
    assert "1 done, 3 skipped, 0 failed" in capsys.readouterr().err
    assert results_in(out) == first


def test_other_settings_make_results_again_but_never_over_a_persons_changes(archive, tmp_path, capsys):
    command = "batch", archive, "--out", tmp_path / "out", "--workers", 1
    wakeline(*command)
    first = results_in(tmp_path / "out")
    (tmp_path / "out" / "a.csv").write_text("corrected")
    assert wakeline(*command) == 0
    assert wakeline(*command, "--tracker", "siammca") == 1
    assert "3 done, 0 skipped, 1 failed" in capsys.readouterr().err
    second = results_in(tmp_path / "out")
    assert second["a.csv"] == b"corrected" and second["d.csv"] != first["d.csv"]


def test_local_workers_report_bad_clips_and_finish_the_rest(archive, tmp_path):
    wakeline("batch", archive, "--out", tmp_path / "serial", "--workers", 1)
    for name, labels in (("empty", ""), ("outside", "900,900,5,5"), ("unlabelled", None)):
        shutil.copytree(archive / "a" / "img", archive / name / "img")
        if labels is not None:
            (archive / name / "groundtruth.txt").write_text(labels)
    (archive / "broken.mp4").write_text("no video")
    (archive / "broken.txt").write_text("1,1,5,5")
    command = [sys.executable, "-m", "wakeline", "batch", "archive", "--out", "out", "--workers", "2"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=200)
    assert done.returncode == 1
    lines = done.stderr.splitlines()
    assert sorted(line.split(": ")[1] for line in lines[:-1]) == ["broken", "empty", "outside", "unlabelled"]
    assert lines[-1] == "wakeline: 4 done, 0 skipped, 4 failed"
    assert results_in(tmp_path / "out") == results_in(tmp_path / "serial")


def test_the_local_cluster_is_private_and_a_deadly_item_takes_no_other_with_it():
    def work(item, _device, _progress):
        return os._exit(1) if item == "deadly" else item

    with connected(None, 1) as client:
        assert client.scheduler.address.startswith("tls://127.0.0.1:")
        sockets = [
            each for own in (psutil.Process(), *psutil.Process().children()) for each in own.net_connections()
        ]
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    with dask.config.set({"distributed.scheduler.allowed-failures": 0}):
        results = dict(spread(work, ["deadly", *"abcde"], Workers(2), "cpu", lambda _: None))
    assert "every worker that took it up died" in str(results.pop(0))
    assert sorted(results.values()) == [*"abcde"]


def test_a_cluster_evaluates_as_one_process_does_and_skips_finished_runs(cluster, archive, tmp_path, capsys):
    def figures(*options):
        assert wakeline("evaluate", archive, "--protocol", "ope,vot", "--json", *options) == 0
        said = capsys.readouterr()
        return [each | {"fps": None} for each in json.loads(said.out)], said.err

    spread_out = "--scheduler", cluster.scheduler.address, "--out", tmp_path / "report"
    serial, first, second = figures("--workers", 1), figures(*spread_out), figures(*spread_out)
    assert serial[0] == first[0] == second[0]
    assert "finished already" not in first[1] and "skipped 8 runs, finished already" in second[1]

    def models():
        from tracker_core.tracking import loading

        return len(loading._models)

    assert list(cluster.run(models).values()) == [1, 1]


def test_stopping_frees_a_clusters_workers(cluster):
    def endless(_item, _device, progress):
        while True:
            progress(1, 2)
            time.sleep(0.01)

    def watch(shares):
        if len(shares) == 2:
            raise CancelledError

    workers = Workers(scheduler=cluster.scheduler.address)
    with pytest.raises(CancelledError):
        list(spread(endless, range(5), workers, "cpu", watch))
    assert dict(spread(lambda item, *_: -item, [1, 2], workers, "cpu", lambda _: None)) == {0: -1, 1: -2}


def test_a_worker_killed_midway_loses_no_clip(cluster, archive, tmp_path):
    wakeline("batch", archive, "--out", tmp_path / "serial", "--workers", 1)
    pids = list(cluster.run(os.getpid).values())

    def watch(shares):
        if len(shares) == 2 and len(pids) == 2:
            psutil.Process(pids.pop()).kill()

    endings = list(
        Batch(archive, tmp_path / "out").run(Workers(scheduler=cluster.scheduler.address), "cpu", watch)
    )
    assert len(pids) == 1 and [each.status for each in endings] == ["done"] * 4
    assert results_in(tmp_path / "out") == results_in(tmp_path / "serial")


def test_workers_of_one_machine_divide_its_cores_and_gpus(monkeypatch):
    monkeypatch.setattr(worker, "_cores_at_first", lambda: 12)
    monkeypatch.setattr(worker, "cuda_count", lambda: 2)
    monkeypatch.setenv(LIMIT, "")
    workers = {f"w{n}": {"host": host, "name": n, "nthreads": 1} for n, host in enumerate("abaa")}
    shares = [(worker.take_share(workers, address, "auto"), os.environ[LIMIT]) for address in workers]
    assert shares == [("cuda:0", "4"), ("cuda:0", "12"), ("cuda:1", "4"), ("cuda:0", "4")]
    assert worker.take_share(workers, "w2", "cpu") == "cpu"


def test_videos_projects_and_subfolders_get_names_and_boxes_of_their_own(lane_folder, tmp_path):
    (tmp_path / "day 1").mkdir()
    for name in ("x.mp4", "x.avi", "day 1/x.mp4"):
        write_video(tmp_path / name, 4)
    shutil.copytree(lane_folder, tmp_path / "frames")
    (tmp_path / "x.txt").write_text("none\r\n1 2 3 4\r\n")
    clip = open_clip(tmp_path / "day 1" / "x.mp4")
    export(track(clip, [Target(Box(5, 6, 7, 8), 2, 2)]), clip, tmp_path / "day 1" / "x.h5")
    clips = clips_under(tmp_path, but=tmp_path / "out")
    assert list(clips) == ["day 1/x", "frames", "x.avi", "x.mp4"]
    assert first_targets(clips["x.avi"]) == [Target(Box(1, 2, 3, 4), 1)]
    assert first_targets(clips["day 1/x"]) == [Target(Box(5, 6, 7, 8), 2)]
    before = (tmp_path / "day 1" / "x.h5").read_bytes()
    (ending,) = Batch(tmp_path / "day 1", tmp_path / "day 1", suffix=".h5").run()
    assert ending.status == "failed" and ending.path.read_bytes() == before


def test_a_batch_detects_without_any_boxes(lane_folder, tmp_path):
    shutil.copytree(lane_folder, tmp_path / "clips" / "lane")
    assert wakeline("batch", tmp_path / "clips", "--detect", "--format", "h5", "--out", tmp_path / "out") == 0
    assert len(load(tmp_path / "out" / "lane.h5")[0].tracks) >= 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--workers", 0], "at least one"),
        (["--format", "doc"], "unknown kind of file"),
        (["--weights", "absent"], "no such weights"),
        (["--gsd", -1], "above 0"),
        (["--scheduler", "nonsense://127.0.0.1"], "no Dask scheduler"),
    ],
)
def test_a_wrong_option_is_refused_once(archive, tmp_path, capsys, options, cause):
    assert wakeline("batch", archive, "--out", tmp_path / "out", *options) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_the_device_check_needs_no_qt_no_download_and_few_packages(tmp_path):
    absent = "PySide6 av rasterio h5py natsort imagesize huggingface_hub distributed shapely platformdirs"
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({absent.split()}));"
        "from tracker_core import device_check; from wakeline.cli import main; device_check._CROWD = 20;"
        "sys.exit(main(['check-device', '--device', 'cpu', '--frames', '4', '--json']))"
    )
    findings = json.loads(subprocess.check_output([sys.executable, "-c", program]))["findings"]
    assert [each["goal"] for each in findings] == [99, 99, 300, 3, 1000, 30]
    assert all(each["value"] > 0 for each in findings)


def test_a_scheduler_that_dies_ends_the_batch_with_its_cause(tmp_path):
    with scheduler_and_workers(tmp_path, 1) as (client, processes):
        workers = Workers(scheduler=client.scheduler.address)
        with pytest.raises(WakelineError, match="connection to the scheduler was lost"):
            list(spread(lambda *_: time.sleep(9), range(3), workers, "cpu", lambda _: processes[0].kill()))
