"""The table of all tracks, as the window and the report both show it."""

from tracker_core.analysis.measurement import Figure, Measurement
from tracker_core.analysis.relations import Passage
from tracker_core.analysis.scale import Scale
from tracker_core.annotations.project import Zone
from tracker_core.wording import counted


def headings(scale: Scale, unit: str) -> list[str]:
    lengths = [f"{name}, {scale.length_unit}" for name in ("Distance", "Length", "Width")]
    return [f"Speed, {scale.speed_unit(unit)[0]}", "Course, °", *lengths, "Stops", "Turns", "Seen, %"]


def figures(measured: Measurement, unit: str) -> list[Figure | int]:
    speed = measured.speed.times(measured.scale.speed_unit(unit)[1])
    counts = len(measured.stops), len(measured.turns), int(100 * measured.share_seen)
    return [speed, measured.course, measured.distance, *measured.size, *counts]


def events(measured: Measurement) -> list[str]:
    """In order of time."""
    unit = time_unit(measured.scale)
    told = [(stop, f"stationary for {stop.amount} {unit}") for stop in measured.stops]
    told += [
        (
            turn,
            f"turns {turn.amount._replace(value=abs(turn.amount.value))}° to the "
            f"{'right' if turn.amount.value > 0 else 'left'}",
        )
        for turn in measured.turns
    ]
    return [f"Frames {event.first} to {event.last}: {text}" for event, text in sorted(told)]


def describe_zone(zone: Zone, passages: list[Passage], scale: Scale) -> str:
    inward, outward = sum(len(each.inward) for each in passages), sum(len(each.outward) for each in passages)
    if zone.is_line:
        return f"{counted(inward + outward, 'crossing')}: {inward} with its arrow, {outward} against it"
    inside = Figure(
        sum(each.inside.value for each in passages), sum(each.inside.margin**2 for each in passages) ** 0.5
    )
    tracks = counted(len(passages), "track")
    return f"{tracks}, {inward} in and {outward} out, {inside} {time_unit(scale)} inside in all"


def describe_passage(passage: Passage, scale: Scale) -> str:
    frames = ", ".join(map(str, sorted(passage.inward + passage.outward)))
    parts = [f"crosses on frame {frames}"] if frames else []
    if passage.inside.value > 0:
        parts.append(f"{passage.inside} {time_unit(scale)} inside")
    return "; ".join(parts)


def time_unit(scale: Scale) -> str:
    return "s" if scale.rate else "frames"


def round_length(most: float) -> float:
    """The greatest of 1, 2 and 5 times a power of ten that is no more than that: a scale bar's."""
    return max(
        digit * 10.0**power
        for power in range(-3, 8)
        for digit in (1, 2, 5)
        if digit * 10.0**power <= max(most, 1e-3)
    )
