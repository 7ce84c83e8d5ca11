"""What other tools really write is kept, or named in a note."""

import json

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.cli.running import wakeline
from tests.formats.others import (
    HEIGHT,
    WIDTH,
    coco,
    cvat,
    cvat_box,
    notes_of,
    placed,
    task,
    written,
    yolo_line,
)
from tests.formats.test_round_trips import harbour, project_of
from tracker_core import Box, Choices, WakelineError, export, load
from tracker_core.annotations.track import Track

SIZE = WIDTH, HEIGHT


def tracks_of(path, **options):
    return load(path, **options)[0].tracks


@pytest.mark.parametrize("with_score", [False, True])
@pytest.mark.parametrize("oriented", [False, True])
def test_the_track_ids_of_ultralytics_keep_crossing_cars_apart(with_score, oriented, tmp_path):
    for frame in range(4):
        lines = []
        for number, x in ((1, 0.2 + 0.1 * frame), (7, 0.5 - 0.1 * frame)):
            box = [x, 0.5, 0.2, 0.2]
            corners = [x - 0.1, 0.4, x + 0.1, 0.4, x + 0.1, 0.6, x - 0.1, 0.6]
            cells = [2, *(corners if oriented else box), *([0.75] if with_score else []), number]
            lines.append(" ".join(f"{cell:g}" for cell in cells))
        written(tmp_path / "labels" / f"cars_{frame + 1}.txt", "\n".join(lines))
    tracks = tracks_of(tmp_path / "labels", size=(100, 100))
    assert {n: [round(mark.box.x) for mark in track] for n, track in tracks.items()} == {
        1: [10, 20, 30, 40],
        7: [40, 30, 20, 10],
    }
    assert {mark.score for mark in tracks[7]} == {0.75 if with_score else 1}


def test_a_sixth_column_of_scores_is_not_taken_for_ids(tmp_path):
    written(tmp_path / "labels" / "1.txt", yolo_line(0, more="1") + yolo_line(5, more="0.5"))
    assert sorted(t.at(0).score for t in tracks_of(tmp_path / "labels", size=SIZE).values()) == [0.5, 1]


@pytest.mark.parametrize(
    "layout",
    [
        "{split}/labels/{name}.txt",
        "labels/{split}/{name}.txt",
        "obj_{split}_data/{name}.txt",
        "{split}/{name}.txt",
    ],
)
def test_every_split_of_yolo_is_read(layout, tmp_path):
    for frame in range(6):
        split = ("train", "valid", "test")[frame % 3]
        written(tmp_path / layout.format(split=split, name=f"{frame:04}"), yolo_line(frame))
    written(tmp_path / "README.roboflow.txt", "Exported")
    assert placed(tmp_path, size=SIZE) == list(range(6))
    assert "which split a frame was in is not kept" in notes_of(tmp_path, size=SIZE)


def test_every_split_of_dota_and_coco_is_read(tmp_path):
    for frame, split in enumerate(("train", "val")):
        x = 10 * frame
        line = f"imagesource:GF\ngsd:0.5\n{x} 10 {x + 20} 10 {x + 20} 30 {x} 30 ship 0\n"
        written(tmp_path / "dota" / split / "labelTxt" / f"{frame}.txt", line)
        coco(
            tmp_path / "datumaro" / "annotations" / f"instances_{split}.json",
            {frame: {"file_name": f"{frame}.png"}},
        )
        coco(
            tmp_path / "roboflow" / split / "_annotations.coco.json",
            {frame: {"file_name": f"{frame}_png.rf.ab.jpg"}},
        )
    for name in ("dota", "datumaro", "roboflow"):
        assert placed(tmp_path / name) == [0, 1]
    assert load(tmp_path / "dota")[0].gsd == 0.5 and "imagesource" in notes_of(tmp_path / "dota")


@pytest.mark.parametrize("by_way_of", ["job.h5", "job.json", "job.xml", "mot", None])
def test_classes_keep_their_numbers_and_unused_names(by_way_of, tmp_path):
    source = tmp_path / "set"
    written(source / "labels" / "0.txt", yolo_line(0, 0) + yolo_line(5, 2))
    written(source / "data.yaml", "names: [ship, buoy, aircraft]")
    if by_way_of:
        options = ["--to", "mot"] if by_way_of == "mot" else []
        assert wakeline("convert", source, tmp_path / by_way_of, "--size", "160x96", *options) == 0
        source = tmp_path / by_way_of
    assert wakeline("convert", source, tmp_path / "out", "--to", "yolo", "--size", "160x96") == 0
    (labels,) = (tmp_path / "out" / "labels").iterdir()
    assert sorted((line.split()[1][:4], line[0]) for line in labels.read_text().splitlines()) == [
        ("0.06", "0"),
        ("0.37", "2"),
    ]
    assert yaml.safe_load((tmp_path / "out" / "data.yaml").read_text())["names"] == [
        "ship",
        "buoy",
        "aircraft",
    ]


