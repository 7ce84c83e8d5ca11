"""The SQLite file of a journal: a header, and blocks of bytes that are stored under their checksums.

Nothing that SQLite returns is believed until its checksum matches. The statements need no recent SQLite.
"""

import hashlib
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Set
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path

_PAGE_BYTES = 4096
_PAGE_COUNT = slice(28, 32)
"""Where SQLite's file header holds the number of pages."""
_HEADER_TABLES = "header", "spare_header"
"""Nothing can be restored without the header, so it is kept twice, on different pages."""
READ_ERRORS = sqlite3.Error, UnicodeDecodeError, MemoryError
"""What the sqlite3 module raises on a damaged file."""


class DamagedError(ValueError):
    """A part of a journal is missing, or is not what was written."""


def checksum(data: bytes) -> int:
    """64 bits, which fit the key of an SQLite row."""
    return int.from_bytes(hashlib.sha256(data).digest()[:8], signed=True)


class Transaction:
    def __init__(self, database: sqlite3.Connection, stored: Set[int]) -> None:
        self._database = database
        self.keys = set(stored)
        """Of all the blocks in the file."""

    def put(self, data: bytes) -> int:
        """Store a block unless it is there already. Returns its key."""
        key = checksum(data)
        if key not in self.keys:
            self._database.execute("INSERT OR REPLACE INTO blocks VALUES (?, ?)", (key, data))
            self.keys.add(key)
        return key

    def set_header(self, header: bytes, used: Set[int]) -> None:
        """Replace the header, and delete the blocks that are not `used`."""
        for table in _HEADER_TABLES:
            self._database.execute(f"DELETE FROM {table}")
            self._database.execute(f"INSERT INTO {table} VALUES (?, ?)", (checksum(header), header))
        self._database.executemany("DELETE FROM blocks WHERE id = ?", [(key,) for key in self.keys - used])
        self.keys &= used


class Writer:
    """It uses a rollback journal: SQLite drops the end of a damaged write-ahead log without a word."""

    def __init__(self, file: Path) -> None:
        self._database = sqlite3.connect(file, check_same_thread=False, isolation_level=None)
        self._database.execute(f"PRAGMA page_size = {_PAGE_BYTES}")
        self._database.execute("PRAGMA auto_vacuum = NONE")
        self._stored: Set[int] = set()

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """The first also makes the tables, so that a file is either empty or has a header."""
        transaction = Transaction(self._database, self._stored)
        with self._database:
            self._database.execute("BEGIN")
            for table in (*_HEADER_TABLES, "blocks"):
                self._database.execute(
                    f"CREATE TABLE IF NOT EXISTS {table} (id INTEGER PRIMARY KEY, data BLOB)"
                )
            yield transaction
        self._stored = transaction.keys

    def close(self) -> None:
        self._database.close()


class Reader:
    """What cannot be read from the file is looked for in a copy of it with a new first page. That page holds
    only SQLite's own header and the schema, which are alike in every journal."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._resources = ExitStack()
        self._database = self._connect(file)

    def header(self) -> bytes:
        with suppress(DamagedError):
            return self._verified("SELECT id, data FROM header")
        return self._verified("SELECT id, data FROM spare_header")

    def block(self, key: int) -> bytes:
        return self._verified("SELECT ?, data FROM blocks WHERE id = ?", key, key)

    def close(self) -> None:
        self._resources.close()

    def _verified(self, query: str, *values: int) -> bytes:
        for database in self._databases():
            with suppress(*READ_ERRORS):
                key, data = database.execute(query, values).fetchone() or (None, None)
                if isinstance(data, bytes) and checksum(data) == key:
                    return data
        raise DamagedError("a checksum does not match")

    def _databases(self) -> Iterator[sqlite3.Connection]:
        yield self._database
        yield self._mended_copy

    @cached_property
    def _mended_copy(self) -> sqlite3.Connection:
        copy = Path(self._resources.enter_context(tempfile.TemporaryDirectory())) / "copy"
        with closing(Writer(copy)) as writer, writer.transaction():
            pass
        first_page = bytearray(copy.read_bytes()[:_PAGE_BYTES])
        first_page[_PAGE_COUNT] = bytes(4)  # SQLite then goes by the file's size.
        shutil.copyfile(self._file, copy)
        with copy.open("r+b") as stream:
            stream.write(first_page)
        return self._connect(copy)

    def _connect(self, file: Path) -> sqlite3.Connection:
        return self._resources.enter_context(closing(sqlite3.connect(file)))
