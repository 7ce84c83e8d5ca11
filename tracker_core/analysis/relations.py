"""Tracks against lines, zones and each other."""

import math
from typing import NamedTuple

import numpy as np

from tracker_core.analysis.measurement import Figure, Measurement
from tracker_core.analysis.scale import pixel_size
from tracker_core.annotations.project import Zone

_CLEAR = 1.0
"""Pixels that a target must be past an edge, so that one which stands on it does not cross for ever."""


class Passage(NamedTuple):
    """Of one track, at a line or a zone."""

    track: int
    inward: list[int]
    """The frames of its entries; or of its crossings to the right of a line, looking along that."""
    outward: list[int]
    inside: Figure
    """The time."""


def passages(zone: Zone, measurements: list[Measurement]) -> list[Passage]:
    return [
        found
        for each in measurements
        if (found := _passage(zone, each)).inward or found.outward or found.inside.value > 0
    ]


def _passage(zone: Zone, path: Measurement) -> Passage:
    import shapely

    if zone.is_line:
        start, end = (complex(*point) for point in zone.points)
        along = (path.places @ [1, 1j] - start) / (end - start)
        depths = along.imag * abs(end - start)
    else:
        outline = shapely.Polygon(zone.points)
        inside = shapely.contains_xy(outline, path.places)
        depths = shapely.distance(outline.boundary, shapely.points(path.places)) * np.where(inside, 1, -1)
    clear = np.flatnonzero(np.abs(depths) > _CLEAR)
    crossings: dict[bool, list[int]] = {True: [], False: []}
    for change in np.flatnonzero(np.diff(depths[clear] > 0)).tolist():
        before, after = clear[change], clear[change + 1]
        row = before + int(np.flatnonzero((depths[before : after + 1] > 0) == (depths[after] > 0))[0])
        share = depths[row - 1] / (depths[row - 1] - depths[row])
        if not zone.is_line or 0 <= (along[row - 1] + share * (along[row] - along[row - 1])).real <= 1:
            crossings[bool(depths[after] > 0)].append(int(path.frames[row]))
    if zone.is_line:
        return Passage(path.track.id, crossings[True], crossings[False], Figure(math.nan))
    pixel = pixel_size(path.to_metres)
    unsure = path.durations[np.abs(depths) < path.place_margins / pixel].sum() / 2
    margin = unsure + (len(crossings[True]) + len(crossings[False])) * path.durations.max() / 2
    return Passage(
        path.track.id,
        crossings[True],
        crossings[False],
        Figure(float(path.durations[depths > 0].sum()), float(margin)),
    )


def closest_approach(one: Measurement, other: Measurement) -> tuple[int, Figure] | None:
    """The frame, and the distance between their centres. None if they are never there together."""
    frames, mine, theirs = np.intersect1d(one.frames, other.frames, return_indices=True)
    if not len(frames):
        return None
    distances = np.linalg.norm((one.places[mine] - other.places[theirs]) @ one.to_metres.T, axis=1)
    row = int(distances.argmin())
    # A box's centre is not quite its thing's.
    off_centre = (each.size[0].margin / 2 for each in (one, other))
    margin = math.hypot(one.place_margins[mine[row]], other.place_margins[theirs[row]], *off_centre)
    return int(frames[row]), Figure(float(distances[row]), margin)
