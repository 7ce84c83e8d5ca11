"""The `meta` element of CVAT's XML, in the exports of a job, a task and a project."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from tracker_core.formats.calibration import Calibration
from tracker_core.formats.exchange import Source
from tracker_core.formats.label_folders import choose_one

CALIBRATION_TAG = "calibration"
_READ_TAGS = {
    *("job", "task", "tasks", "project", "id", "name", "source", "mode", "size", "original_size"),
    *("start_frame", "stop_frame", "frame_filter", "labels", CALIBRATION_TAG),
}
_HOLDERS = "job", "task", "tasks", "project"


@dataclass
class Task:
    """What the file says of the one task that is read."""

    frames: range | None = None
    """Those of the source video that the task shows."""
    size: tuple[int, int] | None = None
    id: str | None = None
    """Set only if the file holds other tasks too."""
    offset: int = 0
    """What a project's export adds to the task's frame numbers."""
    labels: list[str] = field(default_factory=list)
    calibration: Calibration = field(default_factory=Calibration)
    unread: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, meta: Element, source: Source, notes: list[str]) -> "Task":
        own = meta
        task = cls()
        if tasks := meta.findall("project/tasks/task"):
            names = {each: [each.findtext(tag) or "" for tag in ("name", "source", "id")] for each in tasks}
            own = choose_one(names, source, notes)
            task.id = own.findtext("id") if len(tasks) > 1 else None
            task.offset = _offset_of(own, tasks)
        task.frames = _frames_of(own)
        width, height = (own.findtext(f".//original_size/{side}") for side in ("width", "height"))
        task.size = (int(width), int(height)) if width and height else None
        task.labels = [label.findtext("name") or "" for label in meta.iterfind("*/labels/label")]
        task.calibration = Calibration.in_text(meta.findtext(CALIBRATION_TAG) or "")
        task.unread = [f"meta/{tag}" for tag in _unread_tags(meta)]
        if meta.findtext("*/labels/label/color"):
            task.unread.append("the labels' colours")
        return task


def _frames_of(task: Element) -> range | None:
    start = int(task.findtext(".//start_frame") or 0)
    step = int((task.findtext(".//frame_filter") or "").strip().removeprefix("step=") or 1)
    if stop := task.findtext(".//stop_frame"):
        return range(start, int(stop) + 1, step)
    size = int(task.findtext(".//size") or 0)
    return range(start, start + size * step, step) if size else None


def _offset_of(own: Element, tasks: list[Element]) -> int:
    """A project numbers its frames straight through the tasks of each subset."""
    offset = 0
    for task in tasks[: tasks.index(own)]:
        if task.findtext("subset") == own.findtext("subset") and (frames := _frames_of(task)):
            offset += frames.start + frames.step * len(frames)
    return offset


def _unread_tags(holder: Element) -> Iterator[str]:
    for child in holder:
        if child.tag in _HOLDERS:
            yield from _unread_tags(child)
        elif child.tag not in _READ_TAGS and "".join(child.itertext()).strip():
            yield child.tag
