"""Which overhead photographs are kept for final tests, and must never be trained or tuned on."""

from pathlib import Path

_SEALED_NUMBERS = ("03", "07")
_SAME_PLACE = {
    "mass-interchange-04": "mass-interchange-03",
    "mass-boat-wake-01": "mass-coast-02",
}
"""Pictures that touch or overlap another, which decides for both."""


def is_sealed(picture: Path | str) -> bool:
    """Whether a picture of the stills collection shows sealed ground.

    The places sealed are the Massachusetts tiles numbered 03 or 07: with a neighbour, 9 of the 35.
    """
    name = Path(picture).stem
    place = _SAME_PLACE.get(name, name)
    return place.startswith("mass-") and place.endswith(_SEALED_NUMBERS)
