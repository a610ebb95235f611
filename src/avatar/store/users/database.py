"""One SQLite file, safe between threads and processes: each transaction has its own connection."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock

from avatar.schemas.errors import AvatarError
from avatar.store.book import NewerFormatError
from avatar.store.users.schema import STEPS

PATIENCE = 30  # seconds to wait for another writer


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._thread = threading.local()

    def read(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """Reading creates no file."""
        if connection := getattr(self._thread, "connection", None):
            return list(connection.execute(sql, _storable(values)))
        if not self.path.exists():
            return []
        with self._connect() as connection:
            return list(connection.execute(sql, _storable(values)))

    def write(self, sql: str, *values: object) -> int:
        """Returns the id of the row, if it inserts one."""
        with self.transaction():
            return int(self._thread.connection.execute(sql, _storable(values)).lastrowid or 0)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, with other writers held off. An inner transaction joins the outer."""
        if getattr(self._thread, "connection", None):
            yield
            return
        with self._connect() as connection:
            connection.execute("BEGIN IMMEDIATE")
            self._thread.connection = connection
            try:
                yield
                connection.execute("COMMIT")
            finally:
                self._thread.connection = None

    def wipe_log(self) -> None:
        """Deleted rows linger in the write-ahead log until it is emptied."""
        if self.read("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
            raise AvatarError(
                f"Another program is reading {self.path}. What was erased leaves the disk when it closes."
            )

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=PATIENCE, isolation_level=None)) as connection:
                connection.row_factory = sqlite3.Row
                connection.execute("PRAGMA secure_delete = ON")
                if self._version(connection) < len(STEPS):
                    self._migrate(connection)
                yield connection
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise
        except (sqlite3.OperationalError, OSError) as error:
            raise AvatarError(
                f"Could not use {self.path} ({error}). Check the disk's space and the folder's "
                "permissions, and close other programs that hold the file."
            ) from error
        except sqlite3.DatabaseError as error:
            raise AvatarError(
                f"{self.path} is damaged ({error}). Put back a copy, or move it away to start afresh."
            ) from error

    def _version(self, connection: sqlite3.Connection) -> int:
        version = int(connection.execute("PRAGMA user_version").fetchone()[0])
        if version > len(STEPS):
            raise NewerFormatError(f"{self.path} was written by a newer Avatar. Upgrade Avatar to open it.")
        return version

    def _migrate(self, connection: sqlite3.Connection) -> None:
        # SQLite does not wait its turn to change the journal mode, so first runs queue here.
        with FileLock(self.path.with_name(".migration.lock"), timeout=PATIENCE):
            connection.execute("PRAGMA journal_mode = WAL")
            for done in range(self._version(connection), len(STEPS)):
                connection.executescript(
                    f"BEGIN IMMEDIATE; {STEPS[done]} PRAGMA user_version = {done + 1}; COMMIT;"
                )


def _storable(values: tuple[object, ...]) -> list[object]:
    """Lists and dicts go in as JSON. A lone surrogate, which SQLite refuses, goes in as "?"."""
    plain = (
        json.dumps(each, ensure_ascii=False) if isinstance(each, list | dict) else each for each in values
    )
    return [each.encode("utf-8", "replace").decode() if isinstance(each, str) else each for each in plain]
