"""What an item is famous for: a weighted vote of its description and its statements."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from ...core.attributes import FamousFor, Kind
from ...core.records import Concept, Item
from .terms import FULL_WEIGHT, TermTable, phrases

FIRST_ROLE = 2.0
"""The weight of a description's first role. Editors put the best-known one first."""
LATER_ROLE = 0.3
"""What each role in a description leaves of its weight to the next."""
STEP = 0.8
"""What each subclass step leaves of a term's weight."""
SHARES = {"type": 3.0, "occupation": 1.5, "sport": 0.5, "genre": 0.25}
"""What all the values of a property weigh together, so that a long list cannot drown the rest."""

_REMEMBERED = 20_000


class Vote(NamedTuple):
    category: FamousFor
    weight: float
    evidence: str


class Ballot(NamedTuple):
    """One source's votes, by category."""

    weights: dict[FamousFor, float]
    reasons: dict[FamousFor, str]


class Winner(NamedTuple):
    category: FamousFor | None
    reason: str | None


class FamousForRule:
    def __init__(self, terms: TermTable[FamousFor], concepts: Mapping[str, Concept]) -> None:
        self._terms = terms
        self._concepts = concepts
        self._votes_of = cache(self._concept_votes)
        # Descriptions and lists of values repeat a lot, but their number has no bound.
        self._in_phrase = lru_cache(_REMEMBERED)(self._terms.in_phrase)
        self._described = lru_cache(_REMEMBERED)(self._description_ballot)
        self._stated = lru_cache(_REMEMBERED)(self._property_ballot)

    def __call__(self, item: Item, kind: Kind) -> Winner:
        ballots = [self._described(item.description)] if item.description else []
        for source, values in (
            ("type", () if kind is Kind.PERSON else item.classes),
            ("occupation", item.occupations),
            ("sport", item.sports),
            ("genre", item.genres),
        ):
            if values:
                ballots.append(self._stated(source, values))
        return _count(ballots) if ballots else Winner(None, None)

    def _description_ballot(self, description: str) -> Ballot:
        votes = []
        share = FIRST_ROLE
        for phrase in phrases(description):
            if term := self._in_phrase(phrase):
                votes.append(Vote(term.meaning, term.weight * share, phrase.strip()))
                # A hint leaves the first place open, as in "film and television actor".
                if term.weight >= FULL_WEIGHT:
                    share *= LATER_ROLE
        return _ballot("description", votes, 1)

    def _property_ballot(self, source: str, values: tuple[str, ...]) -> Ballot:
        # No mapping could list every sport, and the property itself says what its values are.
        votes_of = self._sport_votes if source == "sport" else self._votes_of
        voters = [votes for value in sorted(values) if (votes := votes_of(value))]
        share = SHARES[source] / max(len(voters), 1)
        return _ballot(source, [vote for votes in voters for vote in votes], share)

    def _concept_votes(self, value: str) -> list[Vote]:
        terms, steps = self._terms.nearest(value, self._concepts)
        label = self._label(value)
        return [Vote(term.meaning, term.weight * STEP**steps / len(terms), label) for term in terms]

    def _sport_votes(self, value: str) -> list[Vote]:
        return self._votes_of(value) or [Vote(FamousFor.SPORTS, FULL_WEIGHT, self._label(value))]

    def _label(self, value: str) -> str:
        return self._concepts.get(value, Concept(value)).label or value


def _ballot(source: str, votes: list[Vote], share: float) -> Ballot:
    weights: dict[FamousFor, float] = {}
    evidence: dict[FamousFor, list[str]] = {}
    for category, weight, name in votes:
        weights[category] = weights.get(category, 0) + weight * share
        if name not in (names := evidence.setdefault(category, [])):
            names.append(name)
    return Ballot(weights, {c: f"{source}: {', '.join(names)}" for c, names in evidence.items()})


def _count(ballots: list[Ballot]) -> Winner:
    totals: dict[FamousFor, float] = {}
    for ballot in ballots:
        for category, weight in ballot.weights.items():
            totals[category] = totals.get(category, 0) + weight
    if not totals:
        return Winner(FamousFor.MISCELLANEOUS, "no description or statement is in the mapping")
    # A tie goes to the first category voted for: by the description, else by the first id.
    winner = max(totals, key=totals.__getitem__)
    reasons = [ballot.reasons[winner] for ballot in ballots if winner in ballot.reasons]
    return Winner(winner, "; ".join(reasons))
