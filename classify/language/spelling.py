"""Spelling correction by sound and edit distance, and the splitting of words run together."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import product
from math import inf, log

from jellyfish import damerau_levenshtein_distance, metaphone

_TARGETS = 25_000
"""Only this many of the commonest words are offered as corrections."""
_SHORTEST_CORRECTED = 4
_SHORTEST_WITH_TWO_EDITS = 8
_LONGEST_PART = 20
_MOST_RUNS = 4
_RUN = re.compile(r"([a-z])\1{2,}")
_SHORT_WORDS = frozenset(
    {"a", "i", "am", "an", "as", "at", "be", "by", "do", "go", "he", "hi", "if", "in", "is", "it"}
    | {"me", "my", "no", "of", "oh", "ok", "on", "or", "so", "to", "tv", "uk", "up", "us", "we"}
)
"""Nearly any pair of letters abbreviates something, so only these may be part of a longer run."""


class Speller:
    """Works on lower-case words. ``words`` is the vocabulary, the commonest first."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._rank = {word: rank for rank, word in enumerate(words)}

    def correct(self, word: str) -> str:
        """The common word that sounds the same and is spelt most alike, else the word itself."""
        if len(word) < _SHORTEST_CORRECTED or self._knows(word):
            return word
        if word.endswith("in") and f"{word}g" in self._rank:
            return f"{word}g"
        best, edits = word, 3 if len(word) >= _SHORTEST_WITH_TWO_EDITS else 2
        for candidate in self._by_sound.get(metaphone(word), ()):
            if abs(len(candidate) - len(word)) < edits:
                distance = damerau_levenshtein_distance(word, candidate)
                if distance < edits:
                    best, edits = candidate, distance
        return best

    def shorten(self, word: str) -> str:
        """The word that was lengthened for effect: "so" for "sooo", and "good" for "goood"."""
        pieces = _RUN.split(word)
        if not 0 < len(pieces) // 2 <= _MOST_RUNS or word in self._rank:
            return word
        choices = [(piece, piece * 2) if i % 2 else (piece,) for i, piece in enumerate(pieces)]
        known = filter(self._rank.__contains__, map("".join, product(*choices)))
        return min(known, key=self._rank.__getitem__, default=word)

    def split(self, text: str) -> list[str]:
        """The likeliest words that spell the text, or the text whole if none do."""
        if text in self._rank:
            return [text]
        part_costs = self._part_costs
        costs, starts = [0.0] + [inf] * len(text), [0] * (len(text) + 1)
        for start in range(len(text)):
            if (so_far := costs[start]) == inf:
                continue
            for end in range(start + 1, min(len(text), start + _LONGEST_PART) + 1):
                cost = part_costs.get(text[start:end])
                if cost is not None and so_far + cost < costs[end]:
                    costs[end], starts[end] = so_far + cost, start
        parts, end = [], len(text)
        while end:
            parts.append(text[starts[end] : end])
            end = starts[end]
        return parts[::-1]

    def _knows(self, word: str) -> bool:
        return word in self._rank or word.removesuffix("s") in self._rank

    @cached_property
    def _by_sound(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for word in filter(str.isalpha, self.words[:_TARGETS]):
            index[metaphone(word)].append(word)
        return index

    @cached_property
    def _part_costs(self) -> dict[str, float]:
        """Minus each word's log probability, by Zipf's law."""
        return {
            word: log(12 * (rank + 1))
            for word, rank in self._rank.items()
            if len(word) > 2 or word in _SHORT_WORDS
        }
