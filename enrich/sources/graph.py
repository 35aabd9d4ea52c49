"""Wikidata as an RDF graph: the same queries and the same reading, for a service or a file."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar
from urllib.parse import unquote

from ...core.errors import EnrichError
from ...core.platforms import Platform
from ...core.records import YEAR_PRECISION, Concept, Item, Listing, Year
from . import queries
from .entity import preferred_label, year_of
from .properties import DATE_FIELDS, ITEM_FIELDS
from .protocols import Answers

Row = dict[str, str]
"""One solution: each bound variable's IRI or lexical form."""
T = TypeVar("T")

_BATCH = 500
_MOST_MERGES = 5
_ITEM = re.compile(re.escape(queries.ENTITY) + r"(Q\d+)")
_UNKNOWN_VALUE = "/.well-known/genid/"


class GraphSource(ABC):
    name: str

    @abstractmethod
    def select(
        self, query: Callable[[Sequence[T]], str], over: Sequence[T], size: int
    ) -> Iterator[tuple[Sequence[T], list[Row] | str]]:
        """Run a query on runs of at most `size` of `over`. Text in place of rows is a failure."""

    def expect(self, platforms: Collection[Platform], items: Collection[str]) -> None:  # noqa: B027
        """A graph answers anything at any time."""

    def listings(self, platform: Platform) -> list[Listing]:
        listings: dict[Listing, None] = {}
        for query in (queries.handles, queries.follower_ids)[: 2 if platform.id_property else 1]:
            for _, rows in self.select(partial(query, platform), queries.PARTS, len(queries.PARTS)):
                if isinstance(rows, str):
                    raise EnrichError(f"{self.name} could not list {platform.name} handles: {rows}")
                listings.update(dict.fromkeys(_listings(rows)))
        return list(listings)

    def items(self, ids: Collection[str], merges_left: int = _MOST_MERGES) -> Answers[Item]:
        answers = Answers[Item]()
        successors = {}
        for rows in self._answered(queries.facts, ids, answers):
            for id_, own in _by_item(rows).items():
                values = _by_property(own)
                if merged_into := _item_ids(row["value"] for row in values["sameAs"]):
                    successors[id_] = merged_into[0]
                else:
                    answers.found[id_] = _item(id_, values)
        if successors and merges_left:
            later = self.items(set(successors.values()), merges_left - 1)
            for id_, successor in successors.items():
                if successor in later.found:
                    answers.found[id_] = later.found[successor]
                elif successor in later.failed:
                    answers.failed[id_] = later.failed[successor]
        return answers

    def concepts(self, ids: Collection[str]) -> Answers[Concept]:
        answers = Answers[Concept]()
        for rows in self._answered(queries.concepts, ids, answers):
            for id_, own in _by_item(rows).items():
                parents = _item_ids(row["parent"] for row in own if "parent" in row)
                answers.found[id_] = Concept(id_, _term(own), parents)
        return answers

    def _answered(
        self, query: Callable[[Sequence[str]], str], ids: Collection[str], answers: Answers[Any]
    ) -> Iterator[list[Row]]:
        for batch, rows in self.select(query, sorted(ids), _BATCH):
            if isinstance(rows, str):
                answers.failed |= dict.fromkeys(batch, rows)
            else:
                yield rows


def _listings(rows: Iterable[Row]) -> Iterator[Listing]:
    for row in rows:
        handle, platform_id = _known(row.get("handle")), _known(row.get("id"))
        if (handle or platform_id) and (item := _ITEM.fullmatch(row["item"])):
            yield Listing(item[1], handle, platform_id, "end" in row)


def _known(value: str | None) -> str | None:
    return None if not value or _UNKNOWN_VALUE in value else value


def _by_item(rows: Iterable[Row]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["item"]].append(row)
    return {item[1]: own for iri, own in groups.items() if (item := _ITEM.fullmatch(iri))}


def _by_property(rows: Iterable[Row]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["property"].rpartition("/")[2].rpartition("#")[2]].append(row)
    return groups


def _item(id_: str, values: dict[str, list[Row]]) -> Item:
    fields: dict[str, Any] = {
        field: _item_ids(row["value"] for row in values[name])
        for name, field in ITEM_FIELDS.items()
    }
    fields |= {field: _years(values[name]) for name, field in DATE_FIELDS.items()}
    return Item(
        id_,
        label=_term(values["label"]),
        description=_term(values["description"]),
        wikipedia_title=min((_title(row["value"]) for row in values["about"]), default=None),
        revision=max((int(row["value"]) for row in values["version"]), default=None),
        **fields,
    )


def _item_ids(iris: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({item[1] for iri in iris if (item := _ITEM.fullmatch(iri))}))


def _term(rows: Iterable[Row]) -> str | None:
    return preferred_label({row["detail"]: row["value"] for row in rows if "detail" in row})


def _years(rows: Iterable[Row]) -> tuple[Year, ...]:
    years = set()
    for row in rows:
        if (year := year_of(row["value"])) is not None:
            precision = int(row["detail"])
            # RDF counts 1 BCE as the year 0, where Wikidata's own model has -1.
            shifted = year <= 0 and precision >= YEAR_PRECISION
            years.add(Year(year - shifted, precision))
    return tuple(sorted(years))


def _title(url: str) -> str:
    return unquote(url.removeprefix(f"{queries.ENGLISH_WIKIPEDIA}wiki/")).replace("_", " ")
