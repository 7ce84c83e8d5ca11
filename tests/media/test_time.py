"""The order of frames and their spacing in time."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.cli.running import wakeline
from tests.clips import (
    number_on,
    numbered,
    numbers_of,
    project_with_path,
    write_image,
    write_part,
    write_video,
)
from tracker_core import Box, Survey, export, open_clip, open_project, save_area
from tracker_core.annotations.project import ClipFacts, Project
from tracker_core.media.read_ahead import read_ahead

KEPT = [number for number in range(80) if number % 4 != 3]
B_FRAMES = {"g": "8", "bf": "3", "x264-params": "scenecut=0:b-adapt=0"}


def named(folder, names):
    folder.mkdir(exist_ok=True)
    for position, name in enumerate(names):
        write_image(folder / f"{name}.png", numbered(position))
    return open_clip(folder)


@pytest.mark.parametrize(
    ("names", "intervals"),
    [
        ("JL103B_0001 JL103B_0002 JL103B_0003 JL103B_0005", [0, 1, 2, 4]),
        ("f5 f10 f15 f20", [0, 1, 2, 3]),
        ("f0 f10 f30 f40", [0, 1, 3, 4]),
        ("f1 f10 f20 f30 f40", [0, 1, 2, 3, 4]),
        ("frame-001 frame-002 frame-004", [0, 1, 3]),
        ("img_-001 img_-002 img_-003", [0, 1, 2]),
        ("t_0.25 t_0.5 t_1.0", [0, 1, 3]),
        ("t_0.5 t_1 t_1.5 t_2 t_3", [0, 1, 2, 3, 5]),
        ("t_-1.0 t_-0.5 t_0.0 t_0.5", [0, 1, 2, 3]),
        ("t-2 t-1 t0 t+1 t+3", [0, 1, 2, 3, 5]),
        ("t_-3 t_-2 t_-1", [0, 1, 2]),
        ("cam1.8 cam1.9 cam1.10 cam1.12", [0, 1, 2, 4]),
        ("a1_8 a1_9 a2_1 a2_2", [0, 1, 2, 3]),
        ("0.92m_7_L1 0.92m_8_L1 0.92m_10_L1", [0, 1, 3]),
        ("0ms 33ms 67ms 100ms 167ms", [0, 1, 2, 3, 5]),
        ("1715938200033333333 1715938200066666667 1715938200133333333", [0, 1, 3]),
        ("093058 093059 093100 093101", [0, 1, 2, 3]),
        ("09-30-58.5 09-30-59.0 09-30-59.5 09-31-00.0 09-31-01.0", [0, 1, 2, 3, 5]),
        ("000058 000059 000100 000101", [0, 1, 42, 43]),
        ("20241231235958 20241231235959 20250101000000 20250101000002", [0, 1, 2, 4]),
        ("20240517T093059.8Z 20240517T093059.9Z 20240517T093100.0Z 20240517T093100.2Z", [0, 1, 2, 4]),
        ("2024-05-17_09-30-59_800 2024-05-17_09-30-59_900 2024-05-17_09-31-00_000", [0, 1, 2]),
        ("20240517_093000_8 20240517_093000_9 20240517_093000_10 20240517_093001_11", [0, 1, 2, 3]),
        ("20240517_0001 20240517_0002 20240517_0004", [0, 1, 3]),
        ("20240517_0059 20240517_0060 20240517_0061", [0, 1, 2]),
        ("20240517_0058 20240517_0059 20240517_0100", [0, 1, 2]),
        ("20240130 20240131 20240201 20240203", [0, 1, 2, 4]),
        ("30-01-2024 31-01-2024 01-02-2024", [0, 1, 2]),
        ("12.30.2023 12.31.2023 01.01.2024", [0, 1, 2]),
        ("alpha beta gamma", [0, 1, 2]),
    ],
)
def test_names_give_the_order_and_the_spacing(tmp_path, names, intervals):
    clip = named(tmp_path, names.split())
    assert numbers_of(clip) == list(range(len(intervals)))
    assert ClipFacts.of(clip).intervals().tolist() == pytest.approx(intervals)


@given(st.sampled_from([10, 23.976, 30, 59.94, 120]), st.sets(st.integers(1, 298), max_size=100))
def test_timestamps_in_milliseconds_show_their_gaps_and_none_of_their_rounding(fps, dropped):
    kept = np.setdiff1d(np.arange(300), list(dropped))
    facts = ClipFacts(Path("clip"), len(kept), 9, 9, tuple((kept / fps).round(3)), is_assumed=True)
    assert facts.intervals().tolist() == kept.tolist()
    assert facts.rate == pytest.approx(fps, rel=1e-3)


def test_info_gives_the_capture_rate_and_the_duration_of_a_video_with_gaps(tmp_path, capsys):
    video = write_video(tmp_path / "clip.mkv", len(KEPT), milliseconds=[40 * number for number in KEPT])
    assert wakeline("info", video, "--json") == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["frames"], facts["fps"], facts["duration_s"]) == (60, 25, 3.16)


def test_a_typed_rate_keeps_the_proportions_of_a_variable_one():
    times = np.append(0, np.random.default_rng(0).uniform(0.02, 0.06, 200).cumsum())
    typed = Project(ClipFacts(Path("clip"), 201, 9, 9, tuple(times)), fps=10).times()
    assert typed / typed[-1] == pytest.approx(times / times[-1])
    assert typed[-1] == pytest.approx(20, rel=0.08)


def test_frames_past_the_known_times_follow_evenly():
    facts = ClipFacts(Path("clip"), 6, 9, 9, (0, 0.1, 0.2, 0.4), is_assumed=True)
    assert facts.intervals().tolist() == [0, 1, 2, 4, 5, 6]
    assert facts.rate == pytest.approx(10)


@pytest.mark.parametrize("kind", ["folder", "video"])
def test_missing_frames_change_no_speed_in_a_clip_its_project_or_its_crop(tmp_path, kind):
    if kind == "folder":
        clip = named(tmp_path / "clip", [f"JL103B_{number + 1:04}" for number in KEPT])
    else:
        stamps = [40 * number for number in KEPT]
        clip = open_clip(write_video(tmp_path / "clip.mkv", len(KEPT), milliseconds=stamps))
    assert "skip 19 frames" in clip.notes[0]
    project = project_with_path(clip, [(20 + 1.41 * number, 70) for number in KEPT], fps=10, gsd=1)
    save_area(project, clip, Box(10, 50, 140, 40), tmp_path / "area")
    export(project, clip, tmp_path / "job.h5")
    clip.path.rename(tmp_path / "gone")
    for file in ("job.h5", "area/tracks.h5"):
        stored = open_project(tmp_path / file, without_clip=True)[0]
        assert stored.times() == pytest.approx(np.divide(KEPT, 10))
        assert stored.time(3) == pytest.approx(0.4)
        speed = Survey(stored).all()[0].speed
        assert speed.value == pytest.approx(14.1, abs=0.01)
        assert speed.margin < 0.2


@pytest.mark.parametrize(("suffix", "codec"), [("ts", "libx264"), ("mpg", "mpeg2video")])
@pytest.mark.parametrize(
    "starts", [(10, 2), (10, 10.4), (10, 10.72), (500, 2), (2, 3600), (50, 2, 20), (95_443.3, 200)]
)
def test_joined_recordings_give_all_their_frames_in_order(tmp_path, suffix, codec, starts):
    options = B_FRAMES if codec == "libx264" else {"g": "8", "bf": "2"}
    parts = [
        write_part(tmp_path / f"part.{suffix}", range(20 * part, 20 * part + 20), start, options, codec)
        for part, start in enumerate(starts)
    ]
    (path := tmp_path / f"joined.{suffix}").write_bytes(b"".join(parts))
    clip, count = open_clip(path), 20 * len(starts)
    assert numbers_of(clip) == list(range(count))
    assert clip.times == pytest.approx(np.arange(count) / 25)
    jumps = np.random.default_rng(0).integers(count, size=12).tolist()
    assert [number_on(clip.frame(index)) for index in jumps] == jumps
    backward = range(count - 1, -1, -1)
    assert [number_on(image) for image in read_ahead(clip, backward)] == list(backward)


def test_joined_matroska_files_whose_clock_runs_backward_give_all_their_frames(tmp_path):
    parts = [
        write_part(tmp_path / "part.mkv", range(n, n + 20), start, B_FRAMES)
        for n, start in ((0, 10), (20, 2))
    ]
    (tmp_path / "joined.mkv").write_bytes(b"".join(parts))
    assert numbers_of(open_clip(tmp_path / "joined.mkv")) == list(range(40))


def test_a_clock_that_wraps_and_a_short_dropout_are_no_jumps(tmp_path):
    before = write_part(tmp_path / "part.ts", range(20), 95_443.3, B_FRAMES)
    after = write_part(tmp_path / "part.ts", range(20, 40), 95_443.3 + 2, B_FRAMES)
    (tmp_path / "clip.ts").write_bytes(before + after)
    clip = open_clip(tmp_path / "clip.ts")
    assert [number_on(clip.frame(index)) for index in (39, 5, 18, 21)] == [39, 5, 18, 21]
    assert clip.times == pytest.approx(np.r_[0:20, 50:70] / 25)
