"""The constants of the search. docs/trackers.md gives the formula in which they stand.

Times are in capture intervals, called frames here. Scores and costs are natural logarithms of probabilities
or of their ratios. A pair that is "pixels, and a share" is a constant plus a share of the target's extent.
"""

from dataclasses import dataclass
from typing import NamedTuple


class Features(NamedTuple):
    """What a measurement's log-likelihood ratio is linear in. The same tuple holds the weights."""

    bias: float
    weak_logit: float
    """The network's logit less its threshold's, where that is negative."""
    strong_logit: float
    """The same, where it is positive."""
    has_ground: float
    """1 if the difference from the ground was measured. Without it that evidence is 0."""
    strength: float
    """The logarithm of 1 plus that difference in deviations of the noise."""
    logit_drop: float
    """Below the target's usual logit."""
    contrast_deficit: float
    """The share of the target's usual difference from the ground that is missing."""
    contrast_excess: float
    """The logarithm of the ratio by which it is exceeded."""
    brightness_change: float
    """Against the surroundings, as a share of the usual."""


class Weights(NamedTuple):
    """Of the log-odds against clutter."""

    target: Features
    other: Features
    """Any other mover."""


WEIGHTS = {
    "siammas": Weights(
        target=Features(1.05, 0.64, 0.6, -0.55, 0.43, -0.33, -1.73, -2.25, -1.17),
        other=Features(-1.75, 0.62, -0.02, 1.93, 0.62, 0.1, -1.59, 0.93, 0.11),
    ),
    "siammca": Weights(
        target=Features(-0.28, 0.78, 1.02, 0.94, -0.09, -0.52, -2.35, -3.46, -0.47),
        other=Features(-2.71, 1.16, 0.51, 2.39, 0.1, 0.3, -2.14, 0.38, 0.5),
    ),
}
"""Fitted by `python -m benchmarks.robustness.calibration`."""


