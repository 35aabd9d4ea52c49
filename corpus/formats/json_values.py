"""The values in JSON or JSON Lines, one at a time in bounded memory, and as columns of text."""

import codecs
import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import orjson
import polars as pl

from ...core.errors import InputError
from ..detect.columns import count_known
from ..io import limits
from ..io.chunks import literal_name, text_column
from ..io.files import InputFile, line_blocks, utf8_pieces, wrong_encoding

_BROKEN = object()
_SPACE = re.compile(r"\s*")
_ASSIGNMENT = re.compile(r"\s*(?:window\.|Grailbird\.|var )[\w.]+\s*=")
_DECODER = json.JSONDecoder(strict=False)


def has_a_value_a_line(start: bytes, suffix: str) -> bool:
    """``start`` is the file's first piece. A capture can begin with a broken line."""
    lines = [line.rstrip() for line in start.lstrip().split(b"\n", 20)[:20]]
    if lines[0].endswith((b"[", b"{")) or lines[0].startswith(b"window."):
        return False
    if suffix in (".jsonl", ".ndjson"):
        return not lines[0].startswith(b"[{") or _parsed(lines[0]) is not _BROKEN
    whole = (line[:1] == b"{" and _parsed(line) is not _BROKEN for line in lines)
    return not lines[0].startswith(b"[") and any(whole)


def line_values(file: InputFile, encoding: str) -> Iterator[tuple[int, Any]]:
    """A line that is not JSON gives the parser's error as its value."""
    for first, block in line_blocks(file, encoding):
        for number, line in enumerate(block.split(b"\n"), first):
            try:
                yield number, orjson.loads(line)
            except orjson.JSONDecodeError as error:
                if not line.strip():
                    continue
                if "depth" in error.msg or "recursion" in error.msg:
                    raise limits.too_deep(f"{file.name}, line {number}") from None
                value = _parsed(line)
                if value is _BROKEN and _parsed(line.decode("latin-1")) is not _BROKEN:
                    raise wrong_encoding(f"{file.name}, line {number}", encoding) from None
                yield number, error if value is _BROKEN else value


def _parsed(line: bytes | str) -> Any:
    """More lenient than orjson: Python and pandas write NaN, and half surrogate pairs."""
    try:
        text = line if isinstance(line, str) else line.decode("utf-8-sig")
        return _DECODER.decode(text.rstrip(", "))
    except ValueError, RecursionError:
        return _BROKEN


def document_values(file: InputFile, encoding: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value, or each element of one that is an array."""
    scanner = _Scanner(file, encoding)
    scanner.pass_assignment()
    while scanner.peek():
        if not scanner.take("["):
            yield scanner.value()
            continue
        while not scanner.take("]"):
            yield scanner.value()
            if not scanner.take(",") and scanner.peek() != "]":
                raise scanner.error('expected "," or "]"')
        scanner.take(";")


class _Scanner:
    """A window that slides over the text."""

    def __init__(self, file: InputFile, encoding: str) -> None:
        self._name, self._encoding = file.name, encoding
        self._pieces = codecs.iterdecode(utf8_pieces(file, encoding), "utf-8")
        self._text, self._position, self._line = "", 0, 1

    def peek(self) -> str:
        """The next character that is not space, or "" at the end."""
        while True:
            self._pass(_SPACE)
            if self._position < len(self._text) or not self._read_more():
                return self._text[self._position : self._position + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._position += found
        return found

    def pass_assignment(self) -> None:
        """X's archives hold JSON in scripts, after "window.YTD.name =" or the like."""
        self.peek()
        self._pass(_ASSIGNMENT)

    def value(self) -> tuple[int, Any]:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._position)
            except RecursionError:
                raise limits.too_deep(f"{self._name}, line {self._line}") from None
            except json.JSONDecodeError as error:
                is_cut = len(self._text) - error.pos < 16 or error.msg.startswith("Unterminated")
                if is_cut and self._read_more():
                    continue
                self._move_to(error.pos)
                raise self.error(error.msg) from None
            except ValueError:
                raise self.error("a number is too long") from None
            # A number at the window's edge may go on.
            if end < len(self._text) or not self._read_more():
                line = self._line
                self._move_to(end)
                return line, value

    def error(self, cause: str) -> InputError:
        cause = cause if self.peek() else "the file ends too soon"
        return InputError(f"{self._name}, line {self._line}: this is not valid JSON ({cause}).")

    def _pass(self, pattern: re.Pattern[str]) -> None:
        if match := pattern.match(self._text, self._position):
            self._move_to(match.end())

    def _move_to(self, position: int) -> None:
        self._line += self._text.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        """At least double what is left, so that a long value is not parsed many times over."""
        rest = self._text[self._position :]
        limits.check_record_size(f"{self._name}, line {self._line}", len(rest))
        more = ""
        try:
            while len(more) <= len(rest) and (piece := next(self._pieces, "")):
                more += piece
        except UnicodeError:
            raise wrong_encoding(self._name, self._encoding) from None
        if more:
            self._text, self._position = rest + more, 0
        return bool(more)


def records_of_table(value: Any) -> list[dict[str, Any]] | None:
    """The rows of a table saved by column, or as pandas' "split". None for any other value."""
    if type(value) is not dict:
        return None
    if value.keys() - {"index"} == {"columns", "data"}:
        names, rows = value["columns"], value["data"]
        if type(rows) is not list or any(type(each) is not list for each in (names, *rows)):
            return None
        return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    columns = [dict(enumerate(each)) if type(each) is list else each for each in value.values()]
    is_a_table = (
        len(columns) > 1
        and count_known(value, {})
        and all(type(each) is dict and each.keys() == columns[0].keys() for each in columns)
        and all(str(row).isdigit() for row in columns[0])
        and any(type(cell) is str for column in columns for cell in column.values())
    )
    if not is_a_table:
        return None
    return [dict(zip(value, (each[row] for each in columns), strict=True)) for row in columns[0]]


def record_columns(
    records: Sequence[dict[Any, Any]], place: str, prefix: str = "", depth: int = 0
) -> Iterator[pl.Series]:
    if depth > limits.NESTING:
        raise limits.too_deep(place)
    keys = dict.fromkeys(chain.from_iterable(records))
    limits.check_columns(place, len(keys))
    for key in keys:
        values = [record.get(key) for record in records]
        yield from value_columns(literal_name(f"{prefix}{key}"), values, place, depth)


def value_columns(name: str, values: list[Any], place: str, depth: int = 0) -> Iterator[pl.Series]:
    if dict in (types := set(map(type, values))):
        inner = [value if type(value) is dict else {} for value in values]
        yield from record_columns(inner, place, f"{name}.", depth + 1)
        if types <= {dict, type(None)}:
            return
        values = [None if type(value) is dict else value for value in values]
    yield text_column(name, values)
