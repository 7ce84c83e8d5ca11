"""Runs kept whole, so that an evaluation that is cut short need not make them again."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from tracker_core.annotations.series import Series
from tracker_core.datasets.reference import Reference
from tracker_core.evaluation.protocols import Start
from tracker_core.evaluation.running import Outcome
from tracker_core.files import make_folder, replacing
from tracker_core.geometry import Box
from tracker_core.tracking.loading import method_key
from tracker_core.tracking.settings import Settings

_FIELDS = "boxes", "hidden", "confidences"


class Finished:
    """The file is named after all that decides the run, so it is never taken for another's."""

    def __init__(
        self, folder: Path, references: Sequence[Reference], settings: Settings, protocol: str, content: str
    ) -> None:
        """`content` is the clip's `content_key`."""
        self._references = references
        digest = hashlib.sha256(f"{method_key(settings)} {protocol} {content}".encode())
        for each in references:
            digest.update(ascii((each.name, each.first)).encode())
            digest.update(each.truth.boxes.tobytes() + each.truth.hidden.tobytes())
        self._path = folder.with_name(".finished") / f"{digest.hexdigest()[:24]}.npz"

    def write(self, outcomes: Sequence[Outcome]) -> None:
        facts = [
            (each.reference.name, [start for start, _ in each.results], each.size, each.steps, each.seconds)
            for each in outcomes
        ]
        arrays = {"facts": np.array(json.dumps(facts))}
        for number, each in enumerate(outcomes):
            arrays |= {} if each.codes is None else {f"codes{number}": each.codes}
            for name in _FIELDS:
                arrays[f"{name}{number}"] = np.array([getattr(result, name) for _, result in each.results])
        make_folder(self._path.parent)
        with replacing(self._path) as scratch, scratch.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)

    def read(self) -> list[Outcome] | None:
        references, outcomes = {each.name: each for each in self._references}, []
        try:
            with np.load(self._path) as arrays:
                for number, (name, starts, size, steps, seconds) in enumerate(
                    json.loads(str(arrays["facts"]))
                ):
                    series = map(Series, *(arrays[f"{field}{number}"] for field in _FIELDS))
                    begun = [Start(word, row, Box(*box)) for word, row, box in starts]
                    results, codes = list(zip(begun, series, strict=True)), arrays.get(f"codes{number}")
                    outcomes.append(Outcome(references[name], results, tuple(size), steps, seconds, codes))
        except (OSError, EOFError, BadZipFile, KeyError, ValueError):
            return None
        return outcomes
