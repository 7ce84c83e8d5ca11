"""Saving and exporting from the window: ask where, write, and say what was done."""

from __future__ import annotations

from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING

from tracker_core import library
from tracker_core.media.clip import Clip
from tracker_core.output.gate import Gate
from tracker_core.progress import Progress
from wakeline.views.parts import dialogs
from wakeline.workspace.recent import remember
from wakeline_resources import DEMO_CLIP

if TYPE_CHECKING:
    from wakeline.views.workbench import Workbench


def save(bench: Workbench) -> bool:
    return _save_to(bench, bench.keeper.path) if bench.keeper.path else save_as(bench)


def save_as(bench: Workbench) -> bool:
    path = dialogs.choose_destination(bench, "Save Project", suggestion(bench, ".h5"), "Wakeline projects")
    return path is not None and _save_to(bench, path)


def settle(bench: Workbench) -> bool:
    """Whether the clip may be closed: nothing is unsaved, or the person has said what to do with it."""
    if not bench.document.has_unsaved_work:
        return True
    answer = dialogs.should_save(bench, bench.keeper.name)
    if answer:
        bench.tracking.stop()
        return save(bench)
    return answer is not None


def relink(bench: Workbench, question: str = "Where is the clip now?") -> None:
    def take(clip: Clip) -> None:
        bench.stop()
        bench.document.relink(clip)
        bench.told.emit(f"The project now uses {clip.path}.")

    if path := dialogs.locate_clip(bench, question, suggestion(bench, "").parent):
        bench.chores.start(lambda _: library.open_clip(path), take)


def export_csv(bench: Workbench) -> None:
    if path := dialogs.choose_destination(bench, "Export CSV", suggestion(bench, ".csv"), "CSV"):
        project, clip = bench.document.project, bench.document.clip
        write_in_background(
            bench, path, lambda progress: library.export(project, clip, path, progress=progress)
        )


def save_area(bench: Workbench) -> None:
    project, clip, beside = bench.document.project, bench.document.clip, suggestion(bench, "")
    area, path = (
        project.area,
        dialogs.choose_new_folder(bench, "Save the Area as a Clip", beside.with_name(f"{beside.name}-area")),
    )
    if area and path:
        write_in_background(
            bench, path, lambda progress: library.save_area(project, clip, area, path, progress)
        )


def write_in_background(
    bench: Workbench, path: Path, write: Callable[[Progress], list[str]], known: Collection[str] = ()
) -> None:
    """`write` returns notes. Those that are `known` have been shown already."""

    def report(notes: list[str]) -> None:
        if news := [f"{note[:1].upper()}{note[1:]}." for note in notes if note not in known]:
            bench.told.emit(" ".join(news))
        bench.finished.emit(f"Wrote {path}")

    bench.chores.start(lambda task: write(task.stage(f"Writing {path.name}")), report)


def _save_to(bench: Workbench, path: Path) -> bool:
    project = bench.document.project
    if not bench.keeper.holds(path):  # The dialog has asked before replacing.
        Gate.of(project, bench.document.clip, overwrite=True).check_project(path, project)
    bench.keeper.save(path)
    remember(path)
    bench.finished.emit(f"Saved {path}")
    return True


def suggestion(bench: Workbench, suffix: str) -> Path:
    source = bench.keeper.path or bench.document.project.clip.path
    folder = Path.home() if source == DEMO_CLIP else source.parent
    return folder / ((source.name if source.is_dir() else source.stem) + suffix)
