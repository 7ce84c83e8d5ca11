"""Which frame a label belongs to."""

import zipfile

import pytest

from tests.clips import numbers_of, write_video
from tests.formats.others import coco, cvat, cvat_box, notes_of, pictures, placed, task, written, yolo_line
from tests.formats.test_round_trips import harbour
from tracker_core import Choices, WakelineError, export, load, open_clip, open_project

ALL = list(range(12))


@pytest.fixture
def folder(tmp_path):
    return pictures(tmp_path / "clip", [f"{n + 1:04}.png" for n in ALL])


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("video") / "harbour.mp4", 12)


DECORATIONS = {
    "as it is": "{n:04}.png",
    "another suffix and folder": "C:\\data\\images\\{n:04}.JPG",
    "Roboflow": "{n:04}_png.rf.{n:032x}.jpg",
    "Label Studio": "/data/upload/3/{hash:08x}-{n:04}.png",
    "Label Studio, local files": "{hash:08x}__frames%2F{n:04}.png",
    "a sequence's name": "harbour_{n:04}.png",
}


def decorated(pattern, frame):
    return pattern.format(n=frame + 1, hash=(frame * 0x9E3779B1 + 0xA0000000) % 2**32)


@pytest.mark.parametrize("pattern", DECORATIONS.values(), ids=DECORATIONS)
@pytest.mark.parametrize("field", [None, "frame_id", "frame_index"])
def test_coco_goes_by_the_clips_names_whatever_its_numbers(pattern, field, folder, tmp_path):
    images = {n: {"file_name": decorated(pattern, n), field or "license": n + 1} for n in (3, 4, 9)}
    assert placed(coco(tmp_path / "a.json", images), clip=folder) == [3, 4, 9]


@pytest.mark.parametrize(
    "pattern", [each for each in DECORATIONS.values() if "\\" not in each and "/" not in each]
)
def test_yolo_goes_by_the_clips_names(pattern, folder, tmp_path):
    for frame in (3, 4, 9):
        written((tmp_path / "set" / decorated(pattern, frame)).with_suffix(".txt"), yolo_line(frame))
    assert placed(tmp_path / "set", clip=folder) == [3, 4, 9]


@pytest.mark.parametrize("pattern", ["{hash:08x}-{n}.png", "{n}_png.rf.{hash:032x}.png"])
def test_a_tools_own_hashed_pictures_are_a_clip_in_order(pattern, tmp_path):
    names = [decorated(pattern, n) for n in ALL]
    clip = pictures(tmp_path / "images", names)
    assert numbers_of(open_clip(clip)) == ALL
    assert placed(coco(tmp_path / "a.json", {n: {"file_name": names[n]} for n in (2, 10)}), clip=clip) == [
        2,
        10,
    ]


@pytest.mark.parametrize("with_clip", [False, True])
def test_a_frame_id_that_lists_every_picture_from_one_counts_from_one(with_clip, video, tmp_path):
    images = {n: {"file_name": f"img1/{n + 1:06}.jpg", "frame_id": n + 1} for n in ALL}
    assert placed(coco(tmp_path / "a.json", images), clip=video if with_clip else None) == ALL


def test_made_up_names_are_not_taken_for_those_of_frames_extracted_from_one(tmp_path):
    clip = pictures(tmp_path / "clip", [f"frame_{n + 1:06}.png" for n in ALL])
    images = {n: {"file_name": f"frame_{n:06}.jpg", "frame_index": n} for n in ALL}
    assert placed(coco(tmp_path / "a.json", images), clip=clip) == ALL
    track = f'<track id="1">{cvat_box(5)}{cvat_box(6, outside=1)}</track>'
    assert placed(cvat(tmp_path / "a.xml", track, task(0, 11)), clip=clip) == [5]


@pytest.mark.parametrize("clip", ["folder", "video", None])
def test_cvat_for_images_with_ids_in_text_order_goes_by_name(clip, video, tmp_path):
    names = [f"{n + 1}.png" for n in ALL]
    body = "".join(
        f'<image id="{number}" name="{name}">{cvat_box(names.index(name), label="ship")}</image>'
        for number, name in enumerate(sorted(names))
    )
    clips = {"folder": pictures(tmp_path / "clip", names), "video": video, None: None}
    assert placed(cvat(tmp_path / "a.xml", body), clip=clips[clip]) == ALL


