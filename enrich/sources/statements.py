"""Which of an item's statements become its facts, and in what order, whatever the source."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from ...core.attributes import AFFILIATION_PROPERTIES
from ...core.records import Fact

_DAY = re.compile(r"([+-]?\d+)-(\d\d)-(\d\d)")


class Statement(NamedTuple):
    """One that is not deprecated, and whose value is an item."""

    value: str
    start: str | None
    end: str | None
    """A time as JSON or RDF writes it. Any other text is an unknown time."""


@dataclass(frozen=True)
class FactReader:
    own: Sequence[str] = ()
    """The user's own properties. Their ended values are kept, since most schools are left."""

    @cached_property
    def properties(self) -> list[str]:
        return list(dict.fromkeys([*AFFILIATION_PROPERTIES, *self.own]))

    def facts(
        self,
        statements: Callable[[str], Collection[Statement]],
        best_values: Callable[[str], Collection[str]],
    ) -> tuple[Fact, ...]:
        """Both functions take a property."""
        facts = []
        for name in self.properties:
            if stated := statements(name):
                for value, ended in _ranked(stated, best_values(name)).items():
                    if name in self.own or not ended:
                        facts.append(Fact(name, value, ended))
        return tuple(facts)


def _ranked(statements: Iterable[Statement], best: Collection[str]) -> dict[str, bool]:
    """Each value with whether it has ended: those in force first, the best-ranked, the newest."""
    keys = []
    for value, start, end in statements:
        # A term of office often has its end stated in advance.
        ended = end is not None and (_day(end) or ()) <= _today()
        began = _day(start) if start else None
        is_to_come = began is not None and began > _today()
        newest = [-part for part in began] if began else [float("inf")]
        keys.append((ended, is_to_come, value not in best, newest, int(value[1:]), value))
    ranked: dict[str, bool] = {}
    for ended, *_, value in sorted(keys):
        ranked.setdefault(value, ended)
    return ranked


def _today() -> tuple[int, int, int]:
    today = date.today()
    return today.year, today.month, today.day


def _day(time: str) -> tuple[int, int, int] | None:
    """JSON has zeros where a date is coarse, and RDF has 1 January."""
    match = _DAY.match(time)
    return (int(match[1]), int(match[2]) or 1, int(match[3]) or 1) if match else None
