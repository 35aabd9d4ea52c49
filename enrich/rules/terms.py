"""A table of Wikidata ids and English words, and how it is matched against concepts and text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple
from unicodedata import normalize

from ...core.records import Concept

MAX_DEPTH = 6
"""The most subclass steps taken from a value. Further up, Wikidata's classes say nothing sound."""
FULL_WEIGHT = 1.0
"""The weight of a term that names a role or a type outright. A lighter one is a hint."""


_WORD = re.compile(r"\w+")
_PHRASE_BREAK = re.compile(
    r"[,;/()]|\s(?:and|&|or|turned|of|for|from|in|at|on|to|by|with|who|that|which)\s"
)


class Term[Meaning](NamedTuple):
    text: str
    """An item id, words in lower case, or a word's ending after ``*``."""
    meaning: Meaning
    weight: float


def words(text: str) -> list[str]:
    return _WORD.findall(normalize("NFKC", text).casefold())


def phrases(text: str) -> list[str]:
    """Cut a description or label where one role ends and the next, or a qualifier, begins."""
    return _PHRASE_BREAK.split(text)


class Nearest[Meaning](NamedTuple):
    terms: list[Term[Meaning]]
    steps: int


class TermTable[Meaning]:
    def __init__(self, terms: Mapping[str, Term[Meaning]]) -> None:
        self._by_text = terms
        self._endings: list[Term[Meaning]] = []
        self._by_last_word: dict[str, list[tuple[list[str], Term[Meaning]]]] = {}
        for term in sorted(terms.values(), key=lambda term: -len(term.text)):
            if term.text.startswith("*"):
                self._endings.append(term)
            else:
                spelled = term.text.split()
                self._by_last_word.setdefault(spelled[-1], []).append((spelled, term))

    def in_phrase(self, phrase: str) -> Term[Meaning] | None:
        """The weightiest term; of equals the last, as English puts a phrase's head at its end."""
        found = []
        remaining = words(phrase)
        while remaining:
            if term := self._at_end(remaining):
                found.append(term)
                del remaining[-len(term.text.split()) :]
            else:
                remaining.pop()
        return _weightiest(found)

    def nearest(self, start: str, concepts: Mapping[str, Concept]) -> Nearest[Meaning]:
        """The terms for a concept itself, else for the closest of its ancestors that have any."""
        for steps, ids in enumerate(generations([start], concepts)):
            generation = [concepts.get(id_) or Concept(id_) for id_ in sorted(ids)]
            # A hint in an ancestor's label misleads: every town is a "political entity".
            least_weight = FULL_WEIGHT if steps else 0
            if terms := [t for c in generation if (t := self._of_concept(c, least_weight))]:
                return Nearest(terms, steps)
        return Nearest([], 0)

    def _at_end(self, spoken: list[str]) -> Term[Meaning] | None:
        for spelled, term in self._by_last_word.get(spoken[-1], ()):
            if spoken[-len(spelled) :] == spelled:
                return term
        for term in self._endings:
            if spoken[-1].endswith(term.text[1:]):
                return term
        return None

    def _of_concept(self, concept: Concept, least_weight: float) -> Term[Meaning] | None:
        if term := self._by_text.get(concept.id):
            return term
        term = _weightiest(filter(None, map(self.in_phrase, phrases(concept.label or ""))))
        return term if term and term.weight >= least_weight else None


def _weightiest[Meaning](terms: Iterable[Term[Meaning]]) -> Term[Meaning] | None:
    return max(terms, key=lambda term: term.weight, default=None)


def generations(start: Iterable[str], concepts: Mapping[str, Concept]) -> Iterator[set[str]]:
    """Concepts, then their parents, and so on: each once, since the graph has cycles.

    A generation's parents are looked up only after it has been yielded.
    """
    seen: set[str] = set()
    generation = set(start)
    for _ in range(MAX_DEPTH + 1):
        if not generation:
            return
        yield generation
        seen |= generation
        known = (concepts[id_] for id_ in generation if id_ in concepts)
        generation = {parent for concept in known for parent in concept.parents} - seen
