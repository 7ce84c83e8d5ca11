"""From a path to the right kind of clip."""

from pathlib import Path

from tracker_core.errors import WakelineError
from tracker_core.media.clip import Clip
from tracker_core.media.folder import FolderClip, PagedClip
from tracker_core.media.frame_files import IMAGE_SUFFIXES, TIFF_SUFFIXES

VIDEO_SUFFIXES = ".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".ts", ".mpg", ".mpeg", ".wmv"
"""For finding videos. One with any other name opens too."""


class SingleImageError(WakelineError):
    """It may be one frame of a folder."""


def open_media(path: Path) -> Clip:
    """A video, a folder of frames, or a TIFF of several pages."""
    if path.is_dir():
        return FolderClip(path)
    if not path.is_file():
        raise WakelineError(f"{path}: no such file or folder")
    if path.stat().st_size == 0:
        raise WakelineError(f"{path}: is an empty file")
    if path.suffix.lower() in TIFF_SUFFIXES:
        from tracker_core.media.tiff import pages_of

        if len(pages := pages_of(path)) > 1:
            return PagedClip(path, [path] * len(pages), [page.number for page in pages])
    if path.suffix.lower() in IMAGE_SUFFIXES:
        raise SingleImageError(f"{path}: is a single image; open the folder that holds the frames")
    from tracker_core.media.video import VideoClip  # FFmpeg's libraries are slow to load.

    return VideoClip(path)
