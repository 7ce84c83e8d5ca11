"""A helper's own side. It ends when its standard input does, so it never outlives the run's process."""

import logging
import os
import pickle
import sys
from logging.handlers import BufferingHandler

import cv2
import numpy as np

from tracker_core.media.lazy import BlankFrame
from tracker_core.tracking.crew import Crew
from tracker_core.tracking.helpers.messages import Briefing, Order, Report, unpacked
from tracker_core.tracking.loading import load_matcher


class _Job:
    def __init__(self, briefing: Briefing) -> None:
        self.matcher = load_matcher(briefing.settings, briefing.device)
        self._crew = Crew(self.matcher)
        self._frames = np.asarray(np.memmap(briefing.frames, np.uint8, "r", shape=briefing.shape))

    def carry_out(self, order: Order, log: BufferingHandler) -> Report:
        crew, (_, height, width, _) = self._crew, self._frames.shape
        if order.adopted:
            shared = {"matcher": self.matcher, "frame": BlankFrame(width, height)}
            crew.followers |= unpacked(order.adopted, shared)
        for number in order.ended:
            del crew.followers[number]
        steps = crew.advance(order.index, None if order.slot is None else self._frames[order.slot])
        matches = {n: self.matcher.whole(*crew.followers[n].asked) for n in steps if n == order.inspected}
        warnings = [record.getMessage() for record in log.buffer]
        log.flush()
        return Report(steps, matches, warnings)


def serve() -> None:
    """Each message gets one answer. None ends a run."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A library that prints must not garble the answers.
    cv2.setNumThreads(1)
    logging.getLogger("tracker_core").addHandler(log := BufferingHandler(100))
    job = None
    while sys.stdin.buffer.peek(1):  # type: ignore[attr-defined]
        message = pickle.load(sys.stdin.buffer)
        answer: object = None
        try:
            if isinstance(message, Briefing):
                job = _Job(message)
                answer = job.matcher.method.weights_digest
            elif job and message:
                answer = job.carry_out(message, log)
            else:
                job = None
        except Exception as error:
            answer = f"{type(error).__name__}: {error}"
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    serve()
