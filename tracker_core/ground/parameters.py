"""The constants of the ground model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GroundParameters:
    cells: int = 30
    """A frame is divided into about this many cells, and each may hold one landmark."""
    enough_landmarks: int = 20
    """With fewer, as where most of the frame is water, finer cells are tried."""
    corner_window: int = 48
    """Pixels a side of the part of a cell that is searched for a corner at one time."""
    faintest_corner: float = 1e-4
    """The least eigenvalue of a corner, as OpenCV scales it."""
    faintest_texture: float = 3e-5
    """The same for a pixel to count as textured."""
    textured_share: float = 0.5
    """Of a window's pixels, for it to count as ground."""
    usual_contrast: float = 8
    """Grey levels. A corner of more contrast than this ranks no higher for it."""
    fewest_landmarks: int = 6
    """That must agree for the ground to count as seen."""
    narrowest_spread: float = 25
    """Pixels of deviation. Landmarks that lie closer together may all be on one ship."""
    least_correlation: float = 0.6
    """Of a landmark with the place where it is found."""
    agreement: float = 0.5
    """Pixels by which a landmark may miss the map and still help to fit it."""
    stiffness: float = 600
    """Square pixels: the ridge that holds the map to a shift in directions that the landmarks do not span."""
    keyframe_life: int = 96
    """Frames. Errors add up once a keyframe, and not once a frame."""
    greatest_warp: float = 0.02
    """Radians of turn, or the share of zoom, after which the keyframe is renewed."""
    steady: float = 0.15
    """Pixels. While measurements usually land this near the drift's forecast, a few frames go by it."""
    coasted_frames: int = 6
    unrest: float = 1.6
    """The factor by which the change at a few landmarks must grow to end that at once."""
    search_every: int = 8
    """Frames between searches for landmarks while no ground shows."""
    jump: float = 6
    """Pixels. A frame that is further than this from where the camera was heading has jumped."""
    jump_window: int = 256
    """Pixels a side of the window whose phase correlation measures a jump. It finds half of this."""
    repeat_tolerance: int = 3
    """Grey levels. A frame repeats the last if no pixel differs by more."""

    local_side: int = 144
    """Pixels a side of the ground round a place that its local correction is measured on."""
    local_cells: int = 16
    local_spread: float = 15
    """Pixels: the least deviation of its landmarks in any direction."""
    local_clearance: float = 8
    """Pixels between the box and its nearest landmark."""
    local_every: int = 12
    """Frames between measurements of a local correction."""

    samples: int = 11
    """Frames whose median is the background."""
    sample_stride: int = 6
    """Frames between them, unless the run is too short for that."""
    memory: int = 256 * 2**20
    """Bytes for the samples, and as many for the frames that are read ahead. Large frames get fewer."""
    tile: int = 48
    """Pixels a side of the pieces in which the background is worked out."""
    blur: float = 1.1
    """Pixels: the deviation of the Gaussian that suppresses noise."""
    surround: int = 13
    """Pixels a side of the mean that is taken away, and haze and shading with it."""
    least_noise: float = 0.5
    """Grey levels, after that band-pass."""


GROUND = GroundParameters()