@pytest.mark.parametrize("ids", [(0, 1), (1, 805)])
def test_coco_keeps_its_category_ids(ids, tmp_path):
    categories = [{"id": number, "name": f"class {number}"} for number in ids]
    export(
        *load(coco(tmp_path / "a.json", {0: {"file_name": "0.png"}}, categories=categories))[:2],
        tmp_path / "b.json",
    )
    assert json.loads((tmp_path / "b.json").read_text())["categories"] == categories


@given(st.integers(0, 999))
@settings(max_examples=10)
def test_a_yolo_box_at_the_edge_stays_inside_as_written(tmp_path_factory, seed):
    sizes = np.random.default_rng(seed).uniform(3, 300, (40, 2))
    boxes = [Box(0, 0, w, h) if n % 2 else Box(12000 - w, 5000 - h, w, h) for n, (w, h) in enumerate(sizes)]
    out = tmp_path_factory.mktemp("yolo")
    export(project_of(*(Track(n).with_box(0, box) for n, box in enumerate(boxes))), None, out, "yolo")
    _, x, y, w, h = np.loadtxt(next(out.glob("labels/*"))).T
    assert min((x - w / 2).min(), (y - h / 2).min()) >= 0 and max((x + w / 2).max(), (y + h / 2).max()) <= 1


@pytest.mark.parametrize("tail", ["0.9 -1 -1 -1", "1 -1 -1 -1", "-1 -1 -1 0", "0.9 2 -1", "0.9 2"])
@pytest.mark.parametrize("xs", [(5, 100), (2, 5)], ids=["anywhere", "near the corner"])
def test_mot_parted_by_spaces_holds_sizes(tail, xs, tmp_path):
    rows = [f"{frame + 1} {n} {x + frame} 6 30 20 {tail}" for frame in range(3) for n, x in enumerate(xs, 1)]
    tracks = tracks_of(written(tmp_path / "r.txt", "\n".join(rows)))
    assert [track.box_at(2) for track in tracks.values()] == [(x + 2, 6, 30, 20) for x in xs]


def test_visos_corners_are_still_recognised(tmp_path):
    rows = "".join(f"{n + 1} 1 {10 * n} 10 {10 * n + 20} 30 1 -1 -1 -1\n" for n in range(3))
    for name in ("a.txt", "ship/001/gt/gt.txt"):
        assert tracks_of(written(tmp_path / name, rows))[1].box_at(2) == (20, 10, 20, 20)


def test_boxmots_index_of_the_detection_is_no_visibility(tmp_path):
    file = written(tmp_path / "r.txt", "1,1,0,10,20,20,0.9,3,0\n1,2,50,10,20,20,0.8,3,1\n")
    first = tracks_of(file)[1]
    assert (first.label, first.at(0).condition, round(first.at(0).score, 2)) == ("3", "tracked", 0.9)
    assert "column 9" in notes_of(file)


def test_visdrones_classes_and_flags_come_along(tmp_path):
    rows = [
        "1,1,0,10,20,20,1,4,0,0",
        "2,1,10,10,20,20,1,4,0,2",
        "1,0,5,5,9,9,0,0,0,0",
        "1,0,50,5,9,9,0,0,0,0",
    ]
    file = written(tmp_path / "uav.txt", "\n".join([*rows, "1,2,0,50,20,20,0,11,1,0"]))
    assert [(track.label, track.attributes) for track in tracks_of(file).values()] == [
        ("car", {"truncation": "0"}),
        ("others", {"ignored": "true", "truncation": "1", "occlusion": "0"}),
    ]
    assert "2 boxes that VisDrone marks as ignored" in notes_of(file) and "track: occlusion" in notes_of(file)
    with pytest.raises(WakelineError, match="VisDrone's labels of one picture"):
        load(written(tmp_path / "one.txt", "684,8,273,116,0,0,0,0\n406,119,265,70,1,4,0,1\n"))


def test_a_folder_of_several_sequences_needs_one_named(tmp_path):
    for name, frame in (("a", 1), ("b", 2)):
        written(tmp_path / f"{name}.txt", f"{frame + 1},1,{10 * frame},10,20,20,0.9,-1,-1,-1")
    with pytest.raises(WakelineError, match="2 videos"):
        load(tmp_path)
    assert placed(tmp_path, video="b") == [2]


