"""Reads the ``.dic`` files of LIWC 2007 and 2015: categories between two % lines, then entries."""

import logging
import re
from pathlib import Path

from ...core.errors import InputError

log = logging.getLogger(__name__)

_LARGEST_FILE = 50_000_000
_LINES_NAMED = 20
_CATEGORY = re.compile(r"0*([0-9]+)\s+([^\t(]*[^\s(]).*")
# "<of>131/125" is 131 before "of", else 125. "(02 134)125/464" looks at the word before.
_CONDITION = re.compile(r"(?:<[^<>]*>|\([0-9 ]*\))\s*[0-9]+/?")
_FIRST_NUMBER = re.compile(r"\s(?=[0-9]+(?:\s|$)|<|\([0-9])")

_Line = tuple[int, str]


def read_dic(path: Path) -> tuple[tuple[str, ...], dict[str, list[int]]]:
    """The categories, and each entry's positions among them."""
    header, body = _sections(path)
    names = _categories(path, header)
    positions = {number: position for position, number in enumerate(names)}
    entries: dict[str, list[int]] = {}
    phrases, conditionals = [], []
    for line, text in body:
        entry, codes = _entry(path, line, text)
        if " " in entry:
            phrases.append(line)
            continue
        codes, conditions = _CONDITION.subn(" ", codes)
        if conditions:
            conditionals.append(line)
        found = {_position(path, line, code, positions) for code in codes.split()}
        entries[entry] = sorted(found.union(entries.get(entry, ())))
    if not entries:
        raise InputError(f"{path} lists no words. Add them after the second % line.")
    _warn(path, phrases, "skipped phrases, because words are counted one at a time")
    _warn(path, conditionals, "skipped conditions, so each word counts as if they were not met")
    return tuple(names.values()), entries


def _sections(path: Path) -> tuple[list[_Line], list[_Line]]:
    lines = [(n, text.strip()) for n, text in enumerate(_text(path).split("\n"), 1) if text.strip()]
    marks = [index for index, (_, text) in enumerate(lines) if text == "%"]
    if len(marks) < 2:
        raise InputError(
            f"{path} is not a LIWC dictionary, which lists its categories between two lines "
            "that hold only %. Save it in LIWC's .dic format."
        )
    return lines[marks[0] + 1 : marks[1]], lines[marks[1] + 1 :]


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise InputError(
                f"{path} is over {_LARGEST_FILE // 10**6} MB, too large for a lexicon."
            )
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read the lexicon {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text. Save it as UTF-8.") from error


def _categories(path: Path, header: list[_Line]) -> dict[str, str]:
    names: dict[str, str] = {}
    for line, text in header:
        category = _CATEGORY.fullmatch(text)
        if not category:
            raise InputError(
                f"{path}, line {line}: expected a category's number and name, such as "
                f"'1 pronoun', but found {text[:60]!r}."
            )
        number, name = category[1], category[2]
        if number in names or name in names.values():
            raise InputError(f"{path}, line {line}: give {name!r} a number and name of its own.")
        names[number] = name
    return names


def _entry(path: Path, line: int, text: str) -> tuple[str, str]:
    """A line's word or phrase, and the rest."""
    entry, *rest = text.split("\t", 1) if "\t" in text else _FIRST_NUMBER.split(text, 1)
    if not rest:
        raise InputError(
            f"{path}, line {line}: {text[:60]!r} has no category. "
            "Put a tab and the category's number after the word."
        )
    return entry.strip().lower(), rest[0]


def _position(path: Path, line: int, code: str, positions: dict[str, int]) -> int:
    number = code.lstrip("0") or "0"
    if number not in positions:
        raise InputError(
            f"{path}, line {line}: {code[:60]!r} is not the number of a category. "
            "Correct it, or list it between the % lines."
        )
    return positions[number]


def _warn(path: Path, lines: list[int], what: str) -> None:
    if lines:
        named = ", ".join(map(str, lines[:_LINES_NAMED]))
        more = f" and {len(lines) - _LINES_NAMED} more" if len(lines) > _LINES_NAMED else ""
        log.warning("%s, line%s %s%s: %s.", path, "s" * (len(lines) > 1), named, more, what)
