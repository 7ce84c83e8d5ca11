import csv
import json
import shutil
from xml.etree import ElementTree

import cv2
import pytest

from tests.cli.running import wakeline


def printed(capsys, *arguments):
    capsys.readouterr()
    assert wakeline(*arguments, "--json") == 0
    return json.loads(capsys.readouterr().out)


@pytest.fixture
def short_set(lane_set, tmp_path):
    """The first 24 frames of the ship."""
    clip = tmp_path / "set" / "ship"
    (clip / "img").mkdir(parents=True)
    for path in sorted((lane_set / "lane/img").iterdir())[:24]:
        shutil.copy(path, clip / "img")
    (clip / "groundtruth.txt").write_text(
        "".join((lane_set / "lane/tracks/ship.txt").read_text().splitlines(True)[:24])
    )
    return clip.parent


def test_evaluate_writes_tables_plots_and_results_that_score_the_same_again(lane_set, tmp_path, capsys):
    mas, mca = printed(capsys, "evaluate", lane_set, "--tracker", "siammas,siammca", "--out", tmp_path)
    assert (mas["tracker"], mca["tracker"], mas["sequences"]) == ("siammas", "siammca", 3)
    assert mas["precision_5"] > 0.9 and mas["hidden_reported"] > 0.8 and mas["fps"] > 0
    again = printed(capsys, "score", lane_set, tmp_path / "results/siammas")
    for key in ("success_auc", "precision_5", "normalised_precision", "f_score"):
        assert again[key] == pytest.approx(mas[key], abs=2e-3)
    rows = list(csv.DictReader((tmp_path / "sequences.csv").read_text().splitlines()))
    assert [row["sequence"] for row in rows] == ["lane-anchored", "lane-car", "lane-ship"] * 2
    assert f"{mca['success_auc']:.3f}" in (tmp_path / "attributes.md").read_text()
    assert cv2.imread(str(tmp_path / "ope_precision.png")).std() > 10
    assert ElementTree.parse(tmp_path / "ope_success.svg").getroot().tag.endswith("svg")


def test_sre_and_tre_make_their_runs(short_set, tmp_path, capsys):
    sre, tre = printed(
        capsys, "evaluate", short_set, "--protocol", "sre", "--protocol", "tre", "--out", tmp_path
    )
    assert tre["success_auc"] > sre["success_auc"] > 0.4
    assert len(list((tmp_path / "results/siammas/sre").iterdir())) == 12
    lengths = [
        len(path.read_text().splitlines()) for path in sorted((tmp_path / "results/siammas/tre").iterdir())
    ]
    assert lengths == [24, 23, 22, 21, 20]


def test_later_labels_change_no_box_but_do_reset_a_vot_run(short_set, tmp_path, capsys):
    assert wakeline("evaluate", short_set, "--out", tmp_path / "true") == 0
    labels = short_set / "ship/groundtruth.txt"
    lines = labels.read_text().splitlines()
    lines[8] = "250,200,20,20"
    labels.write_text("\n".join(lines))
    _, vot = printed(capsys, "evaluate", short_set, "--protocol", "ope,vot", "--out", tmp_path / "false")
    assert (
        len({(tmp_path / each / "results/siammas/ship.txt").read_text() for each in ("true", "false")}) == 1
    )
    result = (tmp_path / "false/results/siammas/baseline/ship/ship_001.txt").read_text().splitlines()
    assert "".join(line if len(line) == 1 else "." for line in result) == "1.......200001.........."
    assert vot["failures"] == 1
    (tmp_path / "false/results/siammas/ship.txt").unlink()
    assert printed(capsys, "score", short_set, tmp_path / "false/results/siammas")["eao"] == pytest.approx(
        vot["eao"], abs=1e-3
    )


def test_ablations_switch_each_part_off(short_set, capsys):
    rows = printed(capsys, "evaluate", short_set, "--tracker", "siammas,siammca", "--ablations")
    assert [row["tracker"] for row in rows] == [
        *(
            f"siammas{end}"
            for end in (
                "",
                "-no-multi-scale",
                "-no-kalman",
                "-no-partition-search",
                "-no-background-cue",
                "-no-ground-difference",
                "-no-hypotheses",
                "-no-rivals",
                "-no-paper-parts",
            )
        ),
        *(
            f"siammca{end}"
            for end in (
                "",
                "-no-channel-attention",
                "-no-level-fusion",
                "-no-background-cue",
                "-no-ground-difference",
                "-no-hypotheses",
                "-no-rivals",
                "-no-paper-parts",
            )
        ),
    ]
    assert len({row["f_score"] for row in rows}) > 6


def test_a_broken_video_is_left_out_and_said_to_be(short_set, capsys):
    shutil.copytree(short_set / "ship", short_set / "torn")
    (short_set / "torn/img/0009.png").write_text("torn")
    assert wakeline("evaluate", short_set, "--json") == 1
    out, err = capsys.readouterr()
    assert list(json.loads(out)[0]["by_sequence"]) == ["ship"]
    assert "left out" in err and "0009.png" in err


def test_one_run_scores_the_same_from_each_kind_of_file(lane, lane_set, tmp_path, capsys):
    truth, box = lane_set / "lane/tracks/ship.txt", lane.box(lane.movers[0], 0)
    for name in ("a.csv", "a.h5", "a.txt"):
        assert wakeline("track", lane_set / "lane", "--box", box, "--out", tmp_path / name) == 0
    results = [[tmp_path / "a.csv"], [tmp_path / "a.h5"], [tmp_path / "a.txt", "--result-origin", 1]]
    figures = [printed(capsys, "score", truth, *result)["success_auc"] for result in results]
    assert figures == pytest.approx([figures[0]] * 3, abs=1e-3) and figures[0] > 0.6
    assert printed(capsys, "score", tmp_path / "a.h5", tmp_path / "a.txt")["success_auc"] == pytest.approx(
        20 / 21
    )


def test_results_that_cannot_be_paired_are_refused(tmp_path, capsys):
    (tmp_path / "truth.txt").write_text("1,1,5,5\n" * 3)
    (tmp_path / "short.txt").write_text("1,1,5,5\n" * 2)
    (tmp_path / "two.csv").write_text("track,frame,x,y,w,h\n1,0,9,9,5,5\n2,0,1,1,5,5\n2,1,1,1,5,5\n")
    for name, cause in (("short.txt", "has 2 lines, but the truth has 3"), ("two.csv", "it has 1, 2")):
        assert wakeline("score", tmp_path / "truth.txt", tmp_path / name) == 1
        assert cause in capsys.readouterr().err
    assert (
        printed(capsys, "score", tmp_path / "truth.txt", tmp_path / "two.csv", "--track", 2)["precision_5"]
        == 2 / 3
    )


def test_names_stay_text_in_tables_and_plots(tmp_path):
    name = "=$\\bad{$ <b>|_"
    for folder in ("truth", name):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.txt").write_text("1,1,5,5\n" * 3)
    assert wakeline("score", tmp_path / "truth", tmp_path / name, "--out", tmp_path / "out") == 0
    assert (
        next(csv.DictReader((tmp_path / "out/summary.csv").read_text().splitlines()))["tracker"] == f"'{name}"
    )
    assert r"\<b\>\|" in (tmp_path / "out/summary.md").read_text()
    ElementTree.parse(tmp_path / "out/ope_success.svg")
