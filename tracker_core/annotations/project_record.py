"""A project's clip and settings as JSON, which the project file and the journal both store."""

import math
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from tracker_core.annotations.clip_search import find_clip
from tracker_core.annotations.project import ClipFacts, Project, Zone
from tracker_core.annotations.records import Record
from tracker_core.geometry import Box
from tracker_core.media import placement
from tracker_core.media.georeference import ControlPoint, Georeference
from tracker_core.media.packing import unpack


def describe_project(project: Project, location: Path | None) -> Record:
    """All but its tracks and times. `location` is the project file's."""
    clip = project.clip
    return {
        "clip": {
            "path": str(clip.path),
            "relative": location and _relative(clip.path, location),
            "frames": clip.frames,
            "width": clip.width,
            "height": clip.height,
            "origin": clip.origin,
            "georeference": clip.georeference,
            "is_assumed": clip.is_assumed,
            "size_is_assumed": clip.size_is_assumed,
            "fingerprint": clip.fingerprint,
            "steps": clip.steps,
            "placements": clip.placements,
            "pixel_aspect": clip.pixel_aspect,
            "is_legacy": clip.is_legacy,
        },
        "fps": project.fps,
        "gsd": project.gsd,
        "searched": sorted(project.searched),
        "area": project.area,
        "control_points": project.control_points,
        "zones": project.zones,
        "start": project.start,
        "classes": dict(project.classes),
    }


def project_from(record: Record, times: np.ndarray, location: Path | None) -> Project:
    clip = record["clip"]
    facts = ClipFacts(
        Path(clip["path"]),
        clip["frames"],
        clip["width"],
        clip["height"],
        tuple(times.tolist()),
        tuple(clip.get("origin", (0, 0))),
        Georeference.of_record(clip.get("georeference")),
        clip.get("is_assumed", False),
        clip.get("size_is_assumed", False),
        str(clip.get("fingerprint", "")),
        clip.get("steps", ""),
        clip.get("placements", ""),
        float(clip.get("pixel_aspect", 1)),
        clip.get("is_legacy", not clip.get("is_assumed", False)),
    )
    _check(facts)
    if location:
        facts = replace(facts, path=find_clip(facts, clip["relative"], location))
    return Project(
        facts,
        fps=record["fps"],
        gsd=record["gsd"],
        searched=frozenset(record.get("searched", ())),
        area=Box(*record["area"]) if record.get("area") else None,
        control_points=tuple(ControlPoint(*point) for point in record.get("control_points", ())),
        zones=tuple(Zone(name, tuple(map(tuple, points))) for name, points in record.get("zones", ())),
        start=record.get("start", ""),
        classes={name: int(number) for name, number in dict(record.get("classes", {})).items()},
    )


def _relative(clip: Path, project: Path) -> str | None:
    try:
        return Path(os.path.relpath(clip.resolve(), project.resolve().parent)).as_posix()
    except ValueError:  # On another drive.
        return None


def _check(facts: ClipFacts) -> None:
    """Raise ValueError now for what would otherwise fail in the middle of a job."""
    steps = unpack(facts.steps)
    placed = unpack(facts.placements).reshape(-1, placement.COLUMNS)[:, 0]
    if not ((steps >= 0).all() and ((placed >= 0) & (placed < facts.frames)).all()):
        raise ValueError("the spacing or the places of its frames are impossible")
    if not 0 < facts.pixel_aspect < math.inf:
        raise ValueError("its pixels have no shape")
