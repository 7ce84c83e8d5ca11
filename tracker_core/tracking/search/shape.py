"""How a box changes when the thing in it turns."""

import math

_BLUR = 3.0
"""Pixels of a box's side that are margin, and do not turn."""
_STEEPEST_SLANT = 0.85


def turned_size(w: float, h: float, slant: float, turn: float) -> tuple[float, float]:
    """Of the ellipse that filled the box. `slant`, from -1 to 1, says which diagonal it lay on."""
    cos, sin = math.cos(turn), math.sin(turn)
    margin = min(_BLUR, 0.5 * w, 0.5 * h)
    w, h = w - margin, h - margin
    shear = 2 * min(max(slant, -_STEEPEST_SLANT), _STEEPEST_SLANT) * w * h * cos * sin
    return margin + math.sqrt((w * cos) ** 2 + (h * sin) ** 2 - shear), margin + math.sqrt(
        (w * sin) ** 2 + (h * cos) ** 2 + shear
    )
