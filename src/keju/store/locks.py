"""A lock for each run, so that two processes given the same command do not both pay for it."""

import sqlite3
from pathlib import Path


class RunLock:
    """An exclusive transaction on an empty file: portable, and released if the process dies."""

    def __init__(self, folder: Path, run_id: str) -> None:
        self._path = folder / "locks" / run_id
        self._connection: sqlite3.Connection | None = None

    def try_acquire(self) -> bool:
        """False while another process holds it. Where no lock can be made, go on without one."""
        try:
            self._path.parent.mkdir(exist_ok=True)
            self._connection = sqlite3.connect(self._path, timeout=0, isolation_level=None)
            self._connection.execute("PRAGMA journal_mode = OFF")
            self._connection.execute("BEGIN EXCLUSIVE")
        except (sqlite3.Error, OSError) as error:
            self.release()
            return getattr(error, "sqlite_errorname", "") != "SQLITE_BUSY"
        return True

    def release(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None
