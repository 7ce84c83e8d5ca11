"""Scoring results that are already in files."""

import csv
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from natsort import natsorted

from tracker_core.annotations import project_file
from tracker_core.annotations.series import Series
from tracker_core.annotations.track import Track
from tracker_core.datasets.finding import find_videos
from tracker_core.datasets.projects import as_truth
from tracker_core.datasets.reference import Reference
from tracker_core.datasets.single_target import read_truth
from tracker_core.errors import WakelineError
from tracker_core.evaluation.measures import check_rules
from tracker_core.evaluation.scores import Scores, SequenceScore
from tracker_core.evaluation.vot import UNKNOWN_SIZE, Resets, Size
from tracker_core.formats.box_lines import Code, read_box_lines
from tracker_core.formats.sequence_labels import check_lines, origin_of
from tracker_core.formats.text import read_lines
from tracker_core.formats.wakeline_csv import is_our_csv, read_csv

_SUFFIXES = (".txt", ".csv", project_file.SUFFIX, ".rect")
_SAME_BOX_PIXELS = 0.006
"""Result files have two decimals or more."""


class Truth(NamedTuple):
    series: Series
    origin: int
    """Of the text that it came from."""
    track: int | None = None
    """Its number, if it came from a file of ours, which leaves out the frames after a track's end."""
    reference: Reference | None = None


@dataclass
class Scorer:
    """Scores result files against the truth.

    Text files do not say what they count pixels from. A truth's origin goes by its layout. A text result
    is taken to share it, unless its first box shows otherwise.
    """

    rules: str = "default"
    truth_origin: int | None = None
    result_origin: int | None = None
    track: int | None = None
    """The result's track to score, where it has several and the truth has one."""
    sizes: dict[str, Size] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def score(self, truth: Path, result: Path) -> Scores:
        """Two files, or two folders whose files are paired by name."""
        check_rules(self.rules)
        for path in (truth, result):
            if not path.exists():
                raise WakelineError(f"{path}: no such file or folder")
        if truth.is_dir() != result.is_dir():
            raise WakelineError(f"{truth} and {result}: give two files, or two folders")
        if truth.is_dir():
            scores = self._score_folders(truth, result)
        else:
            scores = self._score_file(truth.stem, self.read_truths(truth), result)
        if not scores:
            raise WakelineError(f"{truth}: has no visible box to score against")
        with_resets = sum(each.resets is not None for each in scores)
        if 0 < with_resets < len(scores):
            raise WakelineError(f"{result}: some of its files have VOT's reset codes, and some have not")
        self.notes[:] = dict.fromkeys(self.notes)
        return Scores(result.absolute().stem, "vot" if with_resets else "ope", scores)

    def read_truths(self, path: Path) -> list[Truth]:
        """With pixels counted from 0."""
        if (tracks := _tracks(path)) is not None:
            return [
                Truth(as_truth(Series.of_track(track, track.span.stop)), 1, number)
                for number, track in tracks.items()
            ]
        series, notes = read_truth(path)
        self.notes += notes
        origin = (
            self.truth_origin
            if self.truth_origin is not None
            else int(self.rules == "otb") or origin_of(path)
        )
        return [Truth(series.moved(-origin), origin)]

    def _score_folders(self, truths: Path, results: Path) -> list[SequenceScore]:
        named = self._named_truths(truths)
        files = {name: _result_file(results, name) for name in named}
        if missing := [name for name, path in files.items() if path is None]:
            if len(missing) == len(files):
                raise WakelineError(
                    f"{results}: has no file named as a sequence is, such as {missing[0]}.txt"
                )
            self.notes.append(
                f"{len(missing)} of {len(files)} have no result and are left out, such as {missing[0]}"
            )
        scores = []
        for name, own in named.items():
            if path := files[name]:
                scores += self._score_file(
                    name, self.read_truths(own) if isinstance(own, Path) else [own], path
                )
        return scores

    def _named_truths(self, folder: Path) -> dict[str, Path | Truth]:
        files = [path for path in natsorted(folder.glob("[!.]*")) if path.suffix.lower() in _SUFFIXES]
        try:
            videos = find_videos(folder)
        except WakelineError:
            if not files:
                raise
            return {path.stem: path for path in files}
        named: dict[str, Path | Truth] = {}
        for reference in (each for video in videos for each in video.read()):
            origin = reference.origin if self.truth_origin is None else self.truth_origin
            named[reference.name] = Truth(
                reference.truth.moved(reference.origin - origin), origin, reference=reference
            )
        return named

    def _score_file(self, name: str, truths: list[Truth], path: Path) -> list[SequenceScore]:
        truths = [truth for truth in truths if truth.series.visible.any()]
        if (tracks := _tracks(path)) is None:
            if self.track is not None and len(truths) > 1:
                truths = [truth for truth in truths if truth.track == self.track]
            if len(truths) > 1:
                raise WakelineError(
                    f"{path}: holds one track, and the truth several: choose one by its number"
                )
            return [self._score_text(name, truth, path) for truth in truths]
        scores = []
        for truth in truths:
            if truth.track is None and truth.reference is None and self.truth_origin is None:
                self.notes.append(f"the truth is taken to count pixels from {truth.origin}")
            first = truth.reference.first if truth.reference else 0
            rows = self._counterpart(truth, len(truths), tracks, path).rows
            result = Series.of_rows(rows, range(first, first + len(truth.series)))
            scores.append(self._scored(name if len(truths) == 1 else f"{name}-{truth.track}", result, truth))
        return scores

    def _counterpart(self, truth: Truth, truths: int, tracks: dict[int, Track], path: Path) -> Track:
        if truths > 1 and truth.track is not None:
            if truth.track not in tracks:
                self.notes.append(f"{path}: has no track {truth.track}, which counts as missed throughout")
            return tracks.get(truth.track, Track(0))
        number = (
            self.track if self.track is not None else next(iter(tracks)) if len(tracks) == 1 else truth.track
        )
        if number not in tracks:
            numbers = ", ".join(map(str, list(tracks)[:8])) or "none"
            raise WakelineError(f"{path}: choose one of its tracks by number: it has {numbers}")
        return tracks[number]

    def _score_text(self, name: str, truth: Truth, path: Path) -> SequenceScore:
        result, codes, notes = read_box_lines(path)
        self.notes += notes
        if len(result) < len(truth.series) or (len(result) > len(truth.series) and truth.track is None):
            raise WakelineError(f"{path}: has {len(result)} lines, but the truth has {len(truth.series)}")
        truth = truth._replace(series=truth.series.part(0, len(result)))
        result = result.moved(-self._origin_of(result, truth))
        if (confidences := path.with_name(f"{path.stem}_confidence.value")).exists():
            result = replace(result, confidences=_confidences(confidences, len(result)))
            # A long-term result marks its first frame as VOT's do, but is never reset.
            result.boxes[codes == Code.STARTED] = truth.series.boxes[codes == Code.STARTED]
        elif (codes == Code.STARTED).any():
            resets = Resets.of(result, codes, truth.series, self._size(name, truth))
            return SequenceScore(name, _attributes(truth), resets=resets)
        return self._scored(name, result, truth)

    def _origin_of(self, result: Series, truth: Truth) -> int:
        """What a text result counts pixels from. Its first box, which is the truth's, usually shows it."""
        if self.result_origin is not None:
            return self.result_origin
        origin = truth.origin
        shared = np.flatnonzero(result.has_box & truth.series.visible)
        if len(shared) and shared[0] == truth.series.visible.argmax():
            other = 1 - origin
            offset = result.boxes[shared[0]] - truth.series.boxes[shared[0]]
            if np.allclose(offset, [other, other, 0, 0], rtol=0, atol=_SAME_BOX_PIXELS):
                self.notes.append(f"a result's first box shows that it counts pixels from {other}")
                return other
        if truth.track is not None:
            self.notes.append("the result is taken to count pixels from 1, as Wakeline's OTB export does")
        return origin

    def _scored(self, name: str, result: Series, truth: Truth) -> SequenceScore:
        return SequenceScore.of_runs(name, _attributes(truth), [(result, truth.series)], self.rules)

    def _size(self, name: str, truth: Truth) -> Size:
        if truth.reference and name not in self.sizes:
            with truth.reference.frames.open() as clip:
                return clip.width, clip.height
        if name not in self.sizes:
            self.notes.append(
                "the frames' sizes are unknown, so overlaps are not cut at the right and bottom edges"
            )
        return self.sizes.get(name, UNKNOWN_SIZE)