@dataclass(frozen=True)
class SearchParameters:
    # The motion model. Its modes are cruising, manoeuvring, hard manoeuvring and jolting.
    acceleration: tuple[float, float] = (0.013, 0.0016)
    """Pixels a frame squared, and a share: the unit of the next value."""
    mode_accelerations: tuple[float, ...] = (0.5, 2.5, 12, 60)
    """The deviation of the acceleration in each mode."""
    mode_speed_shares: tuple[float, ...] = (0.01, 0.03, 0.06, 0.15)
    """More of it, as a share of the speed."""
    swerve: float = 0.7
    """Acceleration across the course over that along it."""
    first_speeds: tuple[float, ...] = (0.8, 3, 7, 10)
    """Pixels a frame: the deviation of the unknown first velocity in each mode."""
    first_modes: tuple[float, ...] = (0.4, 0.3, 0.25, 0.05)
    """The probability of each mode on the first frame."""
    mode_up: float = 0.02
    """The probability, each frame, of changing to the next livelier mode."""
    mode_down: float = 0.06
    drop_probability: float = 0.002
    """That frames were dropped before this one, though the clip's times do not show it."""
    dropped_frames: tuple[float, float] = (6, 4)
    """The mean and deviation of the time that then passes."""
    jitter: tuple[float, float] = (0.35, 0.03)
    """Pixels, and a share: the deviation of a clear measurement."""
    jitter_a_logit: float = 0.2
    """The share by which that grows for each logit below the target's usual."""
    tail: float = 8
    """Degrees of freedom of a measurement's t-distribution."""

    # Measurements.
    faintest_logit: float = -4
    """Against the threshold's: the weakest peak of the network that is a measurement."""
    sure_logit: float = 1.4
    """Against the threshold's: a peak that settles a local search, and that the template may learn from."""
    faintest_difference: float = 2.2
    """Deviations: the weakest peak of the difference from the ground that is a measurement."""
    peaks_a_crop: int = 6
    """Of each of the two kinds."""
    largest_for_ground: float = 20
    """Pixels of extent. A larger target is its own background, and is told by its looks."""
    resolution: tuple[float, float] = (1.0, 0.25)
    """Pixels, and a share. Places that are nearer to each other are one object."""
    poor_alignment: float = 0.75
    """The correlation of a large target's own pixels that says nothing."""
    alignment_bonus: float = 7
    """What a perfect one adds to the log-odds."""
    evidence_weight: float = 1.0
    """On the log-likelihood ratio of appearance, whose errors last from frame to frame."""
    clutter_area: float = 2.0
    """Template areas in a search crop's map, to which the fitted odds refer."""

    # Hypotheses.
    hypotheses: int = 12
    temperature: float = 2.0
    """Divides the scores before they become probabilities, since frames are not independent evidence."""
    pruning: float = 14
    """A hypothesis that falls this far behind the best is dropped."""
    hiding_cost: float = 3.5
    emerging_rate: tuple[float, float] = (0.08, 0.04)
    """At which a hidden target comes out: a frame, and a pixel that it travels."""
    repeating_clutter: float = 1.5
    """Peaks in a crop that are part of the ground, and so come again at the same place."""
    standing_speed: float = 0.2
    """Pixels a frame. A slower hypothesis can be mistaken in that way."""
    same_velocity: tuple[float, float] = (0.15, 0.15)
    """Pixels a frame, and a share of the speed. Hypotheses at one place merge if they differ by less."""
    look_ahead: int = 120
    """Frames for which a decision can be revised."""
    emerging_frames: int = 2
    """Sightings after a gap that are smoothed with it, since they show only the target's front."""
    emerging_speed: float = 2
    """Pixels a frame. A faster target is out of its cover at once."""
    leaving_frames: int = 4
    """Unseen, after which a target that is predicted outside the picture has left."""
    lost_spread: float = 3
    """Extents. A prediction with a larger deviation is no longer worth a box."""

    # Where to look.
    contender: float = 0.01
    """The probability of a hypothesis elsewhere that rules out a local search."""
    cruising_lead: float = 4
    """By which the best hypothesis must lead for a clear target to be followed by the local search alone."""
    cruising_frames: int = 8
    """The most frames running for which it is. The next one weighs all the evidence again."""
    cruising_travel: float = 0.7
    """Extents: the furthest that it may go meanwhile."""
    further_crops: int = 2
    """A frame, for hypotheses that the best one's crop does not cover."""
    partition_every: int = 3
    """Frames, once a loss has lasted."""
    partition_deviations: float = 4
    turning_cost: float = 3
    """Logits by which a turned template must beat the others on the same object."""
    smallest_turning: float = 12
    """Pixels of extent. A smaller target looks much the same whichever way it points."""

    # Other objects.
    rival_births: float = 1e-4
    """New objects a square pixel and frame, at a traffic of 1."""
    identity_evidence: tuple[float, float] = (0.5, 1.0)
    """The most that a frame says for and against a rival's being the target. Such errors repeat."""
    rival_density: float = 5e-4
    """Objects a square pixel, on ground that has not just been searched."""
    traffic: tuple[float, float] = (0.02, 1.0)
    """The least and the most that is assumed of the other movers in a search crop."""
    mover_odds: float = 2
    """Against clutter, from which a measurement counts as a mover."""
    traffic_rate: float = 0.03
    """A frame, at which that number follows what is seen."""
    rival_survival: float = 0.7
    """The probability that is left to a rival after a frame without a measurement."""
    rival_detection: float = 0.95
    rival_acceleration: tuple[float, float] = (0.05, 0.06)
    """Pixels a frame squared, and a share of its speed."""
    most_rivals: int = 24
    exclusion_cost: float = 5
    """For each frame on an object that another track holds more firmly."""
    firmness_memory: float = 0.85
    """The share of a hypothesis's firmness, a sum of its recent scores, that lasts a frame."""

    # Learning the target's look.
    settled: float = 0.9
    """The probability that a measurement needs to be learned from."""
    unknown_sightings: float = 2
    """The usual look counts by half after so many. A first box may be cut off, or half hidden."""
    usual_rate: float = 0.05
    """A sighting, for the usual logit."""
    usual_contrast_rate: float = 0.1
    fading: float = 2.5
    """Logits below the usual from which a sighting is too poor for a template."""
    template_every: tuple[int, int] = (8, 2)
    """Frames; and the same while the look is changing."""
    probation: tuple[float, float] = (1.0, 60)
    """Extents of travel, or else frames, for which a small target must stay clear to confirm a template."""

    # Doubt.
    wrong_distance: tuple[float, float] = (3.0, 0.15)
    """Pixels, and a share. A hypothesis that is further from a box counts against it."""


SEARCH = SearchParameters()


def sized(amount: tuple[float, float], size: float) -> float:
    """A constant plus a share of a size."""
    return amount[0] + amount[1] * size
