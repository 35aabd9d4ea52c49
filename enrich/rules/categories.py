"""The famous-for mapping and other tables of terms, read from CSV as a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from functools import cache
from importlib.resources import files

from ...core.attributes import FamousFor
from ...core.choices import choose
from ...core.errors import InputError
from ...core.identity import item_id
from .terms import FULL_WEIGHT, Term, TermTable, phrases, words

MAX_WEIGHT = 10


def default_text() -> str:
    """The famous-for mapping that ships with Entourage."""
    return shipped_text("categories.csv")


def parse_categories(text: str, origin: str) -> TermTable[FamousFor]:
    """Read a mapping file's text. ``origin`` names the file in errors."""
    return parse_terms(text, origin, "category", FamousFor)


def shipped_text(name: str) -> str:
    return files("entourage.enrich.rules").joinpath("data", name).read_text(encoding="utf-8")


def parse_terms[Choice: StrEnum](
    text: str, origin: str, column: str, choices: type[Choice]
) -> TermTable[Choice]:
    """Read the columns ``term``, ``weight`` (optional) and ``column``, which holds a choice."""
    terms: dict[str, Term[Choice]] = {}
    lines: dict[str, int] = {}
    meaning_of = cache(lambda cell: choose(cell, choices, column))
    for line, row in _rows(text, origin, column):
        try:
            meaning = meaning_of(row.get(column, ""))
            term = Term(_term_text(row.get("term", "")), meaning, _weight(row.get("weight", "")))
            if terms.setdefault(term.text, term) != term:
                raise ValueError(f"line {lines[term.text]} maps {term.text!r} too. Keep only one")
        except ValueError as error:
            raise InputError(f"{origin}, line {line}: {str(error).rstrip('.')}.") from None
        lines[term.text] = line
    if not terms:
        raise InputError(f"{origin} has no rows under its header. Add a {column} and a term.")
    return TermTable(terms)


def _rows(text: str, origin: str, column: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows under the header, without empty ones, comments and repeats of the header."""
    lines = io.StringIO(text.removeprefix("\ufeff"), newline=None).readlines()
    above, separator, header = _find_header(lines, origin, column)
    reader = csv.reader(lines[above:], delimiter=separator, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and not cells[0].startswith("#") and _column_names(cells) != header:
                if any(cells[len(header) :]):
                    raise csv.Error("more cells than the header has")
                yield line, dict(zip(header, cells, strict=False))
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{origin}, line {line}: {error}. Check its quotes and separators."
        ) from None


def _find_header(lines: list[str], origin: str, column: str) -> tuple[int, str, list[str]]:
    for above, line in enumerate(lines):
        for separator in ",;\t|":
            header = _column_names(line.split(separator))
            if column in header and "term" in header:
                return above, separator, header
    raise InputError(
        f"{origin} has no header row. Start it with the line: {column},term,weight,note"
    )


def _column_names(cells: list[str]) -> list[str]:
    return [" ".join(words(cell)) for cell in cells]


def _term_text(cell: str) -> str:
    if item := item_id(cell):
        return item
    if not any(map(str.isalpha, cell)):
        raise ValueError(f"the term {cell!r} is neither an id such as Q33999 nor a word")
    if len(parts := phrases(cell)) > 1:
        raise ValueError(
            f"the term {cell!r} could never match, since text is cut after {parts[0].strip()!r}."
            " Shorten it, or give the item's id"
        )
    if "*" not in cell:
        return " ".join(words(cell))
    if not re.fullmatch(r"\*\w+", cell):
        raise ValueError(f"the term {cell!r} may have * only before one ending, as in *ologist")
    return cell.casefold()


def _weight(cell: str) -> float:
    if not cell:
        return FULL_WEIGHT
    with suppress(ValueError):
        weight = float(cell.replace(",", "."))
        if 0 < weight <= MAX_WEIGHT:
            return weight
    raise ValueError(f"the weight {cell!r} is not a number above 0 and up to {MAX_WEIGHT}")
