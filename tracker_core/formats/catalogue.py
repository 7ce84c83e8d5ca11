"""The formats by name."""

from tracker_core.errors import WakelineError
from tracker_core.formats import coco, cvat, dota, maps, mot, single_target, viame, wakeline_csv, yolo
from tracker_core.formats.exchange import Format

FORMATS = {
    each.name: each
    for each in (
        wakeline_csv.FORMAT,
        cvat.FORMAT,
        coco.FORMAT,
        *mot.FORMATS,
        *yolo.FORMATS,
        dota.FORMAT,
        viame.FORMAT,
        *single_target.FORMATS,
        *maps.FORMATS,
    )
}
PROJECT = "project"
BY_SUFFIX = {
    ".csv": "csv",
    ".txt": "otb",
    ".h5": PROJECT,
    ".xml": "cvat",
    ".json": "coco",
    ".rect": "sv248s",
    ".geojson": "geojson",
    ".kml": "kml",
}
"""What a destination's name asks for."""


def format_named(name: str) -> Format:
    if (key := name.lower().replace("got-10k", "got10k")) not in FORMATS:
        raise WakelineError(f"unknown format {name!r}: choose from {', '.join([PROJECT, *FORMATS])}")
    return FORMATS[key]
