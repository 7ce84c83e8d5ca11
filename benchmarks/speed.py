"""Steps a second, a step being one target on one frame. Everything but decoding is counted."""

import time

from benchmarks.data import data_folder, target_of, videos_in
from tracker_core import Settings, Target, track
from tracker_core.geometry import Image
from tracker_core.media.clip import Clip
from tracker_core.tracking.settings import TRACKERS


class DecodedClip(Clip):
    def __init__(self, clip: Clip) -> None:
        super().__init__(clip.path, len(clip), clip.width, clip.height, clip.fps)
        self._images = list(clip.frames(range(len(clip))))

    def _read(self, index: int) -> Image:
        return self._images[index]


def timed(clip: Clip, targets: list[Target], tracker: str) -> tuple[int, float]:
    """Steps, and the seconds of the faster of two runs: the first may load torch, or meet a busy machine."""
    seconds = []
    for _ in range(2):
        began = time.perf_counter()
        project = track(clip, targets, Settings(tracker), device="cpu")
        seconds.append(time.perf_counter() - began)
    return sum(len(found.span) for found in project.tracks.values()), min(seconds)


def main() -> None:
    print("| Clip | Tracker | One target | Its slowest track | All targets at once |\n|---|---|---|---|---|")
    for video in videos_in(data_folder("satellite")):
        clip = DecodedClip(video.read()[0].frames.open())
        targets = [target_of(reference) for reference in video.read()]
        for tracker in TRACKERS:
            alone = [timed(clip, [target], tracker) for target in targets]
            mean = sum(steps for steps, _ in alone) / sum(seconds for _, seconds in alone)
            slowest = min(steps / seconds for steps, seconds in alone)
            steps, seconds = timed(clip, targets, tracker)
            together = f"{steps / seconds:.0f} ({len(targets)} targets)"
            print(f"| {video.name} | `{tracker}` | {mean:.0f} | {slowest:.0f} | {together} |", flush=True)


if __name__ == "__main__":
    main()
