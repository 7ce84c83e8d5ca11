"""No command destroys work, and none leaves anything stale or half-written."""

import errno
import io
import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import cv2
import pytest

from tests.cli.running import wakeline
from tests.clips import numbered, numbers_of, write_folder, write_video
from tests.formats.test_round_trips import harbour
from tracker_core import Box, Target, WakelineError, export, load, open_clip, open_project, track
from tracker_core.annotations.claim import Claim
from tracker_core.annotations.track import Track

BOX = "--box", "10,12,20,20@0:2"


@pytest.fixture
def job(tmp_path, monkeypatch):
    """A video, a folder of frames, a project of boxes placed by hand on each, and a data set."""
    monkeypatch.chdir(tmp_path)
    for path in (write_video(Path("clip.mp4"), 12), write_folder(Path("frames"), map(numbered, range(12)))):
        project, clip = open_project(path)
        project.tracks = {n: Track(n).with_box(0, Box(10 * n, 12, 20, 20)) for n in (1, 2, 3)}
        export(project, clip, path.with_suffix(".h5"))
    export(project, clip, "set", "mot")
    export(project, clip, "more.csv")
    return tmp_path


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("track clip.mp4 --box 10,12,20,20 --out clip.h5", "placed by hand.*--overwrite"),
        ("detect clip.mp4 --out clip.h5", "placed by hand.*--overwrite"),
        ("convert set clip.h5 --origin 1", "placed by hand.*--overwrite"),
        ("track clip.h5 --box 10,12,20,20 --out clip.h5 --overwrite", "being read"),
        ("convert more.csv clip.h5 --clip clip.h5 --overwrite", "being read"),
        ("convert clip.h5 clip.h5 --overwrite", "being read"),
        ("convert clip.h5 clip.mp4 --to mot --overwrite", "is the clip"),
        ("convert more.csv clip.mp4 --to mot", "for a clip or a project"),
        ("convert more.csv clip.h5 --to mot", "for a clip or a project"),
        ("convert more.csv frames/0001.png --to mot", "for a clip or a project"),
        ("convert more.csv out.zip --to cvat", "not written"),
        ("convert more.csv link.csv", "being read"),
        ("convert more.csv video.csv", "may be a clip"),
        ("convert set set/gt/gt.txt", "being read"),
        ("convert set set/gt/labels.txt", "being read"),
        ("convert set set --to mot", "exists already"),
        ("convert frames.h5 frames --to yolo", "exists already"),
        ("frame frames 3 --out frames/0001.png", "is the clip"),
        ("frame frames 3 --out frames/0013.png", "would become one of the clip's frames"),
        ("frame clip.mp4 3 --out frames/0001.png", "one of a folder's frames"),
        ("render frames.h5 --out frames/0001.png", "is the clip"),
        ("render clip.h5 --out clip.mp4", "is the clip"),
        ("render frames.h5 --out clip.mp4", "did not render"),
        ("crop frames --area 0,0,50,50 --out frames", "exists already"),
        ("train --out notes.safetensors", "is no card of weights"),
    ],
)
def test_work_clips_and_inputs_are_never_replaced(command, cause, job, capsys):
    Path("notes.md").write_text("Mine")
    os.link("more.csv", "link.csv")
    shutil.copyfile("clip.mp4", "video.csv")
    before = contents(job)
    assert wakeline(*command.split()) == 1
    with pytest.raises(WakelineError, match=cause):
        raise WakelineError(capsys.readouterr().err.splitlines()[-1])
    assert contents(job) == before


@pytest.mark.parametrize(
    "command",
    [
        "track clip.mp4 --box 10,12,20,20@0:2 --out out.h5",
        "track frames --box 10,12,20,20@0:2 --out frames/out.csv",
        "convert more.csv out.h5 --clip clip.mp4",
        "convert clip.h5 out.h5",
        "convert set set/out.xml",
        "convert clip.h5 out --to yolo --frames png",
        "frame frames 3 --out 0001.png",
        "render clip.h5 --frames 0:2 --out out.mp4",
        "crop frames.h5 --area 0,0,50,50 --out area",
        "copy-demo",
    ],
)
def test_the_same_command_works_twice(command, job):
    assert wakeline("frame", "frames", 4, "--out", "0002.png") == wakeline(*command.split()) == 0
    first = contents(job)
    assert wakeline(*command.split()) == 0
    assert contents(job).keys() == first.keys()


