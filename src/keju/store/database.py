"""One SQLite file that several processes can share, brought up to date as it opens."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from keju.core.errors import StoreError

# The store's format version is the number of these that it has had. A released one never changes.
MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))
_APPLICATION_ID = int.from_bytes(b"keju")
_PATIENCE_SECONDS = 60

_ADVICE = {
    "SQLITE_FULL": "The disk is full. Free some space; the same command then resumes.",
    "SQLITE_IOERR": "The disk may be full. Free some space; the same command then resumes.",
    "SQLITE_BUSY": "Another program keeps it locked. Close that, and run the same command again.",
    "SQLITE_NOTADB": "It is not a keju store. Move it away, or set KEJU_HOME to another folder.",
    "SQLITE_CORRUPT": "It is damaged. Restore a backup, or try `sqlite3 FILE .recover` on a copy.",
}


class Database:
    """Used by one thread at a time, though not always by the one that opened it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._guard():
            path.parent.mkdir(parents=True, exist_ok=True)
            # It holds private banks and a round's hidden keys. SQLite's side files take this mode.
            with suppress(FileExistsError):
                path.touch(0o600, exist_ok=False)
            self._connection = sqlite3.connect(
                path, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
            )
        try:
            with self._guard():
                self._prepare()
        except StoreError:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def rows(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        """All the rows at once: a cursor left open would keep the write-ahead log growing."""
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise self._failure(error) from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing. One inside another joins the outer one."""
        if self._connection.in_transaction:
            yield self._connection
            return
        try:
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield self._connection
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def _prepare(self) -> None:
        self._check_format()
        self._use_write_ahead_log()
        # A commit then survives a killed process, and a power cut cannot damage the file.
        self._connection.execute("PRAGMA synchronous = NORMAL")
        self._connection.execute("PRAGMA foreign_keys = ON")
        # Cache keys are random, so each reply touches another page of their index. Keep 32 MB of
        # pages in memory, and let the log gather as much before a checkpoint waits for the disk.
        self._connection.execute("PRAGMA cache_size = -32000")
        self._connection.execute("PRAGMA wal_autocheckpoint = 8000")
        if self._pragma("user_version") < len(MIGRATIONS):
            self._migrate()

    def _check_format(self) -> None:
        if self._pragma("application_id") not in (0, _APPLICATION_ID):
            raise StoreError(f"Cannot use {self.path}. {_ADVICE['SQLITE_NOTADB']}")
        version = self._pragma("user_version")
        if version > len(MIGRATIONS):
            raise StoreError(
                f"{self.path} has format {version}, and this keju knows up to {len(MIGRATIONS)}. "
                "Upgrade keju; the store has not been touched."
            )

    def _use_write_ahead_log(self) -> None:
        # SQLite does not wait for this one lock by itself when two processes create the file.
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if "BUSY" not in error.sqlite_errorname or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)

    def _migrate(self) -> None:
        with self.transaction() as connection:
            for migration in MIGRATIONS[self._pragma("user_version") :]:
                # executescript() would commit first, and a failure would leave half a migration.
                statement = ""
                for line in migration.read_text("utf-8").splitlines(keepends=True):
                    statement += line
                    if sqlite3.complete_statement(statement):
                        connection.execute(statement)
                        statement = ""
            connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _pragma(self, name: str) -> int:
        return int(self._connection.execute(f"PRAGMA {name}").fetchone()[0])

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise self._failure(error) from error

    def _failure(self, error: Exception) -> StoreError:
        code = "_".join(str(getattr(error, "sqlite_errorname", "")).split("_")[:2])
        advice = _ADVICE.get(code, "Check that KEJU_HOME is a folder that you can write to.")
        return StoreError(f"Cannot use the store {self.path}: {error}. {advice}")
