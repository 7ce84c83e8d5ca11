"""A helper's own side. It ends when its standard input does, so it never outlives the run's process."""

import os
import pickle

import cv2
import numpy as np

from tracker_core.ground.background import Background
from tracker_core.ground.frames import RegisteredFrame
from tracker_core.media.lazy import BlankFrame
from tracker_core.notices import listening
from tracker_core.tracking.batch import TrackerBatch
from tracker_core.tracking.helpers.messages import Briefing, Order, Report, unpacked
from tracker_core.tracking.loading import load_matcher


class _Job:
    def __init__(self, briefing: Briefing) -> None:
        self.matcher = load_matcher(briefing.settings, briefing.device)
        self._batch = TrackerBatch(self.matcher)
        self._background: Background | None = None
        # On Windows a temporary file opens only as one.
        with os.fdopen(os.open(briefing.frames, os.O_RDONLY | getattr(os, "O_TEMPORARY", 0)), "rb") as file:
            self._frames = np.asarray(np.memmap(file, np.uint8, "r", shape=briefing.shape))

    def carry_out(self, order: Order) -> Report:
        batch, (_, height, width, _) = self._batch, self._frames.shape
        if order.adopted:
            shared = {"matcher": self.matcher, "frame": BlankFrame(width, height)}
            batch.trackers |= unpacked(order.adopted, shared)
        for number in order.ended:
            del batch.trackers[number]
        if order.samples is not None:
            self._renew_background(order.samples)
        frame = order.frame._replace(image=None if order.slot is None else self._frames[order.slot])
        warnings: list[str] = []
        with listening(warnings.append):
            steps = batch.advance(frame, self._background, order.claims)
        matches = {n: self.matcher.whole(*batch.trackers[n].asked) for n in steps if n == order.inspected}
        return Report(steps, matches, warnings)

    def _renew_background(self, samples: list[RegisteredFrame]) -> None:
        known = {each.number: each.image for each in self._background.samples} if self._background else {}
        whole = [each._replace(image=known.get(each.number, each.image)) for each in samples]
        self._background = Background(whole) if whole else None


def serve() -> None:
    """Each message gets one answer. None ends a run."""
    messages = os.fdopen(0, "rb")
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library that prints must not garble the answers.
    cv2.setNumThreads(1)
    job = None
    while messages.peek(1):
        message = pickle.load(messages)
        answer: object = None
        try:
            if isinstance(message, Briefing):
                job = _Job(message)
                answer = job.matcher.method.weights_digest
            elif job and message:
                answer = job.carry_out(message)
            else:
                job = None
        except Exception as error:
            answer = f"{type(error).__name__}: {error}"
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    serve()
