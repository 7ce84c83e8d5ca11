"""GeoJSON (RFC 7946) and time-stamped KML: tracks in longitude and latitude."""

import json
import math
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Any, NoReturn

import numpy as np

from tracker_core.analysis.measurement import Measurement
from tracker_core.errors import WakelineError
from tracker_core.formats.exchange import Format, Holds, Layout, Outgoing, Source
from tracker_core.formats.text import xml_text
from tracker_core.geometry import Floats

_PLACES = 7
_NO_DATE = datetime(2000, 1, 1, tzinfo=UTC)


def refuse_to_read(source: Source) -> NoReturn:
    raise WakelineError(
        f"{source.path}: holds places on a map, and not boxes on frames, so it cannot be imported"
    )


def _paths(outgoing: Outgoing) -> list[tuple[Measurement, Floats, list[np.ndarray]]]:
    """For each track its measurement, its longitudes and latitudes, and the rows of each unbroken piece."""
    survey = outgoing.survey
    if not (survey.scale.has_place and (georeference := survey.scale.georeference)):
        raise WakelineError(
            f"{survey.project.clip.path.name}: is not georeferenced, so its tracks have no longitude "
            f"and latitude; "
            "it needs GeoTIFF tags, a world file with its .prj, or control points"
        )
    paths = []
    for track in outgoing.tracks:
        measured = survey.of(survey.project.tracks[track.id])
        rows = np.flatnonzero(np.isin(measured.frames, track.rows["frame"]))
        pieces = np.split(rows, np.flatnonzero(np.diff(measured.frames[rows]) > 1) + 1)
        paths.append((measured, georeference.lon_lat(measured.places).round(_PLACES), pieces))
    return paths


def _facts(measured: Measurement) -> dict[str, Any]:
    has_times, (length, width) = bool(measured.scale.rate), measured.size
    figures = {
        "course_deg": measured.course,
        "distance_m": measured.distance,
        "length_m": length,
        "width_m": width,
    }
    facts: dict[str, Any] = {"track": measured.track.id, "label": measured.track.label}
    for name, (value, margin) in (({"speed_mps": measured.speed} if has_times else {}) | figures).items():
        facts |= {name: _number(value), f"{name}_ci95": _number(margin)}
    facts |= {"frames_a_second": measured.scale.rate, "share_seen": _number(measured.share_seen)}
    facts |= {"time_basis": measured.scale.describe_time(), "scale_basis": measured.scale.describe_length()}
    return facts | {f"attribute:{name}": value for name, value in measured.track.attributes.items()}


def _notes(outgoing: Outgoing) -> list[str]:
    return outgoing.survey.scale.notes + outgoing.survey.notes


def _number(value: float) -> float | None:
    return round(float(value), 3) if math.isfinite(value) else None


def write_geojson(outgoing: Outgoing) -> Layout:
    """A feature for each unbroken piece of a track, with a frame, a time and a sighting for each position."""
    features = []
    for measured, places, pieces in _paths(outgoing):
        facts = _facts(measured)
        for rows in pieces:
            along = {"frames": measured.frames[rows].tolist(), "seen": measured.seen[rows].tolist()}
            along |= {"times_s": measured.times[rows].round(6).tolist()} if measured.scale.rate else {}
            features.append(
                {"type": "Feature", "geometry": _geometry(places[rows]), "properties": facts | along}
            )
    text = json.dumps(
        {"type": "FeatureCollection", "features": features}, ensure_ascii=False, allow_nan=False
    )
    return Layout({f"{outgoing.name}.geojson": [text, "\n"]}, notes=_notes(outgoing))


def _geometry(places: Floats) -> dict[str, Any]:
    if len(places) == 1:
        return {"type": "Point", "coordinates": places[0].tolist()}
    parts = [
        part.tolist() for part in np.split(places, np.flatnonzero(np.abs(np.diff(places[:, 0])) > 180) + 1)
    ]
    for before, after in pairwise(parts):
        (lon, lat), (next_lon, next_lat) = before[-1], after[0]
        edge = math.copysign(180, lon)
        crossing = round(lat + (next_lat - lat) * (edge - lon) / (next_lon + 2 * edge - lon or 1), _PLACES)
        before.append([edge, crossing])
        after.insert(0, [-edge, crossing])
    if len(parts) == 1:
        return {"type": "LineString", "coordinates": parts[0]}
    return {"type": "MultiLineString", "coordinates": parts}


def write_kml(outgoing: Outgoing) -> Layout:
    paths, project = _paths(outgoing), outgoing.survey.project
    if not project.rate:
        raise WakelineError(
            "KML's places have times, and these frames have none; give the capture rate with --fps"
        )
    start = datetime.fromisoformat(project.start) if project.start else _NO_DATE
    notes = (
        []
        if project.start
        else [f"the time of the first frame is not known, and is given as {_stamp(start)}"]
    )

    def text() -> Iterator[str]:
        yield '<?xml version="1.0" encoding="UTF-8"?>\n<kml xmlns="http://www.opengis.net/kml/2.2" '
        yield f'xmlns:gx="http://www.google.com/kml/ext/2.2">\n<Document><name>{xml_text(outgoing.name)}</name>\n'
        for measured, places, pieces in paths:
            colour = "ff" + bytes.fromhex(measured.track.shade[1:])[::-1].hex()
            yield f"<Placemark><name>{xml_text(measured.track.name)}</name>"
            yield f"<Style><LineStyle><color>{colour}</color>"
            yield "<width>3</width></LineStyle></Style>\n<ExtendedData>"
            for name, value in _facts(measured).items():
                if value is not None:
                    yield f'<Data name="{xml_text(name)}"><value>{xml_text(str(value))}</value></Data>'
            yield "</ExtendedData>\n<gx:MultiTrack>"
            for rows in pieces:
                yield "<gx:Track>\n"
                yield from (
                    f"<when>{_stamp(start + timedelta(seconds=s))}</when>\n"
                    for s in measured.times[rows].tolist()
                )
                yield from (
                    f"<gx:coord>{lon:.7f} {lat:.7f} 0</gx:coord>\n" for lon, lat in places[rows].tolist()
                )
                yield "</gx:Track>"
            yield "</gx:MultiTrack></Placemark>\n"
        yield "</Document>\n</kml>\n"

    return Layout({f"{outgoing.name}.kml": text()}, notes=notes + _notes(outgoing))


def _stamp(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


_HOLDS = Holds.IDS | Holds.CLASSES | Holds.ATTRIBUTES | Holds.CALIBRATION | Holds.TIMES
FORMATS = [
    Format("geojson", "GeoJSON", ".geojson", _HOLDS | Holds.HIDING, refuse_to_read, write_geojson),
    Format("kml", "KML", ".kml", _HOLDS, refuse_to_read, write_kml),
]
