"""What an item is famous for: a weighted vote of its description and its statements."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from ...db.attributes import FamousFor, Kind
from ...db.records import Concept, Item
from .categories import Categories
from .terms import ancestry, phrases

DESCRIPTION = 2.0
"""The weight of the description's first role. Editors put the best-known one first."""
LATER_ROLE = 0.3
"""What each role in a description leaves of that weight to the next."""
STEP = 0.8
"""What each subclass step leaves of a term's weight."""
SHARES = {"occupation": 1.5, "type": 3.0, "sport": 0.5, "genre": 0.25}
"""What all of an item's values of one property weigh together."""


class Vote(NamedTuple):
    category: FamousFor
    weight: float
    evidence: str


class Verdict(NamedTuple):
    category: FamousFor | None
    reason: str | None


class Fame:
    def __init__(self, categories: Categories, concepts: Mapping[str, Concept]) -> None:
        self._terms = categories.terms
        self._concepts = concepts
        self._concept_votes = cache(self._walk)
        self._in_phrase = lru_cache(maxsize=50_000)(self._terms.in_phrase)

    def __call__(self, item: Item, kind: Kind) -> Verdict:
        types = () if kind is Kind.PERSON else item.classes
        ballots = {"description": self._description_votes(item.description or "")}
        for (source, share), values in zip(
            SHARES.items(), (item.occupations, types, item.sports, item.genres), strict=True
        ):
            if values:
                ballots[source] = [
                    Vote(category, weight * share / len(values), evidence)
                    for value in sorted(values)
                    for category, weight, evidence in self._concept_votes(value)
                ]
        totals: dict[FamousFor, float] = {}
        for votes in ballots.values():
            for category, weight, _ in votes:
                totals[category] = totals.get(category, 0) + weight
        if totals:
            winner = max(totals, key=totals.__getitem__)
            return Verdict(winner, _reason(winner, ballots))
        if item.description or len(ballots) > 1:
            return Verdict(FamousFor.MISCELLANEOUS, "nothing known of it is in the mapping")
        return Verdict(None, None)

    def _description_votes(self, description: str) -> list[Vote]:
        votes = []
        share = DESCRIPTION
        for phrase in phrases(description):
            if term := self._in_phrase(phrase):
                votes.append(Vote(term.meaning, term.weight * share, term.text))
                if term.weight >= 1:
                    share *= LATER_ROLE
        return votes

    def _walk(self, value: str) -> list[Vote]:
        best, weight, name = [], 0.0, value
        for steps, generation in enumerate(ancestry(value, self._concepts)):
            name = name if steps else generation[0].label or value
            for concept in generation:
                if term := self._terms.of_concept(concept):
                    found = term.weight * STEP**steps
                    if found > weight:
                        best, weight = [], found
                    if found == weight:
                        best.append(term.meaning)
        return [Vote(category, weight / len(best), name) for category in best]


def _reason(winner: FamousFor, ballots: Mapping[str, list[Vote]]) -> str:
    parts = []
    for source, votes in ballots.items():
        if evidence := {vote.evidence: None for vote in votes if vote.category is winner}:
            parts.append(f"{source}: {', '.join(evidence)}")
    return "; ".join(parts)
