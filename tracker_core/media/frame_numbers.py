"""The order and the spacing of frames, from the numbers, dates and times in their names."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import pairwise

import numpy as np

from tracker_core.geometry import Floats
from tracker_core.media.timing import intervals_of_numbers, intervals_of_times

_DIGITS = re.compile(r"\d+")
_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")
_CLOCK = (
    r"(?P<hour>[01]\d|2[0-3])[-_:.h]?(?P<minute>[0-5]\d)[-_:.m]?(?P<second>[0-5]\d)"
    r"(?:[-_:.,]?(?P<fraction>\d{1,9}))?"
)
_YEAR, _MONTH, _DAY = r"(?P<year>(?:19|20)\d\d)", r"(?P<month>0[1-9]|1[0-2])", r"(?P<day>[0-3]\d)"
_DATES = (
    rf"{_YEAR}[-_.]?{_MONTH}[-_.]?{_DAY}",
    rf"{_DAY}[-_.]{_MONTH}[-_.]{_YEAR}",
    rf"{_MONTH}[-_.]{_DAY}[-_.]{_YEAR}",
)
_HOUR_AND_MINUTE = r"(?P<hour>[01]\d|2[0-3])[-_:.h]?(?P<minute>[0-5]\d)"
_TIMES_OF_DAY = rf"(?:T|[-_ .]|\sat\s)?{_CLOCK}", rf"[-T_ .]?{_HOUR_AND_MINUTE}", ""
_DATED = [[re.compile(rf"(?<!\d){date}{time}(?!\d)", re.I) for time in _TIMES_OF_DAY] for date in _DATES]
_UNDATED = re.compile(rf"(?<!\d){_CLOCK}(?!\d)")
_EPOCH = datetime(1970, 1, 1)

Values = Sequence[int | Decimal]
"""One for each name. They are exact, as nanoseconds since 1970 have more digits than a float."""


def pattern_of(stem: str) -> str:
    """What is left of a name without its numbers, their signs and their decimals."""
    return _NUMBER.sub("#", stem.lower())


def legacy_pattern_of(stem: str) -> str:
    """As projects of formats 1 to 3 grouped names: signs and decimal points were part of the pattern."""
    return _DIGITS.sub("#", stem.lower())


def time_order(stems: Sequence[str]) -> list[int]:
    """The indices of naturally sorted names of one pattern, in order of time.

    The two orders differ for negative numbers, for decimals, and for dates that do not begin with the year.
    """
    indices = range(len(stems))
    # Of two ways to read a date, the right one has the frames closer together.
    dates = min(_dates(stems), key=lambda values: max(values) - min(values), default=None)
    if dates is not None and not _DATED[0][-1].search(stems[0]):
        return sorted(indices, key=dates.__getitem__)
    if not any("." in stem or "-" in stem or "+" in stem for stem in stems):
        return list(indices)
    keys = list(zip(*_columns(stems), strict=True))
    return sorted(indices, key=keys.__getitem__) if keys else list(indices)


def intervals_of_names(stems: Sequence[str]) -> Floats:
    """Capture intervals since the first frame, for names in order of time.

    Each number, date or time that rises from every name to the next is a possible reading, and the most
    regular one is taken. So 093059 to 093100 is one step if the names are times, and 41 if they count.
    """
    readings: list[Values] = [*_dates(stems), *_columns(stems), *_times_of_day(stems)]
    rising = [each for each in readings if all(earlier < later for earlier, later in pairwise(each))]
    even = np.arange(len(stems), dtype=float)
    if len(stems) < 3:
        return even
    return max(map(_intervals, rising), key=lambda each: np.count_nonzero(np.diff(each) == 1), default=even)


def _intervals(values: Values) -> Floats:
    elapsed = [float(value - values[0]) for value in values]
    return intervals_of_numbers(elapsed) if isinstance(values[0], int) else intervals_of_times(elapsed)


def _columns(stems: Sequence[str]) -> list[Values]:
    """The first number of every name, the second, and so on. None if the names differ in how many."""
    rows = [_NUMBER.findall(stem) for stem in stems]
    if len(set(map(len, rows))) != 1:
        return []
    columns: list[Values] = []
    for place, texts in enumerate(zip(*rows, strict=True)):
        before = _NUMBER.split(stems[0])[place]
        if not _has_signs(texts, before):
            texts = tuple(text.lstrip("-+") for text in texts)
        if not any("." in text for text in texts):
            columns.append(list(map(int, texts)))
        elif _are_decimals(texts):
            columns.append(list(map(Decimal, texts)))
        else:
            halves = [text.partition(".") for text in texts]
            columns += [[int(half[0]) for half in halves], [int(half[2] or 0) for half in halves]]
    return columns


def _has_signs(texts: Sequence[str], before: str) -> bool:
    """A hyphen before every number only parts it from the name, unless it is as plain as in `t_-0.5`."""
    if not all(text.startswith("-") for text in texts):
        return True
    return before.endswith(("_", "=")) and not any(re.match(r"-0\d", text) for text in texts)


def _are_decimals(texts: Sequence[str]) -> bool:
    """Not so for `1.9, 1.10, 1.11`: a fraction of varying length does not end in a needless 0."""
    fractions = {text.partition(".")[2] for text in texts}
    if len(set(map(len, fractions))) == 1:
        return True
    return not any(len(fraction) > 1 and fraction.endswith("0") for fraction in fractions)


def _dates(stems: Sequence[str]) -> Iterator[list[Decimal]]:
    """Seconds since 1970, for each order of day, month and year that fits all the names."""
    for patterns in _DATED:
        for pattern in patterns:
            if seconds := _seconds(pattern, stems):
                yield seconds
                break


def _times_of_day(stems: Sequence[str]) -> Iterator[list[Decimal]]:
    # Six digits that begin with 00 are far more often a padded count than the hour after midnight.
    is_padded = (found := _UNDATED.search(stems[0])) and re.match(r"00\d", found[0])
    if not is_padded and (seconds := _seconds(_UNDATED, stems)):
        yield seconds


def _seconds(pattern: re.Pattern[str], stems: Sequence[str]) -> list[Decimal] | None:
    """None unless every name holds a valid moment."""
    moments = []
    for stem in stems:
        if not (found := pattern.search(stem)):
            return None
        fields = {"year": "1970", "month": "1", "day": "1"} | found.groupdict("0")
        fraction = Decimal(f"0.{fields.pop('fraction', '0')}")
        try:
            moment = datetime(**{name: int(text) for name, text in fields.items()})  # type: ignore[arg-type]
        except ValueError:
            return None
        moments.append(int((moment - _EPOCH).total_seconds()) + fraction)
    return moments