def read_sizes(path: Path) -> dict[str, Size]:
    try:
        return {
            row["sequence"]: (float(row["width"]), float(row["height"]))
            for row in csv.DictReader(read_lines(path))
        }
    except (KeyError, TypeError, ValueError) as error:
        raise WakelineError(
            f"{path}: needs the columns sequence,width,height, with numbers in the last two"
        ) from error


def _tracks(path: Path) -> dict[int, Track] | None:
    """None for a benchmark's text."""
    if project_file.is_project(path):
        return project_file.load_project(path).tracks
    return read_csv(path) if is_our_csv(path) else None


def _result_file(folder: Path, name: str) -> Path | None:
    # Toolkits name a sequence's second target `Jogging-2` or `Jogging.2`.
    spellings = dict.fromkeys([name, ".".join(name.rsplit("-", 1))])
    places = [folder / f"{spelling}{suffix}" for spelling in spellings for suffix in _SUFFIXES]
    places += [folder / inner / name / f"{name}_001.txt" for inner in ("", "baseline", "longterm")]
    return next((path for path in places if path.is_file()), None)


def _confidences(path: Path, frames: int) -> np.ndarray:
    """VOT leaves the first line empty."""
    try:
        values = [float(line.strip() or 1) for line in read_lines(path)]
    except ValueError as error:
        raise WakelineError(f"{path}: should hold one number a line: {error}") from error
    check_lines(path, len(values), frames)
    return np.nan_to_num(values)


def _attributes(truth: Truth) -> frozenset[str]:
    return truth.reference.attributes if truth.reference else frozenset()