def test_an_annotation_rate_moves_boxes_to_the_videos_frames(tmp_path):
    clip = write_video(tmp_path / "clip.mp4", 14, milliseconds=[round(n * 1000 / 30) for n in range(14)])
    images = {6 * n: {"file_name": f"frame_{n:06}.jpg", "frame_index": n, "video_id": 1} for n in range(3)}
    file = coco(tmp_path / "a.json", images, videos=[{"id": 1, "name": "clip", "annotation_fps": 5}])
    assert placed(file, clip=clip) == [0, 6, 12]
    rows = "".join(
        f"1,00:00:00.{2 * n}00000,{n},{60 * n},10,{60 * n + 20},30,1,-1,ship,1\n" for n in range(3)
    )
    assert placed(written(tmp_path / "rate.csv", f"# metadata,fps: 5\n{rows}"), clip=clip) == [0, 6, 12]
    assert placed(written(tmp_path / "times.csv", rows), clip=clip) == [0, 6, 12]
    with pytest.raises(WakelineError, match="higher rate"):
        load(written(tmp_path / "fast.csv", f"# metadata,fps: 300\n{rows}"), clip=clip)


def test_a_cvat_track_without_a_closing_box_lasts_to_the_end(tmp_path):
    body = f'<track id="0" label="ship">{cvat_box(0)}{cvat_box(40, occluded=1)}</track>'
    body += f'<track id="1" label="ship">{cvat_box(0)}{cvat_box(3, outside=1)}</track>'
    body += f'<track id="2" label="ship">{cvat_box(98)}</track>'
    held, closed, lone = load(cvat(tmp_path / "a.xml", body, task(0, 99)))[0].tracks.values()
    assert (held.span, closed.span, lone.span) == (range(100), range(3), range(98, 99))
    assert (held.box_at(20).x, held.box_at(99).x, held.at(99).condition) == (200, 400, "hidden")


def test_a_cvat_task_with_a_start_and_a_step_fits_its_video_and_its_own_pictures(video, tmp_path):
    def export_with(boxes):
        return cvat(tmp_path / "a.xml", f'<track id="0">{boxes}</track>', task(2, 11, 3, tag="job"))

    assert placed(export_with(cvat_box(2) + cvat_box(11)), clip=video) == [2, 5, 8, 11]
    own = pictures(tmp_path / "images", [f"frame_{n:06}.PNG" for n in (2, 5, 8, 11)])
    assert placed(export_with(cvat_box(0, 2) + cvat_box(3, 11)), clip=own) == [0, 1, 2, 3]


def test_a_cvat_project_gives_the_task_of_the_clip_without_its_offset(video, tmp_path):
    tasks = task(0, 29, more="<id>4</id><name>first</name>")
    tasks += task(0, 11, more="<id>9</id><name>second</name><source>harbour.mp4</source>")
    body = f'<track id="0" task_id="4">{cvat_box(1)}</track>'
    body += f'<track id="1" task_id="9">{cvat_box(2, 32)}{cvat_box(11, 41)}</track>'
    file = cvat(tmp_path / "a.xml", body, f"<project><tasks>{tasks}</tasks></project>")
    assert placed(file, clip=video) == placed(file, video="second") == list(range(2, 12))
    assert "left out 1 other video" in notes_of(file, clip=video)
    with pytest.raises(WakelineError, match=r"2 videos \(first, second\); name one with --video"):
        load(file)


def test_mot_goes_by_the_numbers_of_the_pictures_beside_it(tmp_path):
    numbers = [1, 2, 5, 6, 9, 10, 11, 12]
    clip = pictures(tmp_path / "seq" / "img1", [f"{n:06}.jpg" for n in numbers])
    rows = "".join(f"{numbers[n]},1,{10 * n},10,20,20,1,1,1\n" for n in (1, 2, 3))
    assert placed(written(tmp_path / "seq" / "gt" / "gt.txt", rows), clip=clip) == [1, 2, 3]


@pytest.mark.parametrize(
    ("pattern", "first"),
    [("harbour_{}", 1), ("frame_{:06}", 0)],
    ids=["Ultralytics", "CVAT"],
)
def test_a_videos_labels_count_as_their_tool_does(pattern, first, video, tmp_path):
    for frame in (4, 5):
        written(tmp_path / "labels" / f"{pattern.format(frame + first)}.txt", yolo_line(frame))
    assert placed(tmp_path / "labels", clip=video) == [4, 5]


