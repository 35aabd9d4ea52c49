"""A table of Wikidata ids and English words, and how it is matched against concepts and text."""

import re
from collections.abc import Iterator, Mapping
from typing import Generic, NamedTuple, TypeVar

from ...db.records import Concept

MAX_DEPTH = 6
"""The most subclass steps taken from a value. Further up, Wikidata's classes say nothing sound."""

Meaning = TypeVar("Meaning")

_WORD = re.compile(r"\w+")
_PHRASE_BREAK = re.compile(
    r"[,;/()]|\s(?:and|&|or|turned|of|for|from|in|at|on|to|by|with|who|that|which)\s"
)


class Term(NamedTuple, Generic[Meaning]):
    text: str
    """An item id, or words in lower case."""
    meaning: Meaning
    weight: float


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def phrases(text: str) -> list[str]:
    """Cut a description or label where one role ends and the next, or a qualifier, begins."""
    return _PHRASE_BREAK.split(text)


class Terms(Generic[Meaning]):
    def __init__(self, terms: Mapping[str, Term[Meaning]]) -> None:
        self._by_text = terms
        self._by_last_word: dict[str, list[tuple[list[str], Term[Meaning]]]] = {}
        for term in sorted(terms.values(), key=lambda term: -len(term.text)):
            spelled = term.text.split()
            self._by_last_word.setdefault(spelled[-1], []).append((spelled, term))

    def in_phrase(self, phrase: str) -> Term[Meaning] | None:
        """The weightiest term; of equals the last, as English puts a phrase's head at its end."""
        best = None
        remaining = words(phrase)
        while remaining:
            length = 1
            for spelled, term in self._by_last_word.get(remaining[-1], ()):
                if remaining[-len(spelled) :] == spelled:
                    length = len(spelled)
                    if best is None or term.weight > best.weight:
                        best = term
                    break
            del remaining[-length:]
        return best

    def of_concept(self, concept: Concept) -> Term[Meaning] | None:
        """The term for the concept's id, else the weightiest in its label."""
        if term := self._by_text.get(concept.id):
            return term
        found = filter(None, map(self.in_phrase, phrases(concept.label or "")))
        return max(found, key=lambda term: term.weight, default=None)


def ancestry(start: str, concepts: Mapping[str, Concept]) -> Iterator[list[Concept]]:
    """A concept, then its parents, then theirs: each once, at its least distance."""
    seen = {start}
    level = [start]
    for _ in range(MAX_DEPTH + 1):
        generation = [concepts.get(id_) or Concept(id_) for id_ in level]
        yield generation
        level = sorted({parent for concept in generation for parent in concept.parents} - seen)
        if not level:
            return
        seen.update(level)
