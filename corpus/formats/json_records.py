"""JSON values into chunks: a platform's records by their shapes, and any others as a table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from json import JSONDecodeError
from typing import Any

import polars as pl

from ...core.errors import InputError
from ..data import WORDS
from ..detect.columns import POSTS, count_known, match
from ..io import limits
from ..io.chunks import Chunk, Origin, text_column
from ..options import ReadOptions, Table
from ..report import UNKNOWN_KIND, Notes
from .delimited import read_list
from .json_values import record_columns, records_of_table
from .shapes import MARKERS, MISSHAPEN, RowBuffer, rows_of
from .steps import Record

_ENVELOPES, _NOTICES = (set(WORDS["json"][kind]) for kind in ("envelopes", "notices"))
_USER_KEYS = ("user", "user_id", "id", "handle", "screen_name", "username")
_POSTS, _FOLLOWS = (Table.POSTS, "text"), (Table.FOLLOWS, "target")
_A_USERS_LISTS = {"posts": _POSTS, "tweets": _POSTS, "follows": _FOLLOWS, "following": _FOLLOWS}
_MARKERS = {*MARKERS, *_ENVELOPES, *_NOTICES, *_A_USERS_LISTS}
_CHUNK_ROWS = 50_000
_CHUNK_NESTED_ROWS = 2_000


class JsonReader:
    def __init__(self, origin: Origin, options: ReadOptions, notes: Notes) -> None:
        self._origin, self._options, self._notes = origin, options, notes
        # A record that someone has added a label to is read as a table, to keep the label.
        self._own_keys = {"gender", "sex", *options.columns.values()}
        self._native = RowBuffer(origin, notes)
        self._plain: dict[Table | None, tuple[list[int], list[Any]]] = defaultdict(lambda: ([], []))
        self._entries: list[tuple[int, Any]] = []
        self._names: dict[Table | None, dict[str, None]] = defaultdict(dict)
        self._native_rows = 0
        self._broken, self._first_broken = 0, ""

    def read(self, values: Iterable[tuple[int, Any]]) -> Iterator[Chunk]:
        lines, flat = self._plain[None]
        total = 0
        for line, value in _by_row(iter(values)):
            total += 1
            if type(value) is dict and _MARKERS.isdisjoint(value):
                lines.append(line)
                flat.append(value)
            else:
                self._add(line, value, None, depth=0)
            if total % 100 == 0 and self._is_full():
                yield from self._flush()
        if self._broken * 2 > total:
            raise InputError(f"{self._first_broken}.")
        yield from self._flush()
        if self._native.unknown * 2 > max(total, self._native_rows):
            raise InputError(
                f"{self._origin.name}: most of its records are of no kind that can be read. Save "
                "them as a table, with a column called user and one called text."
            )
        self._notes.skip("broken lines", self._first_broken, self._broken)

    def _break(self, line: int, cause: str, count: int = 1) -> None:
        self._first_broken = self._first_broken or f"{self._origin.place(line)}: {cause}"
        self._broken += count

    def _is_full(self) -> bool:
        waiting = max((records for _, records in self._plain.values()), key=len)
        most = _CHUNK_NESTED_ROWS if waiting and len(waiting[0]) > 20 else _CHUNK_ROWS
        return len(waiting) >= most or self._native.size >= _CHUNK_ROWS

    def _add(self, line: int, value: Any, table: Table | None, depth: int) -> None:
        if depth > limits.NESTING:
            raise limits.too_deep(self._origin.place(line))
        if isinstance(value, JSONDecodeError):
            self._break(line, f"this is not valid JSON ({value.msg})")
        elif isinstance(value, list):
            for each in value:
                self._add(line, each, table, depth + 1)
        elif not isinstance(value, dict):
            self._entries.append((line, value))
        elif value.keys() <= _NOTICES:
            if value.keys() - {"meta", "__twarc"}:
                self._notes.skip("error and notice lines", self._origin.place(line))
        elif not self._add_native(line, value):
            inside = _contents(value)
            for key, records in inside.items():
                named = Table(key) if len(inside) > 1 and key in tuple(Table) else table
                self._add(line, records, named, depth + 1)
            for kind, record in [] if inside else _own_rows(value, table):
                self._plain[kind][0].append(line)
                self._plain[kind][1].append(record)

    def _add_native(self, line: int, record: Record) -> bool:
        if not self._own_keys.isdisjoint(record):
            return False
        try:
            rows = rows_of(record)
        except MISSHAPEN:
            self._break(line, "this record has a platform's keys, but not its kinds of values")
            return True
        if rows is None:
            return False
        if self._options.table not in (None, Table.FOLLOWS):
            # Whoever a list belongs to is not one of those whom it lists.
            rows = [row for row in rows if (row.values.get("owner") or "") != row.values.get("id")]
        self._native.add(line, rows)
        self._native_rows += len(rows) or 1
        return True

    def _flush(self) -> Iterator[Chunk]:
        yield from self._native.flush()
        for table, (lines, records) in self._plain.items():
            if records:
                yield from self._table(table, lines, records)
            lines.clear()
            records.clear()
        if self._entries and (self._native_rows or self._names):
            self._break(self._entries[0][0], "this value is not a record", len(self._entries))
        elif self._entries:
            lines, entries = zip(*self._entries, strict=True)
            part = (text_column("entry", entries), pl.Series(lines))
            yield from read_list(self._origin, [part], self._options)
        self._entries.clear()

    def _table(self, table: Table | None, lines: list[int], records: list[Any]) -> Iterator[Chunk]:
        columns = {each.name: each for each in record_columns(records, self._origin.name)}
        if self._native_rows and count_known(columns, self._options.columns) < 2:
            self._notes.skip(UNKNOWN_KIND, self._origin.place(lines[0]), len(lines))
            self._native.unknown += len(lines)
            return
        # A key that only earlier records had must keep its meaning.
        names = self._names[table]
        names.update(dict.fromkeys(columns))
        absent = pl.Series(dtype=pl.String).clear(len(records))
        if names:
            cells = pl.DataFrame({name: columns.get(name, absent) for name in names})
            chunk = Chunk(replace(self._origin, table=table), cells, pl.Series(lines))
            yield chunk.filter(cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series())


def _by_row(values: Iterator[tuple[int, Any]]) -> Iterator[tuple[int, Any]]:
    """A file's only value may be a whole table."""
    start = list(islice(values, 2))
    if len(start) == 1 and (records := records_of_table(start[0][1])):
        return ((start[0][0], record) for record in records)
    return chain(start, values)


def _contents(record: Record) -> dict[str, list[Any]]:
    """The lists that a reply wraps, by key. A record about one user or post wraps none."""
    if record.keys() & {*_USER_KEYS, "text"}:
        return {}
    lists = {key: each for key, each in record.items() if key in _ENVELOPES and type(each) is list}
    if lists and {"user", "text"} <= match(record, POSTS, {}).keys():
        return {}
    return lists or (_contents(record["data"]) if type(record.get("data")) is dict else {})


def _own_rows(record: Record, table: Table | None) -> list[tuple[Table | None, Record]]:
    """A record, and the posts and follows that it holds if it is a user's."""
    lists = [key for key in _A_USERS_LISTS if type(record.get(key)) is list]
    user = next((record[key] for key in _USER_KEYS if record.get(key) is not None), None)
    if not lists or user is None:
        return [(table, record)]
    profile = {key: value for key, value in record.items() if key not in lists}
    rows: list[tuple[Table | None, Record]] = [(Table.USERS, profile | {"user": user})]
    for key in lists:
        kind, column = _A_USERS_LISTS[key]
        inner = (each if type(each) is dict else {column: each} for each in record[key])
        rows += [(kind, each | {"user": user}) for each in inner]
    return rows