def test_numbers_that_may_count_from_zero_or_one_are_refused_until_told(video, tmp_path):
    for frame in (4, 5):
        written(tmp_path / "labels" / f"shot{frame + 1:03}.txt", yolo_line(frame))
    with pytest.raises(WakelineError, match=r"from 0 or from 1; .*--first-frame"):
        load(tmp_path / "labels", clip=video)
    assert placed(tmp_path / "labels", clip=video, first_frame=1) == [4, 5]
    assert placed(written(tmp_path / "r.txt", "0,1,0,10,20,20,0.9,-1,-1,-1"), first_frame=0) == [0]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["0002.png", "0040.png"], "only some of its pictures are in the clip"),
        (["0002_png.rf.aa.jpg", "0002_png.rf.bb.jpg"], "augmented copies"),
        (["north.png", "south.png"], "neither the names nor their count"),
        (["a/0001.png", "b/0001.png"], "name one with --video"),
    ],
)
def test_what_is_ambiguous_is_refused(names, cause, folder, tmp_path):
    with pytest.raises(WakelineError, match=cause):
        load(coco(tmp_path / "a.json", {n: {"file_name": name} for n, name in enumerate(names)}), clip=folder)


def test_a_clip_that_is_part_of_the_file_takes_its_own_boxes_and_names_the_rest(tmp_path):
    clip = pictures(tmp_path / "clip", ["0001.png", "0002.png", "0003.png"])
    file = coco(tmp_path / "a.json", {n: {"file_name": f"{n + 1:04}.png"} for n in ALL})
    assert placed(file, clip=clip) == [0, 1, 2]
    assert "left out 9 boxes on pictures not in the clip" in notes_of(file, clip=clip)


@pytest.mark.parametrize("name", ["coco", "cvat", "mot", "yolo", "dota", "viame", "csv", "got10k"])
def test_an_export_with_frames_fits_the_video_and_its_own_pictures(name, video, tmp_path):
    project, clip = open_project(video)
    track = harbour().tracks[1]
    project.tracks = {1: track.with_rows(track.between(4, 8))}
    export(project, clip, tmp_path / "set", name, Choices(frames="png"))
    first_picture = min((tmp_path / "set").rglob("*.png"))
    for own_clip in (video, first_picture.parent):
        back, opened, _ = load(tmp_path / "set", clip=own_clip)
        (found,) = back.tracks.values()
        first = next(mark for mark in found if mark.box)
        assert first.box == pytest.approx(track.box_at(4), abs=0.01)
        assert (opened.frame(first.frame) == clip.frame(4)).all()


@pytest.mark.parametrize("name", ["cvat", "coco", "mot", "yolo"])
def test_a_zip_reads_as_its_folder_does(name, tmp_path):
    export(harbour(), None, tmp_path / "set", name)
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for file in (tmp_path / "set").rglob("*"):
            archive.write(file, file.relative_to(tmp_path))
    zipped, plain = (load(tmp_path / each, size=(12000, 5000))[0] for each in ("set.zip", "set"))
    assert [(t.label, list(t)) for t in zipped.tracks.values()] == [
        (t.label, list(t)) for t in plain.tracks.values()
    ]


def test_the_labels_of_two_videos_in_one_folder_are_not_joined(video, tmp_path):
    for frame in range(6):
        written(tmp_path / "labels" / f"harbour_{frame + 1}.txt", yolo_line(frame))
        written(tmp_path / "labels" / f"airport_{frame + 1}.txt", yolo_line(9))
    assert placed(tmp_path / "labels", clip=video) == list(range(6))
    with pytest.raises(WakelineError, match="2 videos"):
        load(tmp_path / "labels", size=(160, 96))


def test_cvats_names_for_a_video_are_told_from_those_of_ffmpeg(tmp_path):
    clip = pictures(tmp_path / "clip", [f"frame_{n + 1:06}.png" for n in ALL])
    of_the_video = f'<image id="5" name="frame_000005">{cvat_box(5)}</image>'
    of_the_pictures = f'<image id="5" name="frame_000006.png">{cvat_box(5)}</image>'
    for body in (of_the_video, of_the_pictures):
        assert placed(cvat(tmp_path / "a.xml", body), clip=clip) == [5]
    labels = written(tmp_path / "labels" / "frame_000005.txt", yolo_line(5)).parent
    assert "give --first-frame 0" in notes_of(labels, clip=clip)
    assert placed(labels, clip=clip, first_frame=0) == [5]


def test_without_a_clip_numbered_pictures_go_by_their_numbers(tmp_path):
    pictures(tmp_path / "images", ["0003.png", "0004.png"])
    for frame in (2, 3):
        written(tmp_path / "labels" / f"{frame + 1:04}.txt", yolo_line(frame))
    assert placed(tmp_path) == [2, 3]
