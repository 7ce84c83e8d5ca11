"""Checking and timing a device on a rendered clip, with nothing that has to be downloaded."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from tracker_core.geometry import Box
from tracker_core.media.in_memory import MemoryClip
from tracker_core.networks.crops import Crop
from tracker_core.networks.device import choose_device
from tracker_core.networks.model import Model, cpu_runner, gpu_runner
from tracker_core.networks.profiles import PROFILES
from tracker_core.networks.runners import HostRunner, Pair, Runner
from tracker_core.networks.siamese import SiameseNetwork
from tracker_core.networks.weights import NETWORKS, Weights
from tracker_core.progress import Progress
from tracker_core.tracking.engine import Engine, Recorder
from tracker_core.tracking.loading import load_matcher, matcher_of
from tracker_core.tracking.matching.matcher import Matcher
from tracker_core.tracking.settings import TRACKERS, Settings, Target
from tracker_core.training.renderer.harbour import FRAMES, harbour

_CROWD, _AGREEMENT = 300, 0.5
_SECONDS_A_TIMING = 40
_PEAK = 8.0


class Finding(NamedTuple):
    name: str
    value: float
    goal: float
    """On an H100, if it is a speed."""
    is_speed: bool = True


def check_device(name: str, progress: Progress, frames: int = FRAMES) -> Iterator[Finding]:
    """Speeds are the whole engine's, over the second half of a run, with the frames decoded already."""
    device, scene, images = choose_device(name), harbour(), []
    for frame in range(frames):
        images.append(scene.render(frame))
        progress(frame, frames)
    clip, boxes = MemoryClip("harbour", images), [scene.box(mover, 0) for mover in scene.movers]
    targets = [Target(box) for box in boxes if box.overlaps_frame(clip.width, clip.height)]
    for tracker in TRACKERS:
        own, cpus = (
            _boxes(clip, targets, load_matcher(Settings(tracker), on)) for on in (str(device), "cpu")
        )
        share = np.isclose(own, cpus, rtol=0, atol=_AGREEMENT, equal_nan=True).all(axis=1).mean()
        yield Finding(
            f"compact {tracker}: % of boxes within 0.5 px of the CPU's", 100 * share, 99, is_speed=False
        )
    in_the_open = [Target(boxes[1])]
    rate = _rate(clip, in_the_open, _seeded("siammas", device))
    yield Finding("paper siammas, nine scale pairs: frames a second", rate, 300)
    plain = _rate(clip, in_the_open, _seeded("siammas", device, plain=True))
    yield Finding("that, over plain eager float32", rate / plain, 3)
    yield Finding(
        "paper siammca: frames a second", _rate(clip, in_the_open, _seeded("siammca", device)), 1000
    )
    rng = np.random.default_rng(0)
    crowd = [
        Target(Box(*(each.box + rng.uniform(0, 0.5, 4)).tolist())) for each in islice(cycle(targets), _CROWD)
    ]
    rate = _rate(clip, crowd, load_matcher(Settings(), str(device)))
    yield Finding(f"compact siammas, {_CROWD} targets: frames a second", rate, 30)


def _boxes(clip: MemoryClip, targets: Sequence[Target], matcher: Matcher) -> np.ndarray:
    return np.concatenate([run.steps["box"] for run in Recorder(clip, targets, matcher).record()])


def _rate(clip: MemoryClip, targets: Sequence[Target], matcher: Matcher) -> float:
    """The first half of the run is for graphs to be recorded and helpers to load."""
    times: list[float] = []
    with closing(Engine(clip, targets, matcher).run()) as results:
        for _ in results:
            times.append(time.perf_counter())
            if len(times) > 3 and times[-1] - times[0] > _SECONDS_A_TIMING:
                break
    later = times[(len(times) - 1) // 2 :]
    return (len(later) - 1) / (later[-1] - later[0])


def _seeded(tracker: str, device: torch.device, *, plain: bool = False) -> Matcher:
    torch.manual_seed(0)
    network = NETWORKS[tracker](profile := PROFILES[tracker]["paper"])
    weights = Weights(Path("seeded"), tracker, profile, 0.5, network.state_dict(), on_imagenet=False)
    if plain:
        runner: Runner = _Eager(network.eval().to(device), device)
    else:
        runner = cpu_runner(weights) if device.type == "cpu" else gpu_runner(weights, device)
    return matcher_of(Model(tracker, profile, _Sighted(runner), weights.threshold, ""), Settings(tracker))


class _Eager(HostRunner):
    """The yardstick: the modules as they are written, in one batch, on crops that the host cuts."""

    def __init__(self, network: SiameseNetwork, device: torch.device) -> None:
        self._network, self._device = network, device

    @torch.inference_mode()
    def templates(self, crops: np.ndarray) -> list[np.ndarray]:
        return [
            each.cpu().numpy() for each in self._network.template(torch.from_numpy(crops).to(self._device))
        ]

    @torch.inference_mode()
    def answer(self, crops: np.ndarray, kernels: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
        inputs = (torch.from_numpy(each).to(self._device) for each in (crops, kernels, rows))
        return [each.cpu().numpy() for each in self._network.respond(*inputs)]


class _Sighted:
    """Seeded weights see nothing, and the engine would time a search for a lost target. So once all the work
    is done, the maps are given a peak at the prediction, and the anchor keeps the box on its ship."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self.device, self.device_name, self.batch = runner.device, runner.device_name, runner.batch

    def templates(self, crops: np.ndarray) -> list[np.ndarray]:
        return self._runner.templates(crops)

    def respond(self, crops: Sequence[Crop], pairs: Sequence[Pair]) -> list[np.ndarray]:
        pixels, logits, *boxes = self._runner.respond(crops, pairs)
        middle = logits.shape[-1] // 2
        logits[...] = -_PEAK
        logits[..., middle, middle] = _PEAK
        return [pixels, logits, *map(np.zeros_like, boxes)]
