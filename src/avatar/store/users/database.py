"""One SQLite file, safe between threads and processes."""

import json
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from filelock import FileLock

from avatar.schemas.errors import AvatarError
from avatar.store.book import NewerFormatError
from avatar.store.users.folders import OWN_FILE, OWN_FOLDER, close_user_folder
from avatar.store.users.schema import STEPS

PATIENCE = 30  # seconds to wait for another writer


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None

    def read(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """Reading creates no file."""
        if not self._connection and not self.path.exists():
            return []
        with self._held() as connection:
            return connection.execute(sql, _storable(values)).fetchall()

    def write(self, sql: str, *values: object) -> int:
        """Returns the id of the row, if it inserts one."""
        with self.transaction(), self._held() as connection:
            return connection.execute(sql, _storable(values)).lastrowid or 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, with other writers held off. An inner transaction joins the outer."""
        with self._held() as connection:
            if connection.in_transaction:
                yield
                return
            with connection:  # commits, or rolls back
                connection.execute("BEGIN IMMEDIATE")
                yield

    def wipe_deleted(self) -> None:
        """Take what has been deleted out of the file's bytes."""
        with self._held() as connection:
            is_wiped = _wipe_deleted(connection)
        if not is_wiped:
            raise AvatarError(
                f"Another program is reading {self.path}. What was erased leaves the disk when it closes.",
                path=self.path,
            )

    @contextmanager
    def _held(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                self._connection = self._connection or self._connect()
                yield self._connection
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise
        except (sqlite3.OperationalError, OSError) as error:
            raise AvatarError(
                f"Could not use {self.path} ({error}). Check the disk's space and the folder's "
                "permissions, and close other programs that hold the file.",
                path=self.path,
            ) from error
        except sqlite3.DatabaseError as error:
            raise AvatarError(
                f"{self.path} is damaged ({error}). Put back a copy, or move it away to start afresh.",
                path=self.path,
            ) from error

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(OWN_FOLDER, parents=True, exist_ok=True)
        connection = sqlite3.connect(self.path, PATIENCE, isolation_level=None, check_same_thread=False)
        weakref.finalize(self, _close, connection, self._lock)
        close_user_folder(self.path.parent)  # before the log is made, which takes the file's permissions
        connection.row_factory = sqlite3.Row
        connection.execute("PRAGMA secure_delete = ON")
        if self._version(connection) < len(STEPS):
            self._migrate(connection)
        return connection

    def _version(self, connection: sqlite3.Connection) -> int:
        version = int(connection.execute("PRAGMA user_version").fetchone()[0])
        if version > len(STEPS):
            raise NewerFormatError(
                f"{self.path} was written by a newer Avatar. Upgrade Avatar to open it.", path=self.path
            )
        return version

    def _migrate(self, connection: sqlite3.Connection) -> None:
        # SQLite does not wait its turn to change the journal mode, so first runs queue here.
        with FileLock(self.path.with_name(".migration.lock"), timeout=PATIENCE, mode=OWN_FILE):
            connection.execute("PRAGMA journal_mode = WAL")
            found = self._version(connection)
            for version, step in enumerate(STEPS[found:], found + 1):
                with connection:
                    connection.executescript(f"BEGIN IMMEDIATE; {step if isinstance(step, str) else ''}")
                    if callable(step):
                        step(connection)
                    connection.execute(f"PRAGMA user_version = {version}")
            if 0 < found < len(STEPS):
                _wipe_deleted(connection)


def _wipe_deleted(connection: sqlite3.Connection) -> bool:
    """Deleted words linger in the search indexes, in the slack of pages and in the write-ahead log."""
    for index in ("turn_terms", "memory_terms"):
        connection.execute(f"INSERT INTO {index} ({index}) VALUES ('rebuild')")
    connection.execute("VACUUM")
    return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]  # 1 if it is busy


def _close(connection: sqlite3.Connection, lock: AbstractContextManager[object]) -> None:
    with lock:  # at exit, a background thread may be in mid-write
        connection.close()


def _storable(values: tuple[object, ...]) -> list[object]:
    """Lists and dicts go in as JSON. A lone surrogate, which SQLite refuses, goes in as "?"."""
    plain = (json.dumps(v, ensure_ascii=False) if isinstance(v, list | dict) else v for v in values)
    return [each.encode("utf-8", "replace").decode() if isinstance(each, str) else each for each in plain]
