"""Whether an item is a person, a group, an organisation or something else."""

from collections.abc import Mapping
from functools import cache

from ...db.attributes import Kind
from ...db.records import Concept
from .term_files import parse_terms, shipped_text
from .terms import ancestry

HUMAN = "Q5"


class Kinds:
    def __init__(self, concepts: Mapping[str, Concept]) -> None:
        self._concepts = concepts
        self._terms = parse_terms(shipped_text("kinds.csv"), "kinds.csv", "kind", Kind)
        self._of_class = cache(self._nearest)

    def __call__(self, classes: tuple[str, ...]) -> Kind:
        if HUMAN in classes:
            return Kind.PERSON
        return min(map(self._of_class, classes), key=list(Kind).index, default=Kind.OTHER)

    def _nearest(self, class_id: str) -> Kind:
        for generation in ancestry(class_id, self._concepts):
            if terms := list(filter(None, map(self._terms.of_concept, generation))):
                return max(terms, key=lambda term: (term.weight, term.meaning)).meaning
        return Kind.OTHER
