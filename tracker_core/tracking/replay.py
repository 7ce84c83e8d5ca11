"""Computing a tracked frame's maps again, from the clip and the run's traces."""

from functools import lru_cache

import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.geometry import Box, Frame
from tracker_core.media.clip import Clip
from tracker_core.scene.background import SAMPLES, Background, Window
from tracker_core.tracking.lean import one_opencv_thread
from tracker_core.tracking.loading import load_matcher
from tracker_core.tracking.matching.matches import Match
from tracker_core.tracking.matching.queries import Query, Template, View
from tracker_core.tracking.runs import Run


class Replay:
    """Keeps the windows and templates that it last cut, since neighbouring frames share most of them."""

    def __init__(self, clip: Clip, run: Run, device: str = "auto") -> None:
        self.run = run
        self._clip = clip
        self._matcher = load_matcher(run.method.settings, device)
        if self._matcher.method.weights_digest != run.method.weights_digest:
            raise WakelineError(
                "This box was tracked with other weights than those installed, so it has no maps."
            )
        self._window = lru_cache(maxsize=4 * SAMPLES)(self._cut_window)
        self._template = lru_cache(maxsize=4)(self._cut_template)

    def match(self, frame: int, image: Frame | None = None) -> Match:
        """What the network answered on a frame. Pass the frame's `image` if it is at hand."""
        with one_opencv_thread():
            return self._matcher.match([self._query(frame, image)], self._matcher.profile.search_size)[0]

    def _query(self, frame: int, image: Frame | None) -> Query:
        trace, first = self.run.trace(frame), int(self.run.steps["frame"][0])
        template = self._template(first)
        if trace.template_frame != first:
            template = template.refreshed(self._template(trace.template_frame))
        if trace.template_turn:
            template = self._matcher.turned(template, trace.template_turn)
        near = Box.around(trace.looked_at, trace.prediction.w, trace.prediction.h)
        return Query(self._view(frame, image), template, near, trace.swept)

    def _view(self, frame: int, image: Frame | None = None) -> View:
        earlier = self.run.steps[: self.run.position(frame)]
        sampled = earlier["frame"][np.flatnonzero(earlier["sampled"])[-SAMPLES:]].tolist()
        background = Background([self._window(index) for index in sampled])
        return View(
            self._clip.view(frame) if image is None else image, self.run.trace(frame).offset, background
        )

    def _cut_window(self, frame: int) -> Window:
        trace = self.run.trace(frame)
        return Window.of(self._clip.view(frame), trace.offset, trace.estimate, self._matcher.profile)

    def _cut_template(self, frame: int) -> Template:
        sighting = self._view(frame), self.run.trace(frame).estimate
        return self._matcher.templates([sighting], first=self.run.position(frame) == 0)[0]
