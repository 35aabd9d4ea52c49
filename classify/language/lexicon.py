"""A lexicon sorts words into categories: the project's own, or a user's LIWC dictionary."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ..wordlists import read_sections
from .liwc import read_dic
from .tokens import EMOJI_VARIANT


@dataclass(frozen=True, repr=False)
class Lexicon:
    """``entries`` gives each lower-case entry's positions in ``categories``.

    An entry that ends in ``*`` stands for every word that starts so. As in LIWC, one entry decides
    a word: the word itself, else the longest such stem.
    """

    categories: tuple[str, ...]
    entries: Mapping[str, Sequence[int]]

    @staticmethod
    @cache
    def default() -> Lexicon:
        """The project's open lexicon of English."""
        return Lexicon(*_read_open_lexicon())

    @staticmethod
    def read(path: Path | str) -> Lexicon:
        """A dictionary in the ``.dic`` format of LIWC 2007 or 2015."""
        return Lexicon(*read_dic(Path(path)))

    def matrix(self, words: Sequence[str] | pl.Series) -> csr_array:
        """Lower-case words by categories, with a one where the word is in the category."""
        frame = pl.DataFrame({"word": pl.Series(words, dtype=pl.String)})
        rows = frame.select(_plain(pl.col("word"))).select(self._entry_of_word).to_series()
        return self._entry_matrix[rows.to_numpy()]

    def to_json(self) -> dict[str, Any]:
        return {"categories": list(self.categories), "entries": dict(self.entries)}

    @staticmethod
    def from_json(saved: Mapping[str, Any]) -> Lexicon:
        return Lexicon(tuple(saved["categories"]), saved["entries"])

    @cached_property
    def _entry_matrix(self) -> csr_array:
        """Entries by categories, and then an empty row for the words that have no entry."""
        columns = np.fromiter(chain.from_iterable(self.entries.values()), np.int32)
        starts = np.cumsum([0, *map(len, self.entries.values()), 0], dtype=np.int32)
        shape = len(self.entries) + 1, len(self.categories)
        return csr_array((np.ones(len(columns), np.float32), columns, starts), shape=shape)

    @cached_property
    def _entry_of_word(self) -> pl.Expr:
        plain = pl.select(_plain(pl.lit(pl.Series(list(self.entries), dtype=pl.String))))
        whole: dict[str, int] = {}
        stems: dict[int, dict[str, int]] = defaultdict(dict)
        for row, entry in enumerate(plain.to_series().to_list()):
            if len(entry) > 1 and entry.endswith("*"):
                stems[len(entry) - 1][entry[:-1]] = row
            else:
                whole[entry] = row
        word = pl.col("word")
        tables = [(word, whole), *((word.str.head(n), stems[n]) for n in sorted(stems)[::-1])]
        found = [
            key.replace_strict(rows, default=None, return_dtype=pl.Int32) for key, rows in tables
        ]
        return pl.coalesce(*found, len(self.entries))


def _plain(word: pl.Expr) -> pl.Expr:
    """With straight apostrophes, and emoji in no particular skin tone or style."""
    return word.str.replace_all("’", "'", literal=True).str.replace_all(EMOJI_VARIANT, "")


_FOLDER = Path(__file__).with_name("data") / "lexicon"
_CLOSED_CLASSES = {"grammar", "chat", "symbols"}
"""The files whose words have no regular plural."""
_CONSONANT_Y = re.compile(r"[^aeiou]y$")
_DOUBLING = re.compile(r"[^aeiou][aeiou][bdglmnprt]$")


def _read_open_lexicon() -> tuple[tuple[str, ...], dict[str, list[int]]]:
    """The categories, and each entry's positions among them. See data/lexicon/README.md."""
    positions: dict[str, int] = {}
    listed: dict[str, set[int]] = defaultdict(set)
    plurals: dict[str, set[int]] = defaultdict(set)
    for path in sorted(_FOLDER.glob("*.txt")):
        for heading, words in read_sections(path).items():
            lineage = accumulate(heading.split("."), "{}.{}".format)
            categories = [positions.setdefault(name, len(positions)) for name in lineage]
            for word in words:
                for form in _forms(word):
                    listed[form].update(categories)
                if path.stem not in _CLOSED_CLASSES and len(word) > 2 and word.isalpha():
                    plurals[_with_s(word)].update(categories)
    return tuple(positions), _with_stems_categories(plurals | listed)


def _with_stems_categories(entries: dict[str, set[int]]) -> dict[str, list[int]]:
    """One entry decides a word, so it must also carry the categories of the stems that cover it."""
    complete: dict[str, list[int]] = {}
    stems: list[str] = []
    for entry in sorted(entries, key=lambda entry: (entry.removesuffix("*"), entry[-1] != "*")):
        while stems and not entry.startswith(stems[-1][:-1]):
            stems.pop()
        complete[entry] = sorted(entries[entry].union(complete[stems[-1]] if stems else ()))
        if len(entry) > 1 and entry.endswith("*"):
            stems.append(entry)
    return complete


def _forms(entry: str) -> list[str]:
    """A verb marked "+" with its regular endings. A spare form such as "visitted" does no harm."""
    verb = entry.removesuffix("+")
    if verb == entry or not verb.isalpha():
        return [entry]
    if _CONSONANT_Y.search(verb):
        return [verb, _with_s(verb), f"{verb[:-1]}ied", f"{verb}ing"]
    stems = [verb.removesuffix("e")]
    if _DOUBLING.search(verb):
        # One syllable always doubles, and "hoped" is not a form of "hop".
        stems = [verb + verb[-1]] + (stems if len(re.findall("[aeiou]+", verb)) > 1 else [])
    return [verb, _with_s(verb), *(stem + ending for stem in stems for ending in ("ed", "ing"))]


def _with_s(word: str) -> str:
    if _CONSONANT_Y.search(word):
        return f"{word[:-1]}ies"
    return f"{word}es" if word.endswith(("ss", "x", "z", "ch", "sh")) else f"{word}s"
