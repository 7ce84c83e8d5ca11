"""A folder of still images as a clip."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from tracker_core.errors import WakelineError
from tracker_core.geometry import Image
from tracker_core.media.clip import Clip
from tracker_core.media.frame_files import find_frames

_SIZE_TOLERANCE = 0.01
_SMALLEST_TOLERANCE = 4


class FolderClip(Clip):
    """The first frame sets the size, and the stretch of frames deeper than eight bits."""

    kind = "folder"

    def __init__(self, path: Path, files: Sequence[Path] = ()) -> None:
        """`files` names the frames, where they are not all that the folder holds."""
        self._files, notes = (files, []) if files else find_frames(path)
        first = _decode(self._files[0])
        super().__init__(path, len(self._files), first.shape[1], first.shape[0], fps=None)
        self.notes += notes
        self._levels = _levels(first)

    def frame_name(self, index: int) -> str:
        return self._files[index].name

    def _read(self, index: int) -> Image:
        image = _decode(self._files[index])
        if image.dtype != np.uint8:
            black, white = self._levels
            stretched = (np.nan_to_num(image.astype(np.float32)) - black) * (255 / (white - black))
            image = stretched.clip(0, 255).round().astype(np.uint8)
        return self._fitted(image, self._files[index])

    def _fitted(self, image: Image, file: Path) -> Image:
        """Cut or extend at the bottom and right, so that no pixel moves."""
        height, width = image.shape[:2]
        rows, columns = self.height - height, self.width - width
        if rows == columns == 0:
            return image
        if max(abs(rows), abs(columns)) > max(_SMALLEST_TOLERANCE, _SIZE_TOLERANCE * min(height, width)):
            raise WakelineError(
                f"{file}: is {width}×{height}, but the first frame is {self.width}×{self.height}"
            )
        kept = image[: self.height, : self.width]
        return cv2.copyMakeBorder(kept, 0, max(rows, 0), 0, max(columns, 0), cv2.BORDER_REPLICATE)


def _decode(file: Path) -> np.ndarray:
    try:
        # Through bytes, because OpenCV's own file access fails on non-ASCII paths on Windows.
        image = cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    except OSError as error:
        raise WakelineError(f"{file}: cannot be read: {error.strerror}") from error
    except cv2.error:
        image = None
    if image is None:
        raise WakelineError(f"{file}: is damaged or not an image")
    return image


def _levels(first: np.ndarray) -> tuple[float, float]:
    """Black and white, with headroom: the brightest few pixels are often the targets."""
    if first.dtype == np.uint8:
        return 0, 255
    step = max(1, max(first.shape) // 1000)
    black, bright = np.percentile(np.nan_to_num(first[::step, ::step]), [0.1, 99.9]).tolist()
    return black, black + (1.3 * (bright - black) or 1)