def test_signed_pictures_and_videos_still_open(job):
    wakeline("frame", "clip.mp4", 5, "--out", "a.png")
    wakeline("render", "clip.h5", "--out", "a.mp4")
    assert (cv2.imread("a.png") == open_clip("clip.mp4").frame(5)).all() and len(open_clip("a.mp4")) == 12


def test_a_result_is_replaced_until_a_person_has_worked_on_it(job):
    command = "track", "clip.mp4", "--out", "out.h5"
    assert wakeline(*command, "--box", "50,12,20,20@0:2") == wakeline(*command, *BOX) == 0
    project, clip = open_project("out.h5")
    project.tracks[1] = replace(project.tracks[1], label="ferry")
    export(project, clip, "out.h5")
    assert wakeline(*command, *BOX) == 1 and wakeline(*command, *BOX, "--overwrite") == 0
    with Claim(Path("out.h5")) as window:
        window.save(open_project("out.h5")[0])
    assert wakeline(*command, *BOX) == 1


def test_a_conversion_replaces_only_its_own_earlier_result(job):
    command = "convert", "more.csv", "out.h5", "--clip"
    assert wakeline(*command, "frames") == 0
    Path("more.csv").write_text("frame,x,y,w,h\n0,1,1,5,5\n")
    assert (wakeline(*command, "clip.mp4"), wakeline(*command, "frames")) == (1, 0)


def test_the_library_has_the_same_gate(job):
    clip = open_clip("clip.mp4")
    result = track(clip, [Target(Box(10, 12, 20, 20), 0, 2)])
    with pytest.raises(WakelineError, match="placed by hand"):
        export(result, clip, "clip.h5")
    with pytest.raises(WakelineError, match="is the clip"):
        export(result, clip, "clip.mp4", "mot", overwrite=True)
    with pytest.raises(WakelineError, match="being read"):
        export(*load("more.csv")[:2], "more.csv")
    export(result, clip, "clip.h5", overwrite=True)
    assert len(open_project("clip.h5")[0].tracks) == 1


def test_an_earlier_exports_frames_are_never_exchanged_for_others(job):
    assert wakeline("crop", "frames", "--area", "0,0,150,50", "--out", "area") == 0
    assert wakeline("crop", "frames", "--area", "9,0,150,50", "--out", "area") == 1
    assert numbers_of(open_clip("area")) == list(range(12))


def test_no_stale_file_of_an_earlier_export_is_left_and_no_edited_one_is_removed(tmp_path):
    def export_tracks(*numbers):
        project = harbour()
        project.tracks = {n: replace(project.tracks[7], id=n) for n in numbers}
        notes = export(project, None, tmp_path / "s.txt")
        return sorted(path.name for path in tmp_path.iterdir()), " ".join(notes)

    assert export_tracks(1)[0] == ["s.txt"]
    assert export_tracks(1, 2, 3)[0] == ["s.1.txt", "s.2.txt", "s.3.txt"]
    assert export_tracks(1, 2)[0] == ["s.1.txt", "s.2.txt"]
    (tmp_path / "s.2.txt").write_text("1,1,5,5\n")
    names, notes = export_tracks(1)
    assert names == ["s.2.txt", "s.txt"] and "may hold other work: s.2.txt" in notes


def test_a_folder_export_replaces_only_its_own_untouched_files(tmp_path):
    project = harbour()
    export(project, None, tmp_path / "set", "yolo")
    del project.tracks[7]
    export(project, None, tmp_path / "set", "yolo")
    assert len(list((tmp_path / "set" / "labels").iterdir())) == 10
    (tmp_path / "set" / "data.yaml").write_text("mine")
    with pytest.raises(WakelineError, match="exists already"):
        export(project, None, tmp_path / "set", "yolo")


def test_a_report_leaves_no_plot_of_an_earlier_one(job):
    Path("truth.txt").write_text("1,1,5,5\n" * 20)
    Path("resets.txt").write_text("1\n" + "1,1,5,5\n" * 19)
    for result in ("truth.txt", "resets.txt"):
        assert wakeline("score", "truth.txt", result, "--out", "report") == 0
    assert not list(Path("report").glob("ope_*")) and Path("report/summary.csv").exists()


