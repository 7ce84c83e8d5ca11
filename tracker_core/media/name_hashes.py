"""The hashes that labelling tools add to the names of pictures."""

import re
from collections.abc import Sequence

_ROBOFLOW = re.compile(r"\.rf\.\w+$")
_LABEL_STUDIO = re.compile(r"^[0-9a-f]{8}(-|__)")


def without_hash(stem: str) -> str:
    return _LABEL_STUDIO.sub("", _ROBOFLOW.sub("", stem))


def without_hashes(stems: Sequence[str]) -> list[str]:
    """A folder's names as they were before a tool hashed them all, or else as they are.

    Eight digits may be a date or a count, so some name must have a letter in its hash.
    """
    if not all(_ROBOFLOW.search(stem) or _LABEL_STUDIO.match(stem) for stem in stems):
        return list(stems)
    plain = [without_hash(stem) for stem in stems]
    has_letters = any(_ROBOFLOW.search(stem) or not stem[:8].isdigit() for stem in stems)
    return plain if has_letters and len(set(plain)) == len(plain) else list(stems)