def test_a_mot_export_says_what_trackeval_will_drop_and_can_write_one_class(tmp_path):
    assert "TrackEval scores only class 1" in " ".join(export(harbour(), None, tmp_path / "a.txt", "mot"))
    notes = export(harbour(), None, tmp_path / "b.txt", "mot", Choices(one_class=True))
    assert set(np.loadtxt(tmp_path / "b.txt", delimiter=",")[:, 7]) == {1} and "TrackEval" not in " ".join(
        notes
    )


def test_the_attributes_of_cvat_datumaro_and_dive_in_coco(tmp_path):
    def annotation(frame):
        return {
            "image_id": frame + 50,
            "category_id": 1,
            "bbox": [10 * frame, 10, 20, 20],
            "attributes": {"track_id": "4", "keyframe": not frame, "flag": "PA", "lit": bool(frame)},
            "dive_track_attributes": {"hull": 7},
            "dive_notes": ["blurred"],
            "ignore": 1,
        }

    images = {n: {"file_name": f"{n}.png"} for n in range(2)}
    file = coco(tmp_path / "a.json", images, annotations=[annotation(0), annotation(1)])
    track = tracks_of(file)[4]
    assert (track.attributes, track.keyframes) == ({"flag": "PA", "hull": "7", "ignored": "true"}, [0])
    assert "track: lit" in notes_of(file) and "annotations.dive_notes" in notes_of(file)


@pytest.mark.parametrize("spell", [str, float])
def test_cocos_numbers_may_be_text_or_have_a_point(spell, tmp_path):
    export(harbour(), None, tmp_path / "a.json")
    respelt = json.loads((tmp_path / "a.json").read_text(), parse_int=spell)
    plain, other = (
        load(file)[0] for file in (tmp_path / "a.json", written(tmp_path / "b.json", json.dumps(respelt)))
    )
    assert other.classes == plain.classes
    assert [(t.id, t.attributes, list(t)) for t in other.tracks.values()] == [
        (t.id, t.attributes, list(t)) for t in plain.tracks.values()
    ]


def test_datumaros_cvat_for_images_keeps_track_ids_and_attributes(tmp_path):
    inside = '<attribute name="track_id">5</attribute><attribute name="flag">PA</attribute>'
    body = "".join(
        f'<image id="{n}" name="{n}">{cvat_box(n, None, inside, z_order=2)}</image>' for n in (0, 7)
    )
    file = cvat(tmp_path / "a.xml", body)
    assert tracks_of(file)[5].attributes == {"flag": "PA"} and "box.z_order" in notes_of(file)


def with_unknown_field(name, word, place, folder):
    """A file with something that no reader knows, and how a note would name it."""
    if name == "coco":
        contents = json.loads(coco(folder / "a.json", {0: {"file_name": "0.png"}}).read_text())
        [contents, contents["images"][0], contents["annotations"][0], contents["categories"][0]][place][
            word
        ] = 5
        return written(folder / "a.json", json.dumps(contents)), word
    if name == "cvat":
        fields = [f'{word}="5"' if place == n else "" for n in range(2)]
        meta = task(0, 0, more=f"<{word}>5</{word}>" if place == 2 else "")
        box = cvat_box(0, None, f'<attribute name="{word}">5</attribute>' if place == 3 else "")
        body = f'<track id="1" {fields[0]}>{box.replace("<box", f"<box {fields[1]}")}</track>'
        return cvat(folder / "a.xml", body, meta), word
    if name == "csv":
        column = f"attribute:{word}" if place % 2 else word
        return written(
            folder / "a.csv", f"frame,x,y,w,h,{column}\n0,1,1,2,2,5\n1,1,1,2,2,{4 + place}\n"
        ), word
    if name == "viame":
        tail = [f"(atr) {word} 5", f"(trk-atr) {word} 5", f"(note) {word}", f"{word},0.1"][place]
        named = [word, word, "(note)", "less likely"][place]
        return written(folder / "a.csv", f"1,0.png,0,1,1,5,5,1,-1,ship,1,{tail}\n"), named
    if name == "yolo":
        written(folder / "labels" / "0.txt", yolo_line(0))
        return written(folder / "data.yaml", f"names: [ship]\n{word}: 5").parent, word
    if name == "dota":
        return written(folder / "a.txt", f"gsd:1\n{word}:5\n0 0 4 0 4 4 0 4 ship 0\n"), word
    written(folder / "seqinfo.ini", f"[Sequence]\n{word}=5\n")
    tail = ["1,1,1", "1,4.5,5.5,0", "1,1,0.5", "1,-1,-1,-1,5"][place]
    written(folder / "gt" / "gt.txt", f"1,1,1,1,5,5,{tail}\n")
    return folder, [word, "columns 8 to 10", "visibility", "after column 10"][place]


