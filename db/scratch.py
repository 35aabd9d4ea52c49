"""A temporary file, for what a pass over a dump keeps and memory could not."""

import sqlite3
from collections.abc import Collection, Iterable
from typing import Any

import orjson

from ..core.errors import writing_to


class ScratchFile:
    """JSON by key. SQLite deletes the file when it closes, or when the process dies."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE entry (key TEXT PRIMARY KEY, value BLOB)")

    def put(self, entries: Iterable[tuple[str, object]]) -> None:
        encoded = ((key, orjson.dumps(value, default=list)) for key, value in entries)
        with writing_to(), self._database:
            self._database.executemany("INSERT OR REPLACE INTO entry VALUES (?, ?)", encoded)

    def get(self, keys: Collection[str]) -> dict[str, Any]:
        rows = self._database.execute(
            "SELECT key, value FROM entry WHERE key IN (SELECT value FROM json_each(?))",
            [orjson.dumps(list(keys)).decode()],
        )
        return {key: orjson.loads(value) for key, value in rows}

    def close(self) -> None:
        self._database.close()
