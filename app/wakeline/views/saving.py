"""Saving and exporting from the window: ask where, write, and say what was done."""

from pathlib import Path

from tracker_core import library
from tracker_core.formats.otb import otb_paths
from wakeline.views import dialogs
from wakeline.views.workbench import Workbench
from wakeline.workspace.recent import remember
from wakeline_resources import DEMO_CLIP


def save(bench: Workbench) -> bool:
    return _save_to(bench, bench.document.path) if bench.document.path else save_as(bench)


def save_as(bench: Workbench) -> bool:
    path = dialogs.choose_destination(bench, "Save Project", _suggestion(bench, ".h5"), "Wakeline projects")
    return path is not None and _save_to(bench, path)


def settle(bench: Workbench) -> bool:
    """Whether the clip may be closed: nothing is unsaved, or the person has said what to do with it."""
    if not bench.document.has_unsaved_work:
        return True
    answer = dialogs.should_save(bench, bench.document.name)
    if answer:
        bench.tracking.stop()
        return save(bench)
    return answer is not None


def export_csv(bench: Workbench) -> None:
    if path := dialogs.choose_destination(bench, "Export CSV", _suggestion(bench, ".csv"), "CSV"):
        _export(bench, path)


def export_otb(bench: Workbench) -> None:
    if path := dialogs.choose_destination(bench, "Export OTB Text", _suggestion(bench, ".txt"), "OTB text"):
        numbered = [each for each in otb_paths(bench.document.project, path) if each != path]
        if dialogs.may_replace(bench, numbered):
            _export(bench, path)


def _save_to(bench: Workbench, path: Path) -> bool:
    bench.document.save(path)
    remember(path)
    bench.finished.emit(f"Saved {path}")
    return True


def _export(bench: Workbench, path: Path) -> None:
    if notes := library.export(bench.document.project, bench.document.clip, path):
        bench.told.emit(". ".join(notes) + ".")
    bench.finished.emit(f"Exported to {path.parent}" if notes else f"Exported {path}")


def _suggestion(bench: Workbench, suffix: str) -> Path:
    source = bench.document.path or bench.document.project.clip.path
    folder = Path.home() if source == DEMO_CLIP else source.parent
    return folder / ((source.name if source.is_dir() else source.stem) + suffix)
