"""A record of the files that one result consists of, by which they are known later to be unchanged."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from tracker_core.errors import WakelineError
from tracker_core.files import digest_of, path_key, stamp_of, state_folder, write_text
from tracker_core.media.frame_files import IMAGE_SUFFIXES

_UNFINISHED = "-"


class Receipt:
    """Each line of its file has a key, a file's signature, and that file's path from the result's folder."""

    def __init__(self, result: Path, file: Path | None = None, key: str = "done") -> None:
        """`key` stands for all that decides the result. By default `file` is among the user's state."""
        self._result = result
        self._file = file or state_folder("receipts") / path_key(result)
        self._is_optional = file is None
        self._key = key
        self._stored_keys: set[str] = set()
        self._signatures: dict[Path, set[str]] = {}
        with suppress(OSError, ValueError, TypeError):
            self._read()

    @property
    def files(self) -> list[Path]:
        return list(self._signatures)

    @property
    def is_current(self) -> bool:
        """Whether the result was finished under this key, and all its files are there."""
        return self._stored_keys == {self._key} and all(map(Path.is_file, self._signatures))

    def vouches_for(self, path: Path) -> bool:
        """Whether the file is as it was written."""
        return path in self._signatures and path.is_file() and signature_of(path) in self._signatures[path]

    def begin(self, new: Mapping[Path, str]) -> None:
        """Vouch for the old files and the new, in case of a kill while they change places."""
        for path, signature in new.items():
            self._signatures.setdefault(path, set()).add(signature)
        self._write(_UNFINISHED)

    def finish(self, new: Mapping[Path, str]) -> None:
        self._signatures = {path: {signature} for path, signature in new.items()}
        self._write(self._key)

    def _read(self) -> None:
        for line in self._file.read_text("utf-8").splitlines():
            key, signature, *quoted = line.split(" ", 2)
            name = Path(json.loads(quoted[0]) if quoted else self._result.name)
            if not name.is_absolute() and ".." not in name.parts:
                self._stored_keys.add(key)
                self._signatures.setdefault(self._result.parent / name, set()).add(signature)

    def _write(self, key: str) -> None:
        lines = [
            f"{key} {signature} {json.dumps(path.relative_to(self._result.parent).as_posix())}\n"
            for path, signatures in self._signatures.items()
            for signature in sorted(signatures)
        ]
        try:
            write_text(self._file, "".join(lines))
        except WakelineError:
            if not self._is_optional:  # A read-only home must not stop an export.
                raise


def signature_of(path: Path) -> str:
    """It changes when the file does, and survives renaming. Pictures are too large to be read for it."""
    if path.suffix.lower() in IMAGE_SUFFIXES:
        return "-".join(map(str, stamp_of(path) or ()))
    return digest_of(path)
