"""Runs OpenCV's trackers, in an environment of their own that has neither Wakeline nor its build of OpenCV.

It takes a job as JSON on standard input, and answers with each target's boxes and the seconds they took.
"""

import json
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np


def create(peer: str, weights: Path) -> Any:
    opencv: Any = cv2
    if peer == "NanoTrack":
        options = opencv.TrackerNano_Params()
        options.backbone, options.neckhead = (
            str(weights / f"nanotrack_v2_{part}.onnx") for part in ("backbone", "head")
        )
        return opencv.TrackerNano_create(options)
    if peer == "ViTTrack":
        options = opencv.TrackerVit_Params()
        options.net = str(weights / "vittrack_2023sep.onnx")
        return opencv.TrackerVit_create(options)
    return getattr(opencv, f"Tracker{peer}_create")()


def main() -> None:
    job = json.load(sys.stdin)
    cv2.setNumThreads(job["threads"])
    source = Path(job["frames"])
    frames: Iterable[Any] = (
        (cv2.imread(str(path)) for path in sorted(source.iterdir())) if source.is_dir() else np.load(source)
    )
    trackers = [create(job["peer"], Path(job["weights"])) for _ in job["targets"]]
    boxes: list[list[Any]] = [[] for _ in trackers]
    seconds = 0.0
    for index, frame in enumerate(frames):
        began = time.perf_counter()
        for tracker, own, (box, first, last) in zip(trackers, boxes, job["targets"], strict=True):
            found = None
            try:
                if index == first:
                    tracker.init(
                        frame,
                        [max(round(value), least) for value, least in zip(box, (0, 0, 2, 2), strict=True)],
                    )
                    found = box
                elif first < index <= last:
                    # The box is kept even when the peer calls it a failure, which can only help its score.
                    found = tracker.update(frame)[1]
            except cv2.error:
                pass
            own.append(found)
        seconds += time.perf_counter() - began
    json.dump({"boxes": boxes, "seconds": seconds}, sys.stdout)


if __name__ == "__main__":
    main()
