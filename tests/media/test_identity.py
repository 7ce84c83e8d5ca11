"""A clip is known by its content, and an old project keeps the frames that it was made on."""

import json
import os
import shutil

import numpy as np
import pytest
from av.stream import Disposition

from tests.clips import (
    numbered,
    numbers_of,
    write_folder,
    write_image,
    write_part,
    write_shown,
    write_streams,
    write_video,
)
from tracker_core import Box, WakelineError, export, open_clip, open_project, save_area
from tracker_core.annotations.project import ClipFacts, Project
from tracker_core.annotations.project_record import describe_project, project_from
from tracker_core.media.content import content_key
from tracker_core.media.missing import MissingClipError

WORLD_FILE = "0.92\n0\n0\n-0.92\n205000\n2468000\n"


def day(folder, number, frames=10):
    return write_folder(folder, [numbered(20 * number + index) for index in range(frames)])


def saved(clip_path, path):
    export(*open_project(clip_path), path)
    return path


def through_json(project, location=None, *, as_format_3=False):
    record = json.loads(json.dumps(describe_project(project, location)))
    if as_format_3:
        for name in ("fingerprint", "steps", "placements", "pixel_aspect", "is_legacy"):
            del record["clip"][name]
    return record


def old_facts(path, frames, width=160, height=96):
    record = through_json(Project(ClipFacts(path, frames, width, height)), as_format_3=True)
    return project_from(record, np.empty(0), None).clip


@pytest.mark.parametrize("look_alike", ["day2/img", "img", "day1/img"])
def test_another_days_footage_is_not_taken_for_a_clip_that_has_gone(tmp_path, look_alike):
    job = saved(day(tmp_path / "work/day1/img", 1), tmp_path / "work/day1.h5")
    (tmp_path / "work/day1/img").rename(tmp_path / "away")
    day(tmp_path / "work" / look_alike, 2)
    with pytest.raises(MissingClipError, match="no longer at"):
        open_project(job)
    assert open_project(job, without_clip=True)[1].is_missing


def test_a_moved_clip_is_found_among_its_look_alikes(tmp_path):
    job = saved(day(tmp_path / "day1/img", 1), tmp_path / "day1.h5")
    (tmp_path / "day1").rename(tmp_path / "monday")
    for name, number in (("day1", 2), ("archive", 3)):
        day(tmp_path / name / "img", number)
    assert open_project(job)[1].path == tmp_path / "monday/img"


def test_a_project_moved_beside_other_footage_keeps_its_own(tmp_path):
    job = saved(day(tmp_path / "day1/img", 1), tmp_path / "day1/job.h5")
    day(tmp_path / "day2/img", 2)
    assert open_project(job.rename(tmp_path / "day2/job.h5"))[1].path == tmp_path / "day1/img"


def test_copying_renaming_and_one_damaged_frame_leave_a_clip_the_same(tmp_path):
    facts = ClipFacts.of(open_clip(day(tmp_path / "img", 1)))
    copy = shutil.copytree(tmp_path / "img", tmp_path / "copy", copy_function=shutil.copyfile)
    for file in list(copy.iterdir()):
        file.rename(copy / f"frame_{file.name}")
    (copy / "frame_0004.png").write_bytes(b"damaged")
    assert facts.has_content_of(ClipFacts.of(open_clip(copy))) is True
    assert facts.has_content_of(ClipFacts.of(open_clip(day(tmp_path / "other", 2)))) is False
    assert facts.has_content_of(old_facts(copy, 10)) is None


def test_a_re_encoded_copy_is_taken_only_when_it_is_chosen(tmp_path):
    facts = ClipFacts.of(open_clip(write_video(tmp_path / "clip.mp4", 10)))
    copy = open_clip(write_video(tmp_path / "copy.mp4", 10, "mpeg4"))
    facts.check(copy, chosen=True)
    with pytest.raises(MissingClipError, match="other footage"):
        facts.check(copy)


@pytest.mark.parametrize(
    ("was", "now", "is_found"),
    [
        ("day1/img", "day2/img", False),
        ("day1/img", "img", False),
        ("img", "day2/img", False),
        ("day1/harbour", "day2/harbour", False),
        ("../elsewhere/day1/img", "day1/img", True),
        ("../elsewhere/harbour", "harbour", True),
        ("harbour", "clips/harbour", True),
    ],
)
def test_an_old_project_follows_a_name_only_if_it_leaves_no_doubt(tmp_path, was, now, is_found):
    job, old = tmp_path / "work/job.h5", (tmp_path / "work" / was).resolve()
    record = through_json(Project(ClipFacts(old, 10, 160, 96)), job, as_format_3=True)
    new = day(tmp_path / "work" / now, 2)
    assert project_from(record, np.empty(0), job).clip.path == (new if is_found else old)


