"""Clean-up: from tokens as they were typed to the dictionary words that they stand for."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import polars as pl

from ..names.gender import shipped_model
from ..wordlists import english_words, read_lines
from .lexicon import Lexicon
from .spelling import Speller

_SLANG = Path(__file__).with_name("data") / "slang.txt"
_REMEMBERED_TOKENS = 200_000
_LONGEST_TOKEN = 140
_COMMON_NAME = 500
_HASHTAG_PART = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+|\d+")


class CleanUp:
    """Expands slang, splits hashtags and corrects spelling, each token by itself.

    A word with a capital letter may be a name, so it is never respelt. Nor is a common first name,
    or anything in ``words``, the vocabulary, whose commonest words come first.
    """

    def __init__(self, words: Sequence[str], slang: Mapping[str, str]) -> None:
        self._speller = Speller(words)
        self._slang = dict(slang)
        known, shorthand = (pl.Series(list(each), dtype=pl.String) for each in (words, slang))
        self._settled = known.filter(~known.is_in(shorthand.implode()))
        self._remembered = lru_cache(_REMEMBERED_TOKENS)(self._rewrite)

    @staticmethod
    @cache
    def default() -> CleanUp:
        """For English: a dictionary, and the lexicon's newer words."""
        slang = dict(line.split(" ", 1) for line in read_lines(_SLANG))
        newer = filter(str.isalpha, Lexicon.default().entries)
        words = english_words()["word"].to_list()
        return CleanUp(list(dict.fromkeys([*words, *newer, *slang])), slang)

    def sparing(self, lexicon: Lexicon) -> CleanUp:
        """A copy that takes a lexicon's words, which may be of any language, as rightly spelt."""
        words = dict.fromkeys([*self._speller.words, *filter(str.isalpha, lexicon.entries)])
        return CleanUp(list(words), self._slang)

    def __call__(self, tokens: Sequence[str] | pl.Series) -> pl.Series:
        """For each token, a list of the lower-case words that it stands for."""
        tokens = pl.Series("words", tokens, dtype=pl.String)
        words = tokens.str.to_lowercase().str.replace_all("’", "'", literal=True)
        doubtful = (
            tokens.str.contains(r"^(?:#\w+|[A-Za-z][A-Za-z0-9'’]*|[0-9][a-z]+)$")
            & (tokens.str.len_chars() <= _LONGEST_TOKEN)
            & ~words.is_in(self._settled.implode())
        ).arg_true()
        unsettled = words.gather(doubtful)
        is_name = shipped_model().vocabulary.has_bearers(unsettled, _COMMON_NAME)
        doubtful = doubtful.filter(unsettled.is_in(list(self._slang)) | pl.Series(~is_name))
        rewritten = list(map(self._remembered, tokens.gather(doubtful).to_list()))
        return words.scatter(doubtful, pl.Series(rewritten, dtype=pl.String)).str.split(" ")

    def to_json(self) -> dict[str, Any]:
        return {"words": " ".join(self._speller.words), "slang": self._slang}

    @staticmethod
    def from_json(saved: Mapping[str, Any]) -> CleanUp:
        return CleanUp(saved["words"].split(), saved["slang"])

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies, such as those sent to workers, leave the cache behind."""
        return CleanUp.from_json, (self.to_json(),)

    def _rewrite(self, token: str) -> str:
        if token.startswith("#"):
            return " ".join(self._slang.get(word, word) for word in self._split(token[1:]))
        word = token.lower().replace("’", "'")
        if word not in self._slang:
            word = self._speller.shorten(word)
        if word in self._slang:
            return self._slang[word]
        return self._speller.correct(word) if token.islower() and word.isalpha() else word

    def _split(self, tag: str) -> list[str]:
        parts = _HASHTAG_PART.findall(tag) or [tag]
        # Once capitals mark where words start, each part is a word, and perhaps a name.
        if tag[1:] not in (tag[1:].lower(), tag[1:].upper()):
            return [part.lower() for part in parts]
        return [word for part in parts for word in self._speller.split(part.lower())]
