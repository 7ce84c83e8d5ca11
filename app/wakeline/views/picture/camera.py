"""Where the canvas looks: fitted, or zoomed and held to the frame, the ground or the selected target."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, QPointF, QSizeF, Signal

from tracker_core.geometry import Box, Point
from wakeline.views.picture.viewport import Viewport
from wakeline.workspace.viewer import Viewer

_LEGIBLE = 28
"""Canvas units across a target that is brought into view."""


class Camera(QObject):
    changed = Signal()

    def __init__(self, viewer: Viewer, size: Callable[[], QSizeF], parent: QObject) -> None:
        super().__init__(parent)
        self._viewer, self._size = viewer, size
        self._chosen: Viewport | None = None
        """With its centre counted from `_anchor`. None while the frame is fitted to the canvas."""
        self._followed: Point | None = None
        self._follows = False
        self.was_led = False
        """Whether the view was taken to a target, and not moved by the person."""
        viewer.changed.connect(self._follow)
        viewer.document.clip_changed.connect(self.fit)
        viewer.visited.connect(self._bring_into_view)

    @property
    def viewport(self) -> Viewport:
        view = replace(self._chosen, size=self._size()) if self._chosen else self.fitted
        x, y = self._anchor
        return replace(view, centre=(view.centre[0] + x, view.centre[1] + y))

    @property
    def fitted(self) -> Viewport:
        clip = self._viewer.document.clip
        return self._fitting(self._viewer.document.area or Box(0, 0, clip.width, clip.height))

    def fit(self) -> None:
        self._chosen = None
        self.changed.emit()

    def look(self, viewport: Viewport) -> None:
        """Some of the frame always stays in sight."""
        (x, y), clip = viewport.centre, self._viewer.document.clip
        self._chosen, self.was_led = viewport, False
        left, top = self._anchor
        x, y = min(max(x, 0), clip.width), min(max(y, 0), clip.height)
        self._chosen = replace(viewport, centre=(x - left, y - top))
        self.changed.emit()

    def look_at(self, centre: Point, zoom: float | None = None) -> None:
        self.look(replace(self.viewport, zoom=zoom or self.viewport.zoom, centre=centre))

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        about = QPointF(self._size().width() / 2, self._size().height() / 2) if about is None else about
        self.look(
            self.viewport.zoomed(
                factor,
                about,
                least=min(
                    self._size().width() / self._viewer.document.clip.width / 2, self.fitted.zoom / 2, 1
                ),
            )
        )

    def zoom_to_selection(self) -> None:
        track = self._viewer.track
        if track and (mark := track.nearest_box(self._viewer.shown_frame)) and (box := mark.box):
            side = 4 * max(box.w, box.h) + 60
            self.look(self._fitting(Box.around(box.centre, side, side)))

    def set_following(self, follows: bool) -> None:
        if follows == self._follows:
            return
        viewport, self._follows, self._followed = self.viewport, follows, None
        self._follow()
        if self._followed and not self._chosen:
            self.zoom_to_selection()
        elif self._chosen:
            self.look_at(self._followed or viewport.centre, viewport.zoom)

    def _fitting(self, box: Box) -> Viewport:
        return Viewport.fitting(box, self._size(), self._viewer.document.project.clip.pixel_aspect)

    @property
    def _anchor(self) -> Point:
        if self._followed and self._chosen:
            return self._followed
        return self._viewer.picture.drift if self._viewer.picture else (0, 0)

    def _follow(self) -> None:
        track = self._viewer.track if self._follows else None
        if track and (box := track.box_at(self._viewer.shown_frame)):
            is_new, self._followed = self._followed is None, box.centre
            if is_new and self._chosen:
                self._chosen = replace(self._chosen, centre=(0, 0))

    def _bring_into_view(self, box: Box) -> None:
        side = 1.5 * max(box.w, box.h)
        largest = self._fitting(Box.around(box.centre, side, side)).zoom
        self._followed = box.centre if self._follows else None
        self.look_at(box.centre, min(max(self.viewport.zoom, _LEGIBLE / max(box.w, box.h, 4)), largest))
        self.was_led = True
