"""Keeping the document safe: its file, and the journal of what is not in the file yet."""

import threading
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from tracker_core.annotations.claim import Claim, InUseError
from tracker_core.annotations.journal import Journal, Leftover
from tracker_core.annotations.project import Project
from tracker_core.errors import WakelineError
from tracker_core.wording import listed
from wakeline.workspace.document import Document
from wakeline.workspace.latest import message_of
from wakeline.workspace.opening import Opened

_REST_SECONDS = 0.2
"""Between two writes of the journal, so that a run does not keep the disk busy."""


class Keeper(QObject):
    """The journal is written on a plain thread, which goes on even while the window's is busy."""

    failed = Signal(str)

    def __init__(self, document: Document, opened: Opened, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._claim = document, None
        self.warning = ""
        """Why the document is not tied to the file that it came from."""
        leftover = opened.leftover
        if opened.path and not (leftover and leftover.losses):
            try:
                self._claim = Claim(opened.path)
                self._claim.stamp = opened.stamp
            except InUseError as error:
                self.warning = f"{error}, so this is a copy. Saving asks for another name."
        self._journal = Journal(opened.project, self.path if leftover else opened.path)
        self._waiting: Project | None = None
        self._writing, self._woken, self._closed = threading.Lock(), threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._write_journal, name="journal", daemon=True)
        self._thread.start()
        document.changed.connect(self._record)
        if leftover:
            document.history.resetClean()
            self._take_over(leftover)

    @property
    def path(self) -> Path | None:
        return self._claim.path if self._claim else None

    @property
    def name(self) -> str:
        return (self.path or self._document.clip.path).name

    def holds(self, path: Path) -> bool:
        return self._claim is not None and self._claim.covers(path)

    def save(self, path: Path) -> None:
        claim = self._claim if self._claim and self.holds(path) else Claim(path)
        project = self._document.project
        try:
            claim.save(project)
        except BaseException:
            if claim is not self._claim:
                claim.release()
            raise
        if self._claim and claim is not self._claim:
            self._claim.release()
        self._claim = claim
        with self._writing:
            self._waiting = None
            self._journal.saved(project, path)
        self._document.history.setClean()

    def close(self) -> None:
        """Whatever is unsaved by now, the person has chosen to discard."""
        self._closed.set()
        self._woken.set()
        self._thread.join()
        self._journal.discard()
        if self._claim:
            self._claim.release()

    def _take_over(self, leftover: Leftover) -> None:
        warnings = [self.warning]
        if leftover.base_has_changed:
            warnings.append("The project's file has changed since this work was done, so this is a copy.")
        if leftover.losses:
            lost = listed(leftover.losses)
            warnings.append(f"The unsaved work was damaged. All is restored except {lost}.")
            if leftover.base and not leftover.base_has_changed:
                warnings.append("This is a copy, so saving asks for another name.")
        try:
            self._journal.take_over(leftover)
        except WakelineError as error:
            warnings.append(str(error))
            self._journal = Journal(self._document.project, None)
        self.warning = " ".join(warnings).strip()
        self._record()

    def _record(self) -> None:
        self._waiting = self._document.project
        self._woken.set()

    def _write_journal(self) -> None:
        complaint = ""
        while self._woken.wait() and not self._closed.is_set():
            self._woken.clear()
            try:
                with self._writing:
                    if project := self._waiting:
                        self._journal.record(project)
            except Exception as error:
                message = message_of(error)
                if message != complaint:
                    self.failed.emit(message)
                complaint = message
            self._closed.wait(_REST_SECONDS)
