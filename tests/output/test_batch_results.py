"""A batch keeps what is finished or edited, and knows a clip by its content."""

import errno
import os
import shutil
from dataclasses import replace

import pytest

from tests.cli.running import wakeline
from tests.clips import numbered, write_image
from tracker_core import Batch, Box, Workers, export, open_project
from tracker_core.annotations.track import Track


@pytest.fixture
def clips(tmp_path):
    (folder := tmp_path / "clips" / "c" / "img").mkdir(parents=True)
    for number in range(4):
        write_image(folder / f"{number}.bmp", numbered(1))
    return tmp_path / "clips"


@pytest.fixture
def two_targets(clips):
    (clips / "c" / "tracks").mkdir()
    for name, x in (("a", 2), ("b", 130)):
        (clips / "c" / "tracks" / f"{name}.txt").write_text(f"{x},10,20,20\n" * 4)
    return clips


def run(clips, **options):
    (ending,) = Batch(clips, clips.with_name("out"), **options).run(Workers(1))
    return ending


def test_a_file_for_each_track_is_written_then_skipped_and_an_edited_one_stays(two_targets, tmp_path):
    assert [run(two_targets, suffix=".txt").status for _ in range(2)] == ["done", "skipped"]
    (tmp_path / "out" / "c.1.txt").write_text("edited")
    assert run(two_targets, suffix=".txt").status == "skipped"
    assert run(two_targets, suffix=".txt", fps=5).status == "failed"
    assert (tmp_path / "out" / "c.1.txt").read_text() == "edited"
    (tmp_path / "out" / "c.1.txt").unlink()
    (two_targets / "c" / "tracks" / "b.txt").unlink()
    assert run(two_targets, suffix=".txt").status == "done"
    assert [path.name for path in (tmp_path / "out").glob("*.txt")] == ["c.txt"]


def test_a_file_that_a_batch_never_wrote_stays(two_targets, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "c.2.txt").write_text("mine")
    assert "by other means" in run(two_targets, suffix=".txt").notes[0]
    assert [path.read_text() for path in (tmp_path / "out").glob("*.txt")] == ["mine"]


@pytest.mark.parametrize("failing_write", [1, 2])
def test_on_a_full_disk_the_old_result_stays_and_is_made_again_later(
    failing_write, two_targets, tmp_path, monkeypatch
):
    old, writes = run(two_targets).path.read_bytes(), []

    def flush(descriptor):
        writes.append(descriptor)
        if len(writes) >= failing_write:
            raise OSError(errno.ENOSPC, "")

    with monkeypatch.context() as full:
        full.setattr(os, "fsync", flush)
        assert "No space left" in run(two_targets, fps=5).notes[0]
    assert (tmp_path / "out" / "c.csv").read_bytes() == old
    assert run(two_targets, fps=5).status == "done"


def test_the_result_of_a_released_batch_is_known_as_its_own(two_targets, tmp_path):
    run(two_targets)
    receipt = tmp_path / "out" / ".finished" / "c.csv.key"
    receipt.write_text(f"0123456789abcdef {receipt.read_text().split()[1]}")
    assert run(two_targets).status == "done"


def change_a_frame(folder):
    status = (folder / "2.bmp").stat()
    write_image(folder / "2.bmp", numbered(3))
    os.utime(folder / "2.bmp", ns=(status.st_atime_ns, status.st_mtime_ns))


def add_a_world_file(folder):
    (folder / "0.bpw").write_text("0.9\n0\n0\n-0.9\n500000\n2700000\n")


@pytest.mark.parametrize("change", [change_a_frame, add_a_world_file])
def test_a_changed_clip_is_done_again_and_a_copied_one_is_not(change, two_targets, tmp_path, capsys):
    def skips():
        assert wakeline("evaluate", two_targets, "--out", tmp_path / "report") == 0
        return run(two_targets).status == "skipped", "finished already" in capsys.readouterr().err

    assert skips() == (False, False)
    for file in (two_targets / "c" / "img").iterdir():
        file.touch()
    assert skips() == (True, True)
    change(two_targets / "c" / "img")
    assert skips() == (False, False)


def test_a_projects_tracks_keep_all_that_they_had(clips):
    project, clip = open_project(clips / "c")
    ferry = Track(7, "ferry", attributes={"flag": "PA"}, colour="#102030").with_box(0, Box(2, 10, 20, 20))
    project.tracks = {
        7: ferry.with_box(2, Box(3, 11, 20, 20)),
        9: replace(ferry, id=9, proposed=True),
        12: Track(12, "buoy").with_box(1, Box(130, 10, 20, 20)),
    }
    export(replace(project, fps=10, gsd=0.92), clip, clips / "c.h5")
    ending = run(clips, suffix=".h5")
    result = open_project(ending.path)[0]
    assert [(t.id, t.label, t.span) for t in result.tracks.values()] == [
        (7, "ferry", range(4)),
        (12, "buoy", range(1, 4)),
    ]
    own = result.tracks[7]
    assert (own.attributes, own.colour, own.keyframes) == ({"flag": "PA"}, "#102030", [0, 2])
    assert (result.fps, result.gsd) == (10, 0.92) and "left out 1 track" in " ".join(ending.notes)
    shutil.rmtree(clips / "c" / "img")
    (clips / "c" / "img").mkdir()
    for number in range(4):
        write_image(clips / "c" / "img" / f"{number}.bmp", numbered(77))
    assert "other footage" in run(clips, suffix=".h5").notes[0]


def test_projects_written_beside_their_clips_are_skipped_the_next_time(two_targets):
    batch = Batch(two_targets, two_targets, suffix=".h5")
    assert [ending.status for _ in range(2) for ending in batch.run(Workers(1))] == ["done", "skipped"]


def test_a_project_is_not_evaluated_on_other_footage(clips, capsys):
    project, clip = open_project(clips / "c")
    project.tracks = {1: Track(1).with_box(0, Box(2, 10, 20, 20)).with_box(3, Box(2, 10, 20, 20))}
    export(project, clip, clips / "c.h5")
    assert wakeline("evaluate", clips / "c.h5") == 0
    for number in range(4):
        write_image(clips / "c" / "img" / f"{number}.bmp", numbered(77))
    assert wakeline("evaluate", clips / "c.h5") == 1 and "other footage" in capsys.readouterr().err
