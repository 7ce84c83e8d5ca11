"""The generated scenes show what their truth says, and keep the sealed ground apart."""

import csv
import re
from dataclasses import replace
from itertools import product

import cv2
import numpy as np
import pytest

from benchmarks.robustness.scenes import catalogue
from benchmarks.robustness.scenes.generating import generate
from benchmarks.robustness.scenes.kinds import KINDS
from benchmarks.robustness.suites import cases
from benchmarks.robustness.views import mapped
from tests.conftest import shared
from tracker_core.geometry import Box, centres
from tracker_core.training.sealed_ground import is_sealed


@pytest.fixture(scope="module", autouse=True)
def stills():
    return shared("stills")


def test_a_quarter_of_the_tiles_is_sealed_and_none_lies_near_an_open_one(stills):
    with (stills / "files.csv").open() as file:
        tiles = [row for row in csv.DictReader(file) if row["file"].startswith("ground/mass-")]
    assert sum(is_sealed(row["file"]) for row in tiles) == round(len(tiles) / 4)
    places = {True: [], False: []}
    for row in tiles:
        # Where a source has such a name, it is the tile's easting and northing in hundreds of metres.
        if found := re.search(r"(\d{4})(\d{4})_15", row["source"]):
            places[is_sealed(row["file"])].append(100 * np.array(found.groups(), int))
    gaps = [np.abs(one - other).max() - 1500 for one, other in product(*places.values())]
    assert min(gaps) >= 1500


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_has_targets_that_start_in_clear_view_on_open_ground(kind):
    truth = generate(kind, 1).truth
    assert not is_sealed(truth.tile)
    assert len(truth.boxed) >= 2
    assert truth.is_clear[truth.boxed, truth.first_frames].all()
    assert (
        np.abs(centres(truth.first_boxes) - centres(truth.boxes[truth.boxed, truth.first_frames])).max() < 1.5
    )


def test_sealed_scenes_use_sealed_ground_and_are_listed_only_on_request():
    assert all(is_sealed(generate(kind, 0, sealed=True).truth.tile) for kind in ("open-water", "aircraft"))
    names = {case.name for case in cases("scenes")}
    assert {case.name for case in cases("quick")} < names
    assert names.isdisjoint(case.name for case in cases("scenes", sealed=True))


def test_a_mover_changes_the_picture_inside_its_box_unless_it_is_hidden():
    scene = generate("covers", 0)
    truth = scene.truth
    camera = replace(scene.camera, noise=0)

    def picture(frame, movers):
        world = replace(scene.world, movers=movers, raised=[False] * len(movers))
        rng = np.random.default_rng(0)
        return camera.film(rng, world.render(rng, frame), frame).astype(int)

    covered = [mover for mover in truth.boxed if truth.is_hidden[mover].any()]
    assert len(covered) >= 4
    for mover in covered[:4]:
        own = [scene.world.movers[mover]]
        clear = np.flatnonzero(truth.is_clear[mover])[-1]
        change = np.abs(picture(clear, own) - picture(clear, [])).sum(axis=2)
        inside = change[Box(*truth.boxes[mover, clear]).pixels_within(*truth.size).slices]
        assert inside.max() > 20 and inside.sum() > 0.7 * change.sum()
        hidden = truth.visibility[mover].argmin()
        assert np.abs(picture(hidden, own) - picture(hidden, [])).sum() < 0.1 * change.sum()


def test_the_video_follows_the_camera_maps_and_is_made_only_once(monkeypatch):
    listed = next(case for case in cases("quick") if case.name == "turning-view-01")
    case = listed.load()
    truth = case.scene
    with case.clip as clip:
        first, last = (cv2.cvtColor(clip.frame(n), cv2.COLOR_BGR2GRAY) for n in (0, len(clip) - 1))
    points = np.array([[[60.0, 60], [260, 80], [160, 260]]])
    ground = mapped(points, cv2.invertAffineTransform(truth.cameras[0])[None])
    expected = mapped(ground, truth.cameras[-1:])[0] - 0.5
    guess = cv2.getAffineTransform(np.float32(points[0] - 0.5), np.float32(expected + 1))
    _, fitted = cv2.findTransformECC(first, last, np.float32(guess), cv2.MOTION_AFFINE)
    assert np.abs(mapped(points - 0.5, fitted[None])[0] - expected).max() < 0.2
    places = mapped(truth.places[:, :, None], truth.cameras)[:, :, 0]
    assert np.abs(places - centres(truth.boxes)).max() < 0.01

    assert np.array_equal(generate("turning-view", 1).truth.boxes, truth.boxes)
    monkeypatch.delattr(catalogue, "generate")
    assert listed.load().targets == case.targets
    assert all(target.last is None for target in case.targets)
