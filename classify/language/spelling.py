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
_TARGETS_BY_LENGTH = {4: 600, 5: 2_500, 6: 8_000}
"""Fewer for a short word, which is one edit from many and as likely slang or foreign as a slip."""
_SHORTEST_CORRECTED = 4
_SHORTEST_WITH_TWO_EDITS = 8
_EVERYDAY = 1_000
_DOUBLED = re.compile(r"(.)\1")
_ENDING = re.compile(r"(?<=....)(?:ed|ing|i?ers?|ies|less)$")
_RUN = re.compile(r"([a-z])\1{2,}")
_MOST_RUNS = 4

_BRITISH = {
    "or": "our",
    "er": "re",
    "ered": "red",
    "iz": "is",
    "is": "iz",
    "yz": "ys",
    "l": "ll",
    "llment": "lment",
}
_OTHER_SPELLING = re.compile(
    r"(?<=..)(?:or(?=(?:ed|er|al|ing|ite|able|ful|hood)?s?$)|(?<=[tb])er(?:ed)?(?=s?$)"
    r"|(?:i[sz]|yz)(?=e|ing|ation)|(?<=[ae])l(?=(?:ed|ing|er|or)s?$)|llment)"
)
"""The vocabulary is British, with gaps. These find where a word may be spelt another right way."""

_LONGEST_PART = 20
_LETTER_COST = 3.3
"""Text stays whole unless its parts are likelier than letters drawn at random."""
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
        most_edits = 2 if len(word) >= _SHORTEST_WITH_TWO_EDITS else 1
        candidates = [
            (edits, not _is_slip(word, candidate), self._rank[candidate], candidate)
            for candidate in self._by_sound.get(_sound(word), ())
            if (edits := damerau_levenshtein_distance(word, candidate)) <= most_edits
            and self._may_mean(word, candidate)
        ]
        return min(candidates)[-1] if candidates else word

    def shorten(self, word: str) -> str:
        """The word that was lengthened for effect: "so" for "sooo", and "good" for "goood"."""
        pieces = _RUN.split(word)
        if not 0 < len(pieces) // 2 <= _MOST_RUNS or word in self._rank or len(set(word)) == 1:
            return word
        choices = [(piece, piece * 2) if i % 2 else (piece,) for i, piece in enumerate(pieces)]
        known = filter(self._rank.__contains__, map("".join, product(*choices)))
        # Between everyday words the longer wins: "toooo" is "too".
        return min(known, key=lambda w: (max(self._rank[w], _EVERYDAY), -len(w)), default=word)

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
        if costs[-1] > _LETTER_COST * len(text):
            return [text]
        parts, end = [], len(text)
        while end:
            parts.append(text[starts[end] : end])
            end = starts[end]
        return parts[::-1]

    def _knows(self, word: str) -> bool:
        respelt = _OTHER_SPELLING.sub(lambda part: _BRITISH[part[0]], word)
        return any(form in self._rank for form in (word, word.removesuffix("s"), respelt))

    def _may_mean(self, word: str, candidate: str) -> bool:
        if _is_slip(word, candidate):
            return self._rank[candidate] < _TARGETS_BY_LENGTH.get(len(word) + 2, _TARGETS)
        # Another ending, or a known word with a regular one, is a coinage: "crypto", "knighting".
        return (
            self._rank[candidate] < _TARGETS_BY_LENGTH.get(len(word), _TARGETS)
            and (word[-1] == candidate[-1] or candidate == f"{word}e")
            and not self._is_derived(word)
        )

    def _is_derived(self, word: str) -> bool:
        stem = _ENDING.sub("", word)
        return stem != word and any(
            form in self._rank for form in (stem, f"{stem}e", _single(stem))
        )

    @cached_property
    def _by_sound(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for word in filter(str.isalpha, self.words[:_TARGETS]):
            if len(word) >= _SHORTEST_CORRECTED:
                index[_sound(word)].append(word)
        return index

    @cached_property
    def _part_costs(self) -> dict[str, float]:
        """Minus each word's log probability, by Zipf's law."""
        return {
            word: log(12 * (rank + 1))
            for word, rank in self._rank.items()
            if len(word) > 2 or word in _SHORT_WORDS
        }


def _sound(word: str) -> str:
    """Metaphone hears every doubled letter as one, except for c."""
    return metaphone(word.replace("cc", "c"))


def _is_slip(word: str, candidate: str) -> bool:
    """Whether letters were only swapped, doubled or left single, as in most misspellings."""
    return sorted(_single(word)) == sorted(_single(candidate))


def _single(word: str) -> str:
    return _DOUBLED.sub(r"\1", word)
