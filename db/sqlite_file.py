"""A SQLite store's file and its two log files, as several Unix users share them.

SQLite makes `-wal` and `-shm` for whoever opens the file first, and deletes them after the last.
A user who may only read would so fail to make them, or make ones that the owner cannot write.
"""

import os
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..core.errors import StoreError

WAIT_SECONDS = 120
"""For another writer to finish."""

_LOG_SUFFIXES = ("-wal", "-shm")
_CLOSING_WAIT_MS = 500


class _Writer(sqlite3.Connection):
    path: Path

    def close(self) -> None:
        """Leave the file whole, so that it can be copied or moved alone, and empty logs beside it.

        The last connection to close would empty and delete the logs, unless it is read-only.
        """
        with suppress(sqlite3.Error):
            if self.total_changes:
                self.execute(f"PRAGMA busy_timeout = {_CLOSING_WAIT_MS}")
                self.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if _has_logged_changes(self.path):
            super().close()  # If they are those of a killed run, this moves them into the file.
        with _logs_kept(self.path):
            super().close()


@contextmanager
def _logs_kept(path: Path) -> Iterator[None]:
    """Were they gone even for a moment, another user's client could fail or make its own."""
    with ExitStack() as stack:
        with suppress(sqlite3.Error):
            reader = stack.enter_context(closing(_open(path, "mode=ro", timeout=0)))
            reader.execute("PRAGMA schema_version")
            _match_permissions(path)
        yield


class _UnlockedReader(sqlite3.Connection):
    """With no log files there is nothing to lock, so a write meanwhile can only be noticed."""

    path: Path
    changed_at: int


def connect(path: Path, *, create: bool) -> sqlite3.Connection:
    if is_read_only(path):
        connection = _reader(path)
    else:
        _remove_foreign_logs(path)
        # Left to itself, SQLite puts an empty file in the place of one that has been deleted.
        connection = _open(path, "mode=rwc" if create else "mode=rw", factory=_Writer)
        connection.path = path
    connection.execute("PRAGMA synchronous = NORMAL")
    if create:
        # Large pages fill indexes faster. This comes first, since the cache is counted in pages.
        connection.execute("PRAGMA page_size = 16384")
    connection.execute("PRAGMA cache_size = -65536")
    _match_permissions(path)
    return connection


def is_read_only(path: Path) -> bool:
    return path.exists() and not _may(os.W_OK, path)


def check_unchanged(connection: object) -> None:
    """Call this after reading, and before what was read is trusted."""
    if (
        isinstance(connection, _UnlockedReader)
        and connection.path.stat().st_mtime_ns != connection.changed_at
    ):
        raise StoreError(f"The store at {connection.path} changed while it was read. Try again.")


def log_files(path: Path) -> list[Path]:
    return [Path(f"{path}{suffix}") for suffix in _LOG_SUFFIXES]


def remove_orphaned_logs(path: Path) -> None:
    """A deleted store's logs stay behind, and would corrupt a new store of the same name."""
    for log in log_files(path):
        # In this order, because another process that creates the store makes its file first.
        if log.exists() and not path.exists():
            log.unlink(missing_ok=True)


def is_database(path: Path) -> bool:
    """Whether it is a SQLite database, or a log file of one.

    SQLite is asked, because closing the file in any other way would drop this process's locks.
    """
    if path.name.endswith(_LOG_SUFFIXES):
        path = path.with_name(path.name.rpartition("-")[0])
    try:
        with closing(_open(path, "mode=ro&immutable=1")) as connection:
            return connection.execute("PRAGMA page_count").fetchone()[0] > 0
    except sqlite3.Error:
        return False


def _open(path: Path, how: str, timeout: float = WAIT_SECONDS, **options: Any) -> Any:
    uri = f"{path.as_uri()}?{how}"
    return sqlite3.connect(uri, timeout=timeout, uri=True, check_same_thread=False, **options)


def _reader(path: Path) -> sqlite3.Connection:
    if _has_logged_changes(path) or all(_may(os.R_OK, log) for log in log_files(path)):
        return _open(path, "mode=ro")
    changed_at = path.stat().st_mtime_ns
    connection = _open(path, "mode=ro&immutable=1", factory=_UnlockedReader)
    connection.path, connection.changed_at = path, changed_at
    return connection


def _remove_foreign_logs(path: Path) -> None:
    """Another user's SQL client may have left them, or the store may have changed owners."""
    if not (foreign := [log for log in log_files(path) if is_read_only(log)]):
        return
    import fcntl

    with suppress(OSError), path.open("r+b") as file:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)  # Every open connection prevents this.
        if not _has_logged_changes(path):
            for log in foreign:
                log.unlink()
            return
    raise StoreError(
        f"Cannot write the store at {path}, because another user made "
        f"{' and '.join(log.name for log in foreign)}. Close their programs and try again, or "
        "give those files the store's owner and permissions."
    )


def _match_permissions(path: Path) -> None:
    """The logs outlast a `chmod` of the store, and SQLite does not give them its group."""
    for log in log_files(path):
        with suppress(OSError):
            wanted, found = path.stat(), log.lstat()
            if stat.S_ISREG(found.st_mode) and not is_read_only(path):
                if found.st_gid != wanted.st_gid:
                    os.chown(log, -1, wanted.st_gid)
                log.chmod(wanted.st_mode)


def _has_logged_changes(path: Path) -> bool:
    with suppress(FileNotFoundError):
        return log_files(path)[0].stat().st_size > 0
    return False


def _may(right: int, path: Path) -> bool:
    return os.access(path, right, effective_ids=os.access in os.supports_effective_ids)
