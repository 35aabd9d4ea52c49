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


type Ballot = dict[FamousFor, tuple[float, list[str]]]
"""One source's votes: each category's weight, and the evidence for it."""


class FamousForRule:
    def __init__(self, terms: TermTable[FamousFor], concepts: Mapping[str, Concept]) -> None:
        self._terms = terms
        self._concepts = concepts
        self._votes_of = cache(self._concept_votes)
        # Descriptions repeat a lot, but their number has no bound.
        self._in_phrase = lru_cache(_REMEMBERED)(self._terms.in_phrase)
        self._described = lru_cache(_REMEMBERED)(self._description_ballot)

    def __call__(self, item: Item, kind: Kind) -> tuple[FamousFor | None, str | None]:
        """The winner, and the reason."""
        ballots = {"description": self._described(item.description)} if item.description else {}
        for source, values in (
            ("type", () if kind is Kind.PERSON else item.classes),
            ("occupation", item.occupations),
            ("sport", item.sports),
            ("genre", item.genres),
        ):
            if values:
                ballots[source] = self._property_ballot(source, values)
        return _count(ballots) if ballots else (None, None)

    def _description_ballot(self, description: str) -> Ballot:
        votes = []
        share = FIRST_ROLE
        for phrase in phrases(description):
            if term := self._in_phrase(phrase):
                votes.append(Vote(term.meaning, term.weight * share, phrase.strip()))
                # A hint leaves the first place open, as in "film and television actor".
                if term.weight >= FULL_WEIGHT:
                    share *= LATER_ROLE
        return _ballot([votes])

    def _property_ballot(self, source: str, values: tuple[str, ...]) -> Ballot:
        # No mapping could list every sport, and the property itself says what its values are.
        votes_of = self._sport_votes if source == "sport" else self._votes_of
        return _ballot(list(filter(None, map(votes_of, sorted(values)))), SHARES[source])

    def _concept_votes(self, value: str) -> list[Vote]:
        terms, steps = self._terms.nearest(value, self._concepts)
        label = self._label(value)
        return [Vote(term.meaning, term.weight * STEP**steps / len(terms), label) for term in terms]

    def _sport_votes(self, value: str) -> list[Vote]:
        return self._votes_of(value) or [Vote(FamousFor.SPORTS, FULL_WEIGHT, self._label(value))]

    def _label(self, value: str) -> str:
        return self._concepts.get(value, Concept(value)).label or value


def _ballot(voters: list[list[Vote]], share: float = 1) -> Ballot:
    """The voters divide the share equally."""
    ballot: Ballot = {}
    share /= len(voters) or 1
    for votes in voters:
        for category, weight, name in votes:
            so_far, names = ballot.get(category) or (0, [])
            ballot[category] = so_far + weight * share, names
            if name not in names:
                names.append(name)
    return ballot


def _count(ballots: dict[str, Ballot]) -> tuple[FamousFor, str]:
    totals: dict[FamousFor, float] = {}
    for ballot in ballots.values():
        for category, (weight, _) in ballot.items():
            totals[category] = totals.get(category, 0) + weight
    if not totals:
        return FamousFor.MISCELLANEOUS, "no description or statement is in the mapping"
    # A tie goes to the first category voted for: by the description, else by the first id.
    winner, reasons = max(totals, key=totals.__getitem__), []
    for source, ballot in ballots.items():
        if winner in ballot:
            reasons.append(f"{source}: {', '.join(ballot[winner][1])}")
    return winner, "; ".join(reasons)
