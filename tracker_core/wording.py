"""Small pieces of English that messages share."""

from collections.abc import Iterable


def counted(count: int, noun: str, plural: str = "") -> str:
    """A count with its noun: "1 box" or "1,200 boxes". Give `plural` for an irregular noun or a phrase."""
    regular = noun + ("es" if noun.endswith(("s", "x")) else "s")
    return f"{count:,} {noun if count == 1 else plural or regular}"


def listed(names: Iterable[object], most: int = 8) -> str:
    """The first few names, parted by commas, and how many more there are."""
    words = [str(name) for name in names]
    shown = ", ".join(words[:most])
    return shown if len(words) <= most else f"{shown} and {len(words) - most:,} more"
