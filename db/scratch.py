"""Temporary files, for what a pass over a dump keeps and memory could not."""

import io
import sqlite3
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any

import orjson
from isal import igzip
from msgspec import msgpack

from ..core.errors import writing_to

_ENTRIES_A_BLOCK = 20_000


class ScratchFile[T]:
    """Records by key. SQLite deletes the file when it closes, or when the process dies."""

    def __init__(self, kind: type[T]) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE entry (key TEXT PRIMARY KEY, value BLOB)")
        self._encode, self._decode = msgpack.Encoder().encode, msgpack.Decoder(kind).decode
        self._pending: list[tuple[str, bytes]] = []

    def add(self, key: str, value: T) -> None:
        self._pending.append((key, self._encode(value)))
        if len(self._pending) == _ENTRIES_A_BLOCK:
            self._flush()

    def get(self, keys: Collection[str]) -> dict[str, T]:
        self._flush()
        rows = self._database.execute(
            "SELECT key, value FROM entry WHERE key IN (SELECT value FROM json_each(?))",
            [orjson.dumps(list(keys)).decode()],
        )
        return {key: self._decode(value) for key, value in rows}

    def close(self) -> None:
        self._database.close()

    @writing_to()
    def _flush(self) -> None:
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO entry VALUES (?, ?)", self._pending)
        self._pending.clear()


class ScratchLog:
    """JSON by key for a hundred million keys: packed, quick to add to, and searched only once."""

    def __init__(self) -> None:
        # It has no name, so it goes with the process.
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._pending: list[bytes] = []

    def add(self, key: str, value: bytes) -> None:
        self._pending.append(b"%b %b\n" % (key.encode(), value))
        if len(self._pending) == _ENTRIES_A_BLOCK:
            self._flush()

    def find(self, keys: Iterable[str]) -> Iterator[tuple[str, Any]]:
        self._flush()
        self._file.seek(0)
        wanted = {key.encode() for key in keys}
        for line in io.BufferedReader(igzip.IGzipFile(fileobj=self._file, mode="rb")):
            key, _, value = line.partition(b" ")
            if key in wanted:
                yield key.decode(), orjson.loads(value)

    def close(self) -> None:
        with suppress(OSError):  # What a full disk refused is of no use now.
            self._file.close()

    @writing_to()
    def _flush(self) -> None:
        self._file.write(igzip.compress(b"".join(self._pending), 1))
        self._file.flush()
        self._pending.clear()
