"""One self-contained HTML page: the overview, the table, and each track's crops and plots."""

import base64
import io
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np

from tracker_core.analysis import summary
from tracker_core.analysis.measurement import Measurement
from tracker_core.analysis.painting import WHITE, Sheet, colour_of, square_round
from tracker_core.analysis.relations import closest_approach, passages
from tracker_core.analysis.survey import Survey
from tracker_core.errors import WakelineError
from tracker_core.geometry import Box, Frame, Image, true_stretches
from tracker_core.ground.affine import map_points
from tracker_core.media.clip import Clip
from tracker_core.progress import Progress
from wakeline_resources import ROOT

_IN_DETAIL, _CROPS, _CROP_SIDE, _OVERVIEW_SIDE, _APPROACHES = 40, 6, 176, 1400, 5
_PLOTTER = ThreadPoolExecutor(1, "plots")
"""Matplotlib opens its fonts anew for each thread that draws, and keeps them open."""


def write_report(survey: Survey, clip: Clip | None, path: Path, unit: str, progress: Progress) -> list[str]:
    """The tracks that run furthest get crops and plots. Returns notes, the rate and the scale first."""
    import jinja2

    if not (measured := survey.all()):
        raise WakelineError("there are no tracks to report on")
    project, scale = survey.project, survey.scale
    detailed = sorted(
        sorted(measured, key=lambda each: -each.distance.value)[:_IN_DETAIL], key=lambda each: each.track.id
    )
    notes = list(survey.notes)
    if len(measured) > _IN_DETAIL:
        notes.append(f"only the {_IN_DETAIL} tracks that run furthest have crops and plots")
    has_pictures = clip is not None and not clip.is_missing
    overview, crops = _pictures(survey, clip, detailed, progress) if clip and has_pictures else ("", {})
    notes += [] if has_pictures else ["without the clip there are no pictures"]
    plots = {}
    for done, each in enumerate(detailed):
        progress(done, len(detailed))
        plots[each] = _PLOTTER.submit(_plots, each, unit).result()
    approaches = [
        (found, one, other)
        for one, other in combinations(detailed, 2)
        if (found := closest_approach(one, other))
    ]
    page = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined).from_string(
        (ROOT / "report.html").read_text("utf-8")
    )
    text = page.render(
        project=project,
        scale=scale,
        summary=summary,
        unit=unit,
        measured=measured,
        overview=overview,
        crops=crops,
        plots=plots,
        zones=[(zone, passages(zone, measured)) for zone in project.zones],
        approaches=sorted(approaches, key=lambda each: each[0][1].value)[:_APPROACHES],
        notes=notes,
    )
    path.write_text(text, "utf-8", "replace")
    return scale.notes + notes


def _pictures(
    survey: Survey, clip: Clip, detailed: list[Measurement], progress: Progress
) -> tuple[str, dict[Measurement, list[tuple[int, str, str]]]]:
    wanted, crops, overview = defaultdict(list), defaultdict(list), ""
    for each in detailed:
        for frame in np.unique(
            each.frames[np.linspace(0, len(each.frames) - 1, _CROPS).astype(int)]
        ).tolist():
            wanted[frame].append(each)
    with clip.reader() as reader:
        for done, index in enumerate(frames := sorted({0, *wanted})):
            progress(done, len(frames))
            if (image := reader.view_if_whole(index)) is None:
                continue
            overview = overview or _overview(survey, image, index)
            for each in wanted[index]:
                if (mark := each.track.at(index)) and mark.box:
                    side = 2 * max(mark.box.w, mark.box.h) + 20
                    part = square_round(mark.box.centre, side, survey.scale.pixel_aspect)
                    sheet = Sheet(image, part, (_CROP_SIDE, _CROP_SIDE))
                    sheet.box(mark, colour_of(each.track))
                    crops[each].append((index, mark.condition, _jpeg(sheet.pixels)))
    return overview, crops


def _overview(survey: Survey, image: Frame, index: int) -> str:
    """The ground round all the tracks, with a ring at the end of each."""
    project, camera, measured = survey.project, survey.cameras[index], survey.all()
    on_ground = [each.places for each in measured] + [zone.points for zone in project.zones]
    places = map_points(camera, np.vstack(on_ground))
    low, high = places.min(axis=0), places.max(axis=0)
    aspect = survey.scale.pixel_aspect
    width = max(1.3 * aspect * (high - low)[0], 2.1 * (high - low)[1], 400) + 160
    part = Box.around(tuple((low + high) / 2), width / aspect, width / 1.6).pixels_within(
        project.clip.width, project.clip.height
    )
    part = part if part.extent else Box(0, 0, project.clip.width, project.clip.height)
    zoom = _OVERVIEW_SIDE / max(part.w * aspect, part.h)
    sheet = Sheet(image, part, (max(round(part.w * aspect * zoom), 1), max(round(part.h * zoom), 1)))
    for zone in project.zones:
        points = sheet.place(map_points(camera, np.array(zone.outline)))
        sheet.line(points, WHITE, dashed=True)
        sheet.tag(zone.name, points[0] - (0, 4))
    for each in measured:
        path, colour = sheet.place(map_points(camera, each.places)), colour_of(each.track)
        for is_seen in (True, False):
            for start, stop in true_stretches(each.seen == is_seen):
                sheet.line(path[start : stop + 1], colour, 2, dashed=not is_seen)
        cv2.circle(sheet.pixels, path[-1].round().astype(int).tolist(), 6, colour, 2, cv2.LINE_AA)
        if len(measured) <= _IN_DETAIL:
            sheet.tag(each.track.name, path[-1] + (10, -6), colour)
    sheet.scale_bar(survey.scale)
    return _jpeg(sheet.pixels)


def _plots(measured: Measurement, unit: str) -> str:
    from matplotlib.figure import Figure

    name, factor = measured.scale.speed_unit(unit)
    figure, courses = Figure(figsize=(9.6, 2.2), dpi=130), measured.unwrapped_courses
    figure.subplots_adjust(0.05, 0.2, 0.99, 0.87, 0.14)
    series = (
        (f"Speed, {name}", measured.speeds * factor, measured.speed_margins * factor),
        ("Course, °", courses, measured.course_margins),
    )
    for axes, (title, values, margins) in zip(figure.subplots(1, 2), series, strict=True):
        axes.fill_between(
            measured.times, values - margins, values + margins, color="#0e8f7e", alpha=0.18, lw=0
        )
        axes.plot(measured.times, values, color="#0e8f7e", lw=1.4)
        for start, stop in true_stretches(~measured.seen):
            axes.axvspan(measured.times[start], measured.times[stop - 1], color="#ffb547", alpha=0.25, lw=0)
        axes.set_title(title, loc="left", fontsize=10)
        axes.set_xlabel("Seconds" if measured.scale.rate else "Frame", fontsize=8)
        axes.tick_params(labelsize=8)
        axes.grid(color="0.92")
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylim(0, 1.15 * figure.axes[0].get_ylim()[1])
    low, high = figure.axes[1].get_ylim()
    figure.axes[1].set_ylim(min(low, (low + high) / 2 - 10), max(high, (low + high) / 2 + 10))
    figure.axes[1].yaxis.set_major_formatter(lambda value, _: f"{value % 360:g}")
    figure.savefig(picture := io.BytesIO(), format="png")
    return _inline(picture.getvalue(), "png")


def _jpeg(image: Image) -> str:
    return _inline(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes(), "jpeg")


def _inline(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
