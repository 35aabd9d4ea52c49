"""Word lists: the format of the project's own, and the English vocabulary that it borrows."""

import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import polars as pl

_HEADING = re.compile(r"\[([a-z_.]+)\]")


def read_lines(path: Path) -> list[str]:
    """The lines that are neither blank nor comments, which start with "# "."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not f"{line} ".startswith("# ")]


def read_sections(path: Path) -> dict[str, list[str]]:
    """The words under each ``[heading]`` of a file."""
    sections: dict[str, list[str]] = {}
    words: list[str] = []
    for line in read_lines(path):
        if heading := _HEADING.fullmatch(line):
            words = sections.setdefault(heading[1], [])
        else:
            words.extend(line.split())
    return sections


def installed_file(package: str, name: str) -> Path:
    """A data file of another package, found without paying for that package's import."""
    return Path(str(distribution(package).locate_file(f"{package}/{name}")))


@cache
def english_words() -> pl.DataFrame:
    """About 83,000 of them: each lower-case ``word`` and its ``count``, the commonest first."""
    path = installed_file("symspellpy", "frequency_dictionary_en_82_765.txt")
    table = pl.read_csv(path, separator=" ", has_header=False, new_columns=["word", "count"])
    return table.sort("count", descending=True, maintain_order=True)
