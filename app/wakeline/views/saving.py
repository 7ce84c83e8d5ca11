"""Saving and exporting from the window: ask where, write, and say what was done."""

from pathlib import Path

from tracker_core import library
from tracker_core.formats.otb import otb_paths
from tracker_core.media.clip import Clip
from wakeline.views import dialogs
from wakeline.views.workbench import Workbench
from wakeline.workspace.recent import remember
from wakeline_resources import DEMO_CLIP


def save(bench: Workbench) -> bool:
    return _save_to(bench, bench.keeper.path) if bench.keeper.path else save_as(bench)


def save_as(bench: Workbench) -> bool:
    path = dialogs.choose_destination(bench, "Save Project", _suggestion(bench, ".h5"), "Wakeline projects")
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
        bench.viewer.reload()
        bench.told.emit(f"The project now uses {clip.path}.")

    if path := dialogs.locate_clip(bench, question, _suggestion(bench, "").parent):
        bench.chores.start(lambda _: library.open_clip(path), take)


def export_csv(bench: Workbench) -> None:
    if path := dialogs.choose_destination(bench, "Export CSV", _suggestion(bench, ".csv"), "CSV"):
        _export(bench, path)


def export_otb(bench: Workbench) -> None:
    if path := dialogs.choose_destination(bench, "Export OTB Text", _suggestion(bench, ".txt"), "OTB text"):
        numbered = [each for each in otb_paths(bench.document.project, path) if each != path]
        if dialogs.may_replace(bench, numbered):
            _export(bench, path)


def _save_to(bench: Workbench, path: Path) -> bool:
    bench.keeper.save(path)
    remember(path)
    bench.finished.emit(f"Saved {path}")
    return True


def _export(bench: Workbench, path: Path) -> None:
    if notes := library.export(bench.document.project, bench.document.clip, path):
        bench.told.emit(". ".join(notes) + ".")
    bench.finished.emit(f"Exported to {path.parent}" if notes else f"Exported {path}")


def _suggestion(bench: Workbench, suffix: str) -> Path:
    source = bench.keeper.path or bench.document.project.clip.path
    folder = Path.home() if source == DEMO_CLIP else source.parent
    return folder / ((source.name if source.is_dir() else source.stem) + suffix)
