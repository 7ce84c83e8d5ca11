import subprocess
import sys
import time

import cv2
import torch
from safetensors.numpy import load_file

from tests.cli.running import wakeline
from tracker_core.networks.profiles import PROFILES
from tracker_core.networks.weights import NETWORKS, read_weights
from wakeline_resources import weights_path

COMPACT = weights_path("siammas", "compact")


def test_train_is_seeded_and_makes_weights_that_track_accepts(lane_folder, tmp_path):
    for name in "ab":
        assert (
            wakeline("train", "--steps", 2, "--device", "cpu", "--out", tmp_path / f"{name}.safetensors") == 0
        )
    a, b = (load_file(tmp_path / f"{name}.safetensors") for name in "ab")
    assert all((a[key] == b[key]).all() for key in a)
    assert (
        "wakeline train --tracker siammas --steps 2 --seed 0 --out a.safetensors"
        in (tmp_path / "a.md").read_text()
    )
    assert cv2.imread(str(tmp_path / "a.loss.png")) is not None
    weights = ["--weights", tmp_path / "a.safetensors"]
    assert (
        wakeline("track", lane_folder, "--box", "45,38,32,14@0:3", *weights, "--out", tmp_path / "out.csv")
        == 0
    )


def test_a_killed_run_goes_on_from_its_checkpoint_and_no_other_run_does(tmp_path, capsys):
    command = [
        "train",
        "--steps",
        "60",
        "--batch",
        "4",
        "--device",
        "cpu",
        "--out",
        str(tmp_path / "w.safetensors"),
    ]
    program = "import tracker_core.training.loop as l, wakeline.cli as c; l.CHECKPOINT_SECONDS = 0; c.main()"
    with subprocess.Popen([sys.executable, "-c", program, *command]) as process:
        while process.poll() is None and not (tmp_path / "w.checkpoint").exists():
            time.sleep(0.005)
        process.kill()
    assert not (tmp_path / "w.safetensors").exists()
    assert wakeline(*command, "--seed", 1) == 1
    assert "unfinished run of another job" in capsys.readouterr().err
    assert wakeline(*command) == 0
    out, err = capsys.readouterr()
    assert "taking up the checkpoint" in err and "60 batches of 4" in out
    assert not (tmp_path / "w.checkpoint").exists()


def test_fine_tuning_on_a_project_reports_before_and_after(lane, lane_folder, tmp_path, capsys):
    boxes = [word for mover in lane.movers[:2] for word in ("--box", f"{lane.box(mover, 0)}@0:30")]
    assert wakeline("track", lane_folder, *boxes, "--out", tmp_path / "job.h5") == 0
    options = ["--from", COMPACT, "--data", tmp_path / "job.h5", "--steps", 3]
    assert wakeline("train", *options, "--out", tmp_path / "w.safetensors") == 0
    card = capsys.readouterr().out
    assert "job.h5 (Wakeline project; 2 track(s))" in card and "| before " in card and "| after " in card
    before, after = (
        read_weights(path).tensors["head.adapter.weight"] for path in (COMPACT, tmp_path / "w.safetensors")
    )
    assert 0 < (after - before).abs().max() < 0.01


def test_a_siamfc_checkpoint_seeds_the_papers_recipe(lane_set, tmp_path):
    siamfc = NETWORKS["siammca"](PROFILES["siammca"]["siamfc"]).state_dict()
    torch.save(siamfc, tmp_path / "siamfc.pth")
    options = [
        "--recipe",
        "siammca-paper",
        "--from",
        tmp_path / "siamfc.pth",
        "--data",
        lane_set,
        "--steps",
        1,
        "--batch",
        2,
    ]
    assert wakeline("train", *options, "--out", tmp_path / "w.safetensors") == 0
    trained, key = read_weights(tmp_path / "w.safetensors"), "backbone.conv3.0.weight"
    assert trained.profile.name == "paper"
    assert (
        torch.corrcoef(torch.stack([trained.tensors[key].float().flatten(), siamfc[key].flatten()]))[0, 1]
        > 0.9
    )


def test_no_steps_only_sets_the_threshold(tmp_path, monkeypatch):
    monkeypatch.setattr("tracker_core.training.loop._HELD_OUT_COMPACT", 64)
    assert wakeline("train", "--from", COMPACT, "--steps", 0, "--out", tmp_path / "w.safetensors") == 0
    before, after = read_weights(COMPACT), read_weights(tmp_path / "w.safetensors")
    assert all(torch.equal(after.tensors[key], value) for key, value in before.tensors.items())
    assert after.threshold != before.threshold
