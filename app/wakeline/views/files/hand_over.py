"""Reports, videos and stills from the window. They show what the canvas's layers show."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tracker_core import library
from tracker_core.analysis.rendering import Look
from wakeline.views.files import saving
from wakeline.views.parts import dialogs
from wakeline.views.picture.scenery import Layer

if TYPE_CHECKING:
    from wakeline.views.workbench import Workbench


def write_report(bench: Workbench) -> None:
    if path := dialogs.choose_destination(
        bench, "Write a Report", saving.suggestion(bench, ".html"), "Web page"
    ):
        project, clip, unit = bench.document.project, bench.document.clip, bench.surveying.unit
        saving.write_in_background(
            bench, path, lambda progress: library.report(project, clip, path, unit, progress)
        )


def render_video(bench: Workbench) -> None:
    _render(bench, "Render a Video", "-tracks.mp4", bench.roster.marked)


def render_still(bench: Workbench) -> None:
    frame = bench.viewer.shown_frame
    _render(bench, "Save a Still", f"-{frame}.png", range(frame, frame + 1))


def _render(bench: Workbench, title: str, ending: str, frames: range | None) -> None:
    if not (path := dialogs.choose_destination(bench, title, saving.suggestion(bench, ending), "Pictures")):
        return
    project, clip, layers, track = (
        bench.document.project,
        bench.document.clip,
        bench.canvas.scenery.layers,
        bench.viewer.track,
    )
    project.tracks = {each.id: each for each in bench.roster.tracks}
    inset = track if layers & (Layer.MAGNIFIER | Layer.MAP) else None
    maps = bool(inset and inset.runs and Layer.MAP in layers)
    look = Look(Layer.TRAILS in layers, Layer.CAPTIONS in layers, inset.id if inset else None, maps)
    saving.write_in_background(
        bench, path, lambda progress: library.render(project, clip, path, look, frames, progress)
    )
