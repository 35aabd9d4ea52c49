"""Platforms' JSON records into rows, by the table of shapes in data/shapes.toml."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from operator import methodcaller
from typing import Any, NamedTuple

import polars as pl

from ..data import load
from ..detect.columns import count_known
from ..io.chunks import WITHDRAWN, Chunk, Origin, text_column
from ..options import Table
from ..report import OPTED_OUT, PRIVATE, UNKNOWN_KIND, Notes
from . import steps
from .steps import Record, records

_Getter = Callable[[Any], Any]
_TABLE = load("shapes")
_PATHS = ["at", "unless", "inside", "author", "original", "mentions", "private"]
_PATHS += ["accounts", "subject", "withdraw"]
_SKIPPED = "skipped"
MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, RecursionError)
"""What is raised by a record that has a platform's keys, but not the values that they hold."""


def _getter(path: str | None) -> _Getter:
    """Follows a path, in the notation that the table explains."""
    if path is None or path.isidentifier():
        return methodcaller("get", path)
    first, _, others = path.partition(" | ")
    if not others:
        return _matching(*first.split("~", 1)) if "~" in first else _steps(first.split("."))
    get, otherwise = _getter(first), _getter(others)
    return lambda record: otherwise(record) if (value := get(record)) in (None, "") else value


def _first_keys(path: str) -> set[str]:
    """The keys of a record that a path can start with."""
    return {re.split(r"[.~]", each)[0] for each in path.split(" | ")}


def _matching(path: str, pattern: str) -> _Getter:
    get, search = _getter(path), re.compile(pattern).search

    def matching(record: Any) -> str | None:
        value = get(record)
        for each in value if "*" in path and value else [value]:
            if isinstance(each, str | int) and (match := search(str(each))):
                return match[match.lastindex or 0]
        return None

    return matching


def _steps(names: list[str]) -> _Getter:
    if not any(names):
        return lambda value: value
    name, rest = names[0], _steps(names[1:])
    if name == "*":
        return lambda value: [rest(each) for each in value] if type(value) is list else None
    if name.isdigit():
        at = int(name)
        return lambda value: rest(value[at]) if type(value) is list and len(value) > at else None
    if name.endswith("()"):
        step = getattr(steps, name[:-2])
        return lambda value: None if value is None else rest(step(value))
    if len(names) == 1:
        return lambda value: value.get(name) if type(value) is dict else None
    return lambda value: rest(value.get(name)) if type(value) is dict else None


class Row(NamedTuple):
    """Values as JSON gave them, under our names. With no table, the command decides."""

    shape: Shape
    table: str | None
    values: Record