def test_a_whole_result_removes_the_partial_one_of_an_earlier_try(job):
    Path("frames/0006.png").rename("kept.png")
    Path("frames/0006.png").write_bytes(b"")
    command = "track", "frames", *BOX, "--box", "10,12,20,20@5:7", "--out", "out.csv"
    assert wakeline(*command) == 1 and Path("out.partial.csv").exists()
    Path("kept.png").replace("frames/0006.png")
    assert wakeline(*command) == 0 and [path.name for path in job.glob("out*")] == ["out.csv"]


def test_when_the_disk_fills_at_the_second_file_both_old_ones_stay(tmp_path, monkeypatch):
    export(harbour(), None, tmp_path / "s.txt")
    before, flushed = contents(tmp_path), []

    def flush(descriptor):
        flushed.append(descriptor)
        if len(flushed) == 2:
            raise OSError(errno.ENOSPC, "")

    monkeypatch.setattr(os, "fsync", flush)
    with pytest.raises(WakelineError, match=r"s\.txt: could not be written: No space left"):
        export(harbour(), None, tmp_path / "s.txt", "satsot")
    assert contents(tmp_path) == before


def test_a_folder_that_only_the_system_has_written_in_is_filled_from_within(tmp_path, monkeypatch):
    """As a mount point must be, which nothing can be renamed into from outside."""
    (tmp_path / "disk" / "lost+found").mkdir(parents=True)
    (tmp_path / "disk" / ".DS_Store").touch()
    rename = os.replace

    def within_one_device(source, destination):
        if (tmp_path / "disk" in Path(source).parents) != (tmp_path / "disk" in Path(destination).parents):
            raise OSError(errno.EXDEV, "")
        rename(source, destination)

    monkeypatch.setattr(os, "replace", within_one_device)
    export(harbour(), None, tmp_path / "disk", "mot")
    assert sorted(os.listdir(tmp_path / "disk")) == [".DS_Store", "gt", "lost+found", "seqinfo.ini"]  # noqa: PTH208


def test_a_read_only_folder_is_refused_before_the_work(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)
    for out in (tmp_path, tmp_path / "new" / "set"):
        with pytest.raises(WakelineError, match="no permission"):
            export(harbour(), None, out, "mot", progress=lambda *_: pytest.fail("work began"))


STUCK = """
import sys, time
from tracker_core.formats import exporting
from wakeline.cli import main
exporting._write_text = lambda path, *_: (path.write_text("half"), print(flush=True), time.sleep(60))
sys.exit(main(sys.argv[1:]))
"""


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
@pytest.mark.parametrize(
    ("out", "how"), [(["out.xml"], "SIGKILL"), (["out", "--to", "mot"], "SIGKILL"), (["out.xml"], "SIGTERM")]
)
def test_what_a_killed_export_left_goes_with_the_next_write(out, how, job):
    before = contents(job)
    with subprocess.Popen(
        [sys.executable, "-c", STUCK, "convert", "more.csv", *out], stdout=subprocess.PIPE
    ) as run:
        run.stdout.readline()
        assert wakeline("convert", "set", "other.csv") == 0 and list(job.glob(".*/*"))
        run.send_signal(getattr(signal, how))
    assert bool(list(job.glob(".*"))) == (how == "SIGKILL")
    assert wakeline("convert", "set", "other.csv") == 0
    assert contents(job).keys() == {*before, Path("other.csv")}


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_ctrl_c_ends_a_batch_on_workers_without_a_traceback(lane_folder, tmp_path):
    for number in range(8):
        shutil.copytree(lane_folder, tmp_path / "clips" / str(number) / "img")
        (tmp_path / "clips" / str(number) / "groundtruth.txt").write_text("45,38,30,14\n")
    command = [sys.executable, "-m", "wakeline", "batch", "clips", "--out", "out", "--workers", "2"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        while not list(tmp_path.glob("out/*.csv")) and run.poll() is None:
            time.sleep(0.01)
        os.killpg(run.pid, signal.SIGINT)
        said = run.communicate(timeout=120)[1]
    assert (run.returncode, said.count("\n") <= 1) == (130, True), said
    assert not list(tmp_path.glob("out/**/*.part"))


def test_a_name_that_the_terminal_cannot_show_is_escaped(lane_folder, monkeypatch):
    monkeypatch.setattr(sys, "stdout", terminal := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert wakeline("info", lane_folder) == 0
    assert b"\\u5409" in terminal.buffer.getvalue()
