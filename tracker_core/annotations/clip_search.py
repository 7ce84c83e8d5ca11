"""Finding a project's clip after either of them has moved."""

import os
from pathlib import Path, PureWindowsPath

from tracker_core.annotations.project import ClipFacts
from tracker_core.errors import WakelineError
from tracker_core.media.frame_files import FRAME_FOLDERS, find_frames
from tracker_core.media.identity import fingerprint_of, fingerprints_match

_COMMON_NAMES = frozenset({*FRAME_FOLDERS, "clip", "data", "frames", "imgs", "input", "video"})
"""Names that many clips share, and that therefore tell nothing."""


def find_clip(facts: ClipFacts, relative: str | None, project: Path) -> Path:
    """Where the clip is now, or else where it should be.

    It is looked for at its `relative` path from the project, in case the two moved together; then at its old
    path; then by its name, in the project's folder and in the folders directly below that.
    """
    folder = project.resolve().parent
    old = PureWindowsPath(facts.path)  # It takes either kind of slash.
    recorded = _existing([Path(os.path.realpath(folder / (relative or facts.path))), facts.path])
    below = sorted(each / old.name for each in folder.glob("*/"))
    namesakes = [place for place in _existing([folder / old.name, *below]) if place not in recorded]
    fallback = recorded[0] if recorded else facts.path
    if facts.fingerprint:
        if len(recorded) == 1 and not namesakes:
            return fallback  # Its content is checked when it is opened.
        return next((place for place in recorded + namesakes if _holds(place, facts)), fallback)
    if recorded:
        return fallback
    # Without a fingerprint, the names alone must leave no doubt.
    is_telling = old.stem.lower() not in _COMMON_NAMES
    beside = folder / old.name
    if beside in namesakes and (is_telling or beside.is_file()):
        return beside
    was_beside = relative == old.name
    likely = [p for p in namesakes if p.parent.name == old.parent.name or (is_telling and was_beside)]
    return likely[0] if len(likely) == 1 else fallback


def _existing(places: list[Path]) -> list[Path]:
    return [place for place in dict.fromkeys(places) if os.path.exists(place)]  # noqa: PTH110  # It never raises.


def _holds(place: Path, facts: ClipFacts) -> bool:
    """Whether the clip is there, by its files alone: nothing is decoded."""
    if not place.is_dir():
        return fingerprints_match(facts.fingerprint, fingerprint_of([place]))
    try:
        frames = find_frames(place, legacy=facts.is_legacy)[0]
    except WakelineError:
        return False
    return len(frames) == facts.frames and fingerprints_match(facts.fingerprint, fingerprint_of(frames))