def decimal_names(folder):
    for number, name in enumerate(["t_0.25", "t_0.5", "t_0.75", "t_1.0"]):
        write_image(folder / f"{name}.png", numbered(number))
    return folder


def joined_backward(folder):
    parts = [write_part(folder / "part.ts", range(n, n + 5), start) for n, start in ((0, 10), (5, 2))]
    (folder / "joined.ts").write_bytes(b"".join(parts))
    return folder / "joined.ts"


def preview_first(folder):
    streams = [((160, 96), 3, Disposition.default), ((320, 192), 6, Disposition(0))]
    return write_streams(folder / "clip.mp4", streams)


def mirrored(folder):
    """Its matrix used to be taken for half a turn."""
    return write_shown(folder / "clip.mp4", [np.rot90(numbered(5), 2).copy()], matrix=(-1, 0, 0, 1))


@pytest.mark.parametrize(
    ("make", "numbers"),
    [
        (decimal_names, [1, 0, 2, 3]),
        (joined_backward, [0, 1, 2, 3, 4]),
        (preview_first, [0, 1, 2]),
        (mirrored, [5]),
    ],
)
def test_an_old_project_keeps_its_pictures_also_when_saved_again_or_cropped(tmp_path, make, numbers):
    path = make(tmp_path)
    facts = old_facts(path, len(numbers))
    with pytest.raises(WakelineError, match="open the project itself"):
        facts.check(open_clip(path), chosen=True)
    for _ in range(2):
        clip = facts.as_read(open_clip(path))
        facts.check(clip)
        assert numbers_of(clip) == numbers
        assert "as when this project was made" in clip.notes[-1]
        facts = project_from(through_json(Project(ClipFacts.of(clip))), np.array(clip.times), None).clip
    save_area(Project(facts), clip, Box(0, 0, 150, 60), tmp_path / "area")
    assert numbers_of(open_clip(tmp_path / "area")) == numbers


def test_an_old_project_keeps_the_order_of_timestamps_that_jump_ahead_and_back(tmp_path):
    starts = (0, 2), (20, 50), (40, 20)
    parts = [write_part(tmp_path / "part.ts", range(first, first + 20), start) for first, start in starts]
    (path := tmp_path / "joined.ts").write_bytes(b"".join(parts))
    assert old_facts(path, 60).as_read(open_clip(path)).times[20] == pytest.approx(18)


def test_an_old_project_of_an_ordinary_clip_becomes_an_ordinary_project(tmp_path):
    for path in (day(tmp_path / "img", 1), write_video(tmp_path / "clip.mp4", 10)):
        assert not ClipFacts.of(old_facts(path, 10).as_read(open_clip(path))).is_legacy


def rewrite_in_place(file):
    status, data = file.stat(), bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.write_bytes(data)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_the_content_key_changes_with_any_frame_name_or_side_file_and_with_nothing_else(tmp_path):
    folder = tmp_path / "clip"
    folder.mkdir()
    for number in range(40):
        write_image(folder / f"{number:02}.bmp", numbered(number))
    keys = [content_key(folder)]
    (folder / "notes.txt").write_text("seen")
    (folder / "03.bmp").touch()
    assert content_key(shutil.copytree(folder, tmp_path / "copy")) == content_key(folder) == keys[0]
    rewrite_in_place(folder / "17.bmp")
    keys.append(content_key(folder))
    (folder / "39.bmp").rename(folder / "41.bmp")
    keys.append(content_key(folder))
    for name in (
        "00.bpw",
        "20.WLD",
        "00.prj",
        "05.bmp.aux.xml",
        "06.RPB",
        "07_RPC.TXT",
        "wakeline-clip.json",
    ):
        (folder / name).write_text(WORLD_FILE)
        keys.append(content_key(folder))
        rewrite_in_place(folder / name)
        keys.append(content_key(folder))
    keys.append(content_key(folder, [folder / "00.bmp", folder / "01.bmp"]))
    assert len(set(keys)) == len(keys)


def test_a_clip_lists_its_files_and_a_videos_key_covers_its_world_file(tmp_path):
    video, folder = write_video(tmp_path / "clip.mp4", 3), day(tmp_path / "img", 1, frames=2)
    bare = content_key(video)
    for file in (tmp_path / "clip.wld", folder / "0001.pgw", folder / "labels.txt"):
        file.write_text(WORLD_FILE)
    assert content_key(video) != bare
    assert open_clip(video).files() == [video, tmp_path / "clip.wld"]
    assert [file.name for file in open_clip(folder).files()] == ["0001.png", "0002.png", "0001.pgw"]
