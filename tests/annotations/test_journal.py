"""The journal: what it stores once, what it restores after damage, and those of format 3."""

import random
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from tests.annotations.samples import OTHER, contents, full_project, run_over
from tests.annotations.test_project_file import (
    HERE,
    LONG,
    assert_is_the_full_project,
    in_ten_parts,
    long_project,
    runs_of,
)
from tracker_core import WakelineError
from tracker_core.annotations.journal import Journal, leftovers, set_aside_unreadable
from tracker_core.annotations.project_file import save_project
from tracker_core.annotations.track import Track
from tracker_core.files import state_folder


def left_behind(*projects, base=None):
    """The file of a journal that began with the first project, recorded the others, and was not closed."""
    journal = Journal(projects[0] if base else replace(projects[0], tracks={}), base)
    for project in projects:
        journal.record(project)
    data = journal.file.read_bytes()
    journal.discard()
    journal.file.write_bytes(data)
    return journal.file


def damage(file, marker):
    data = bytearray(file.read_bytes())
    assert data.count(marker) == 1
    data[data.index(marker)] ^= 1
    file.write_bytes(data)


def of_format_3():
    state_folder("journals").mkdir(exist_ok=True)
    for part in HERE.glob("journal-3.sqlite*"):
        shutil.copy(part, state_folder("journals"))
    return state_folder("journals") / "journal-3.sqlite"


def test_the_run_of_a_split_track_is_stored_once_and_shared_again():
    whole = left_behind(long_project(Track(1).with_run(run_over(0, LONG - 1))))
    size = whole.stat().st_size
    whole.unlink()
    project = long_project(*in_ten_parts())
    assert left_behind(project).stat().st_size < 1.2 * size
    restored = leftovers()[0].restore()
    assert (contents(restored), len(runs_of(restored))) == (contents(project), 1)


def test_what_is_replaced_does_not_pile_up_and_can_come_back():
    versions = [long_project(Track(1).with_run(run_over(0, LONG - 1, OTHER.moved(n, 0)))) for n in range(8)]
    size = left_behind(versions[0]).stat().st_size
    leftovers()[0].discard()
    assert left_behind(*versions, versions[0]).stat().st_size < 2.5 * size
    assert contents(leftovers()[0].restore()) == contents(versions[0])


def test_damage_to_any_byte_restores_nothing_wrong_and_names_all_that_is_lost():
    project = full_project()
    file = left_behind(project)
    whole, rng = file.read_bytes(), random.Random(0)
    page_headers = [page + offset for page in range(4096, len(whole), 4096) for offset in range(12)]
    for position in [*range(112), *page_headers, *rng.sample(range(len(whole)), 250)]:
        data = bytearray(whole)
        data[position] ^= rng.randrange(1, 256)
        file.write_bytes(data)
        (leftover,) = leftovers()
        restored = leftover.restore()
        if position < 4096 or not leftover.losses:
            assert_is_the_full_project(restored)
        for number, track in project.tracks.items():
            found = restored.tracks.get(number)
            assert found is None or list(found) == list(track)
            assert found or f"track {number}" in leftover.losses


def test_a_damaged_block_costs_only_its_own_frames():
    track = Track(1).with_run(run_over(0, LONG - 1)).with_box(300, OTHER)
    damage(left_behind(long_project(track)), track.rows[300].tobytes()[:20])
    (leftover,) = leftovers()
    restored = leftover.restore().tracks[1]
    assert leftover.losses == ["the boxes of track 1 on frames 282 to 563"]
    assert restored.rows.tobytes() == track.rows[:282].tobytes() + track.rows[564:].tobytes()


def test_a_damaged_run_costs_no_box():
    project = full_project()
    damage(left_behind(project), b'"steps": 22')
    (leftover,) = leftovers()
    assert list(leftover.restore().tracks[7]) == list(project.tracks[7])
    assert leftover.losses == ["the inspector's maps for track 7"]


def test_a_track_whose_changes_are_damaged_is_as_it_was_saved(tmp_path):
    saved = full_project()
    save_project(saved, tmp_path / "job.h5")
    tracks = {**saved.tracks, 1: replace(saved.tracks[1], label="tanker"), 30: Track(30).with_box(0, OTHER)}
    damage(left_behind(saved, replace(saved, tracks=tracks), base=tmp_path / "job.h5"), b"tanker")
    (leftover,) = leftovers()
    restored = leftover.restore().tracks
    assert (restored[1].label, restored[30].box_at(0)) == ("货船", OTHER)
    assert leftover.losses == ["the changes to track 1"]


@pytest.mark.parametrize("length", [50, 4096])
def test_a_journal_of_which_nothing_is_left_is_set_aside_once(length):
    file = left_behind(full_project())
    file.write_bytes(file.read_bytes()[:length])
    file.with_name("never-written.sqlite").touch()
    assert leftovers() == []
    (kept,) = set_aside_unreadable()
    assert (kept.name, kept.stat().st_size, set_aside_unreadable()) == (file.name, length, [])


def test_a_journal_of_format_3_is_restored_whole_and_carried_on():
    old = of_format_3()
    assert set_aside_unreadable() == []
    (leftover,) = leftovers()
    project = leftover.restore()
    assert_is_the_full_project(project)
    assert leftover.losses == []
    journal = Journal(project, None)
    journal.take_over(leftover)
    with pytest.raises(WakelineError, match="another window"):
        Journal(project, None).take_over(leftover)
    journal.record(project)
    assert not old.exists()
    shutil.copy(journal.file, old)
    journal.discard()
    assert_is_the_full_project(leftovers()[0].restore())


def test_a_journal_of_format_3_with_a_damaged_track_restores_the_others():
    with closing(sqlite3.connect(of_format_3())) as database, database:
        database.execute("UPDATE blocks SET data = substr(data, 59) WHERE track = 7 AND part = 0")
    (leftover,) = leftovers()
    assert (list(leftover.restore().tracks), leftover.losses) == ([1, 2, 3, 12], ["track 7"])


def test_no_damage_to_the_header_of_format_3_raises():
    file = of_format_3()
    leftovers()  # This moves the write-ahead log into the file.
    whole, rng = file.read_bytes(), random.Random(0)
    start = whole.index(b'{"clip"')
    for position in [*range(0, 100, 3), *range(start, whole.index(b'"stamp"') + 14, 5)]:
        data = bytearray(whole)
        data[position] ^= 1 << rng.randrange(8)
        file.write_bytes(data)
        found = leftovers()
        for leftover in found:
            try:
                leftover.restore()
            except WakelineError as error:
                assert str(file) in str(error)
        assert len(set_aside_unreadable()) + len(found) <= 1
