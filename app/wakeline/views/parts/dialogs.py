"""Questions for the person. Each returns None if they cancel."""

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, qVersion
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from tracker_core.annotations.journal import Leftover
from tracker_core.media.opening import VIDEO_SUFFIXES
from tracker_core.version import VERSION
from tracker_core.wording import counted

Button = QMessageBox.StandardButton
ANNOTATION_SUFFIXES = ".csv", ".txt", ".xml", ".zip", ".json", ".rect"
_VIDEOS = " ".join(f"*{suffix}" for suffix in (*VIDEO_SUFFIXES, ".tif", ".tiff"))


def choose_file(parent: QWidget, start: Path) -> Path | None:
    kinds = f"Videos and projects ({_VIDEOS} *.h5);;All files (*)"
    name, _ = QFileDialog.getOpenFileName(parent, "Open a Video or a Project", str(start), kinds)
    return Path(name) if name else None


def choose_folder(parent: QWidget, start: Path, title: str = "Open a Folder of Frames") -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(start))
    return Path(name) if name else None


def choose_annotations(parent: QWidget, start: Path) -> Path | None:
    kinds = f"Annotations (*{' *'.join(ANNOTATION_SUFFIXES)} *.h5);;All files (*)"
    name, _ = QFileDialog.getOpenFileName(parent, "Import Annotations", str(start), kinds)
    return Path(name) if name else None


def choose_new_folder(parent: QWidget, title: str, suggestion: Path) -> Path | None:
    name, _ = QFileDialog.getSaveFileName(parent, title, str(suggestion), "Folder (*)")
    return Path(name) if name else None


def choose_weights(parent: QWidget, start: Path) -> Path | None:
    kinds = "Weights of Wakeline, SiamBAN or SiamFC (*.safetensors *.pth *.pt *.tar);;All files (*)"
    name, _ = QFileDialog.getOpenFileName(parent, "Load Weights", str(start), kinds)
    return Path(name) if name else None


def choose_ground_truth(parent: QWidget, start: Path) -> list[Path]:
    kinds = "Boxes (*.txt *.rect *.csv *.h5);;All files (*)"
    return [
        Path(name) for name in QFileDialog.getOpenFileNames(parent, "Load Ground Truth", str(start), kinds)[0]
    ]


def choose_destination(parent: QWidget, title: str, suggestion: Path, kind: str) -> Path | None:
    """A path that ends as `suggestion` does."""
    suffix = suggestion.suffix
    name, _ = QFileDialog.getSaveFileName(parent, title, str(suggestion), f"{kind} (*{suffix})")
    if not name:
        return None
    if Path(name).suffix.lower() == suffix:
        return Path(name)
    path = Path(name + suffix)
    return path if may_replace(parent, [path]) else None  # The dialog asked only about the name as typed.


def may_replace(parent: QWidget, paths: Sequence[Path]) -> bool:
    existing = [path.name for path in paths if path.exists()]
    text = f"Replace {', '.join(existing[:3])}{' and more' if len(existing) > 3 else ''}?"
    return not existing or _ask(parent, text, {"Replace": QMessageBox.ButtonRole.DestructiveRole}) is not None


def should_save(parent: QWidget, name: str) -> bool | None:
    answers = {"Save": QMessageBox.ButtonRole.AcceptRole, "Discard": QMessageBox.ButtonRole.DestructiveRole}
    answer = _ask(parent, f"Save the changes to {name}?", answers)
    return None if answer is None else answer == "Save"


def may_stop_queue(parent: QWidget) -> bool:
    text = "A folder of clips is still being tracked. What is finished is kept."
    return _ask(parent, text, {"Stop and Quit": QMessageBox.ButtonRole.DestructiveRole}) is not None


def about(parent: QWidget) -> None:
    text = (
        f"Wakeline {VERSION}\n\nTrack and annotate ships, aircraft and vehicles in satellite video.\n\n"
        f"Under the MIT licence. It uses Qt {qVersion()} and FFmpeg, among others, whose own licences are "
        "listed in NOTICES.md."
    )
    _ask(parent, text, {}, "Close")


def should_restore(parent: QWidget, leftover: Leftover) -> bool | None:
    answers = {
        "Restore": QMessageBox.ButtonRole.AcceptRole,
        "Discard": QMessageBox.ButtonRole.DestructiveRole,
    }
    answer = _ask(
        parent, f"Wakeline ended with unsaved work on {describe_leftover(leftover)}.", answers, "Later"
    )
    return None if answer is None else answer == "Restore"


def describe_leftover(leftover: Leftover) -> str:
    when = time.strftime("%d %b %H:%M", time.localtime(leftover.time))
    return f"{leftover.source.name} ({counted(leftover.tracks, 'changed track')}, {when})"


def locate_clip(parent: QWidget, problem: str, start: Path) -> Path | None:
    choosers: dict[str, Callable[[QWidget, Path], Path | None]] = {
        "Find Video…": choose_file,
        "Find Folder…": choose_folder,
    }
    answer = _ask(parent, problem, dict.fromkeys(choosers, QMessageBox.ButtonRole.AcceptRole), "Not Now")
    return None if answer is None else choosers[answer](parent, start)


def _ask(
    parent: QWidget, text: str, answers: Mapping[str, QMessageBox.ButtonRole], refusal: str = "Cancel"
) -> str | None:
    box = QMessageBox(
        QMessageBox.Icon.Question if answers else QMessageBox.Icon.NoIcon,
        "Wakeline",
        text,
        Button.NoButton,
        parent,
    )
    box.addButton(refusal, QMessageBox.ButtonRole.RejectRole)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = {answer: box.addButton(answer, role) for answer, role in answers.items()}
    box.exec()
    chosen = next((answer for answer, button in buttons.items() if button is box.clickedButton()), None)
    box.deleteLater()
    return chosen