@pytest.mark.parametrize("name", ["coco", "cvat", "csv", "viame", "yolo", "dota", "mot"])
@given(st.from_regex(r"q[a-z]{3,8}", fullmatch=True), st.integers(0, 3))
@settings(max_examples=12)
def test_an_unknown_field_is_kept_or_named(tmp_path_factory, name, word, place):
    path, named = with_unknown_field(name, word, place, tmp_path_factory.mktemp(name))
    project, _, notes = load(path, size=SIZE)
    assert any(word in track.attributes for track in project.tracks.values()) or named in " ".join(notes)


@pytest.mark.parametrize(
    "title", ["Harbour, north\n", "Ship 3\n\nx,y,w,h\n", "x y width height\n", "吉林一号 2024\n"]
)
@pytest.mark.parametrize("row", ["1,1,4,2", "1,1,5,1,5,3,1,3"])
def test_titles_above_otb_or_vot_lines_are_passed_over(title, row, tmp_path):
    file = written(tmp_path / "a.txt", f"{title}{row}\n{row}\n")
    assert [(mark.frame, mark.box) for mark in tracks_of(file, origin=0)[1]] == [
        (n, (1, 1, 4, 2)) for n in (0, 1)
    ]


def test_a_header_that_names_other_columns_is_obeyed_or_refused(tmp_path):
    assert tracks_of(written(tmp_path / "a.txt", "x1,y1,x2,y2\n5,5,9,7\n"), origin=0)[1].box_at(0) == (
        5,
        5,
        4,
        2,
    )
    for text in ("cx,cy,w,h\n5,5,9,7\n", "id,frame,left,top,width,height\n1,2,5,5,9,7\n"):
        with pytest.raises(WakelineError, match="the columns must be"):
            load(written(tmp_path / "a.txt", text))
    with pytest.raises(WakelineError, match="line 1"):
        load(written(tmp_path / "a.txt", "n/a\n5,5,9,7\n"))


def test_a_text_result_is_scored_from_the_origin_that_its_first_box_shows(tmp_path, capsys):
    truth = written(tmp_path / "tracks" / "car.txt", "".join(f"{20 + n},30,6,4\n" for n in range(20)))
    scores = []
    for result in (tmp_path / "r.csv", tmp_path / "r.txt"):
        assert wakeline("convert", truth, result) == wakeline("score", truth, result, "--json") == 0
        scores.append(json.loads(capsys.readouterr().out)["success_auc"])
    assert scores == pytest.approx([20 / 21] * 2)


@pytest.mark.parametrize("name", ["coco", "mot", "csv", "dota"])
def test_classes_without_names_keep_their_numbers(name, tmp_path):
    written(tmp_path / "labels" / "0.txt", yolo_line(0, 8) + yolo_line(5, 2))
    export(*load(tmp_path / "labels", size=SIZE)[:2], tmp_path / "between", name)
    export(*load(tmp_path / "between", size=SIZE)[:2], tmp_path / "out", "yolo")
    assert sorted(np.loadtxt(next(tmp_path.glob("out/labels/*")))[:, 0]) == [2, 8]
    names = yaml.safe_load((tmp_path / "out" / "data.yaml").read_text())["names"]
    assert len(set(names)) == len(names) == 9


def test_a_header_counts_in_a_comment_too_and_other_columns_are_no_polygon(tmp_path):
    file = written(tmp_path / "a.txt", "# frame,id,x1,y1,x2,y2,conf\n1,1,10,20,26,30,0.9\n")
    assert tracks_of(file)[1].box_at(0) == (10, 20, 16, 10)
    header = "x_min,y_min,x_max,y_max,class_id,confidence,tracker_id,frame\n"
    with pytest.raises(WakelineError, match="the columns must be"):
        load(written(tmp_path / "b.csv", header + "10.5,20,26,30,0,0.9,4,0\n"))


def test_datumaros_cvat_splits_each_number_their_images_from_zero(tmp_path):
    for split, frames in (("train", (0, 2)), ("val", (1,))):
        images = (
            f'<image id="{n}" name="{frame}.png">{cvat_box(frame)}</image>' for n, frame in enumerate(frames)
        )
        cvat(tmp_path / f"{split}.xml", "".join(images))
    assert placed(tmp_path) == [0, 1, 2]


def test_an_assumed_size_is_not_trusted_after_a_conversion(tmp_path):
    export(*load(written(tmp_path / "a.txt", "1,1,5,5,9,9,1,1,1"))[:2], tmp_path / "a.json")
    with pytest.raises(WakelineError, match="size is not known"):
        export(*load(tmp_path / "a.json")[:2], tmp_path / "out", "yolo")