class Shape:
    """One entry of the table, with its paths ready to follow."""

    def __init__(self, name: str, entry: Record) -> None:
        self.platform, self.format, self._entry = name.split("_")[0], entry.get("format"), entry
        fields, when = entry.get("fields", {}), entry.get("when", ())
        profile = _TABLE["profiles"][entry["profile"]] if "profile" in entry else {}
        self.keys = [_first_keys(path) for path in when]
        self._when = [_getter(path) for path in when]
        self._get = {name: _getter(entry.get(name)) for name in _PATHS}
        self._profile = [(name, _getter(path)) for name, path in profile.items()]
        self._fields = {name: _getter(path) for name, path in fields.items()}
        own = [*when, *fields.values(), *(entry[name] for name in _PATHS if name in entry)]
        own += [] if "author" in entry else profile.values()
        self._own_keys = set(entry.get("also", ())).union(*map(_first_keys, own))

    def may_fit(self, keys: set[str]) -> bool:
        is_a_table = "also" in self._entry and count_known(keys - self._own_keys, {})
        return bool(self.keys) and not is_a_table and all(keys & some for some in self.keys)

    def fits(self, record: Record) -> bool:
        values = [get(record) for get in self._when]
        return None not in values and self._get["unless"](record) is None

    def rows(self, record: Record) -> list[Row] | None:
        """None if this only wraps records, and they are no platform's."""
        entry, record = self._entry, self._get["at"](record) or record
        if "accounts" in entry:
            return self._accounts(record)
        if "fields" in entry:
            return self._post(record)
        if "inside" in entry:
            wrapped = self._get["inside"](record)
            inner = [rows_of(each) for each in records(wrapped)]
            unknown = [Row(self, _SKIPPED, {"reason": UNKNOWN_KIND})]
            rows = [row for some in inner for row in (unknown if some is None else some)]
            return None if wrapped is None or inner[:1] == [None] else rows
        values = {"reason": entry.get("reason"), "id": self._get["withdraw"](record)}
        if "withdraw" in entry:
            return [Row(self, WITHDRAWN, values)] if values["id"] else []
        return [Row(self, _SKIPPED, values)] if "reason" in entry else []

    def _row(self, account: Record, table: str | None, **more: object) -> Row:
        values = {name: get(account) for name, get in self._profile} | more
        if values.get("opted_out"):
            table, values = WITHDRAWN, values | {"reason": OPTED_OUT}
        return Row(self, table, values)

    def _accounts(self, record: Record) -> list[Row]:
        fields = {name: get(record) for name, get in self._fields.items()}
        subject, listed = self._get["subject"](record), self._get["accounts"](record) or []
        rows = [self._row(subject, Table.USERS, **fields)] if subject else []
        for each in listed if type(listed) is list else [listed]:
            account = each if type(each) is dict else {"id": each, "did": each}
            rows.append(self._row(account, self._entry.get("table"), **fields))
        return rows

    def _post(self, post: Record) -> list[Row]:
        """With the reposted or mentioned accounts whose follower count it brings along."""
        get, original = self._get, self._get["original"](post)
        row = self._row(get["author"](post) or {}, Table.POSTS)
        named = get["author"](original) if original else get["mentions"](post)
        others = [self._row(each, Table.ACCOUNTS) for each in records(named)] if named else []
        if withdrawn := [each for each in (row, *others) if each.table == WITHDRAWN]:
            return withdrawn
        values, author_id = row.values, row.values.get("id")
        # A repost holds its original's text, which must be public too.
        parts = [(post, row), *((original, each) for each in others if original)]
        if any(get["private"](each) or author.values.get("private") for each, author in parts):
            return [Row(self, _SKIPPED, {"reason": PRIVATE})]
        values |= {name: each(post) for name, each in self._fields.items()}
        values["author_id"] = author_id or values.get("author_id")
        # A retweet's own text is cut short to make room for "RT @author:".
        if original and others and (handle := others[0].values["handle"]):
            text = self._fields["text"](original) or values["text"]
            values |= {"reposted_author": handle, "text": text}
        says_so = self.platform == "x" and str(values["text"]).startswith("RT @")
        values["is_repost"] = bool(original or says_so or values.get("is_repost"))
        counted = [each for each in others if each.values["followers"] is not None]
        return [row, *(each for each in counted if each.values["handle"] != values["handle"])]


SHAPES = {name: Shape(name, entry) for name, entry in _TABLE["shapes"].items()}
ARCHIVES: dict[str, Record] = _TABLE["archives"]
MARKERS = {key for shape in SHAPES.values() for some in shape.keys[:1] for key in some}
"""A record with none of these keys has no shape."""


@lru_cache(maxsize=4096)
def _candidates(keys: tuple[str, ...]) -> list[Shape]:
    return [shape for shape in SHAPES.values() if shape.may_fit(set(keys))]


def rows_of(record: Record) -> list[Row] | None:
    """None if the record has none of the shapes."""
    for shape in _candidates(tuple(record)):
        if shape.fits(record) and (rows := shape.rows(record)) is not None:
            return rows
    return None


class RowBuffer:
    """Rows on their way to chunks, kept apart by format and table."""

    def __init__(self, origin: Origin, notes: Notes) -> None:
        self._origin, self._notes = replace(origin, native=True), notes
        self._rows: dict[tuple[str, str | None, str | None], list[Record]] = defaultdict(list)
        self._counted: set[str] = set()
        self.size = self.unknown = 0

    def add(self, line: int, rows: Iterable[Row]) -> None:
        for shape, table, values in rows:
            if table == _SKIPPED:
                self._notes.skip(values["reason"], self._origin.place(line))
                self.unknown += values["reason"] == UNKNOWN_KIND
                continue
            if table == Table.ACCOUNTS:
                # A much retweeted account comes along with every retweet.
                if (handle := str(values["handle"])) in self._counted:
                    continue
                self._counted.add(handle)
            values["line"] = line
            self._rows[shape.platform, shape.format, table].append(values)
            self.size += 1

    def flush(self, format_: str | None = None) -> Iterator[Chunk]:
        for (platform, own, table), rows in self._rows.items():
            names = sorted({"id", "handle"}.union(*rows) - {"line", "private", "opted_out"})
            cells = pl.DataFrame(text_column(n, [row.get(n) for row in rows]) for n in names)
            origin = replace(self._origin, format=format_ or own, table=table, platform=platform)
            yield Chunk(origin, cells, pl.Series([row["line"] for row in rows]))
        self._rows.clear()
        self.size = 0
