"""Wikidata as an RDF graph: the same queries and the same reading, for a service or a file."""

import logging
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import Any
from urllib.parse import unquote

from ...core.errors import ServiceError
from ...core.platforms import Platform
from ...core.records import UNMAPPED_GENDER, YEAR_PRECISION, Concept, Item, Listing, Year
from . import queries
from .entity import (
    DATE_FIELDS,
    END_TIME,
    FOLLOWERS,
    GENDER,
    ID_STATEMENTS,
    ITEM_FIELDS,
    preferred_label,
    year_of,
)
from .protocols import Answers, HandleList
from .statements import FactReader, Statement

logger = logging.getLogger(__name__)

Solution = dict[str, str]
"""Each bound variable's IRI or lexical form."""
Query = Callable[[Sequence[str]], str]
"""Writes a query about some ids."""
Pairs = list[tuple[str, str | None]]
"""A part of the index: statements, each with a value unless that is unknown."""

IDS_A_QUERY = 500
_MOST_MERGES = 5
_ITEM = re.compile(re.escape(queries.ENTITY) + r"(Q\d+)")
_STATEMENT = f"{queries.ENTITY}statement/"
_OWNER = re.compile(r"([QPLM]\d+)-", re.IGNORECASE)
_PREFIXES = {"http://www.wikidata.org/prop": "p:", "http://www.wikidata.org/prop/statement": "ps:"}
"""Tell a property's other forms from its best values."""
_UNKNOWN_VALUE = "/.well-known/genid/"


class GraphSource(ABC):
    def __init__(self, reader: FactReader, article: str) -> None:
        self._reader = reader
        self._facts_query = partial(queries.facts, properties=reader.properties, article=article)

    @abstractmethod
    def select(
        self, query: Query, ids: Sequence[str]
    ) -> Iterator[tuple[Sequence[str], list[Solution] | str]]:
        """Run a query on the ids, a batch at a time. Text in place of solutions is a failure."""

    def items(
        self, ids: Collection[str], merges_left: int = _MOST_MERGES
    ) -> Iterator[Answers[Item]]:
        successors = {}
        for batch, rows in self.select(self._facts_query, sorted(ids)):
            if isinstance(rows, str):
                yield Answers(failed=dict.fromkeys(batch, rows))
                continue
            found = {}
            for id_, own in _by_item(rows).items():
                values = _by_property(own)
                if merged_into := _item_ids(row["value"] for row in values["sameAs"]):
                    successors[id_] = merged_into[0]
                else:
                    found[id_] = _item(id_, values, self._reader)
            yield Answers(found)
        if successors and merges_left:
            for later in self.items(set(successors.values()), merges_left - 1):
                yield Answers(
                    {
                        old: later.found[new]
                        for old, new in successors.items()
                        if new in later.found
                    },
                    {
                        old: later.failed[new]
                        for old, new in successors.items()
                        if new in later.failed
                    },
                )

    def concepts(self, ids: Collection[str]) -> Iterator[Answers[Concept]]:
        for batch, rows in self.select(queries.concepts, sorted(ids)):
            if isinstance(rows, str):
                yield Answers(failed=dict.fromkeys(batch, rows))
            else:
                yield Answers({id_: _concept(id_, own) for id_, own in _by_item(rows).items()})


def pairs_of(rows: Iterable[Solution]) -> Pairs:
    return [
        (row["statement"].removeprefix(_STATEMENT), _known(row.get("value")))
        for row in rows
        if "statement" in row
    ]


def join_index(platform: Platform, fetch: Callable[[str], Pairs]) -> HandleList:
    """A platform's listings, from the parts that `fetch` gives for the patterns of `queries`."""

    @cache
    def owners(name: str) -> dict[str, str | None]:
        return dict(fetch(queries.owners(name)))

    def standing(name: str, pairs: Pairs) -> Iterator[tuple[str, str, str | None]]:
        """The item, statement and value of those that are not deprecated."""
        deprecated = dict(fetch(queries.deprecated(name))) if pairs else {}
        for statement, value in pairs:
            # Wikibase starts a statement's name with its item's id. Other writers may not.
            named = _OWNER.match(statement)
            item = (
                named[1].upper()
                if named
                else (owners(name).get(statement) or "").removeprefix(queries.ENTITY)
            )
            if item.startswith("Q") and statement not in deprecated:
                yield item, statement, value

    name, id_name = platform.handle_property, platform.id_property
    handles = list(standing(name, fetch(queries.values(name))))
    ended = dict(fetch(queries.qualifiers(name, END_TIME))) if handles else {}
    ids: dict[str, list[str]] = defaultdict(list)
    bare_ids, lacks_ids = [], False
    try:
        if id_name:
            for statement, id_ in fetch(queries.qualifiers(name, id_name)) if handles else ():
                ids[statement] += [id_] if id_ else []
            if id_name in ID_STATEMENTS:
                bare_ids += standing(id_name, fetch(queries.values(id_name)))
            bare_ids += standing(FOLLOWERS, fetch(queries.qualifiers(FOLLOWERS, id_name)))
    except ServiceError as error:
        logger.warning("Some %s ids are left to a later run. %s", platform.name, error)
        lacks_ids = True
    listings = [
        Listing(item, handle, id_, statement in ended)
        for item, statement, handle in handles
        for id_ in ids.get(statement) or [None]
        if handle or id_
    ]
    listings += (Listing(item, None, id_) for item, _, id_ in bare_ids if id_)
    return HandleList(list(dict.fromkeys(listings)), lacks_ids)


def _known(value: str | None) -> str | None:
    return None if not value or _UNKNOWN_VALUE in value else value


def _by_item(rows: Iterable[Solution]) -> dict[str, list[Solution]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.get("item", "")].append(row)
    return {item[1]: own for iri, own in groups.items() if (item := _ITEM.fullmatch(iri))}


def _by_property(rows: Iterable[Solution]) -> dict[str, list[Solution]]:
    groups = defaultdict(list)
    for row in rows:
        groups[_short_name(row["property"])].append(row)
    return groups


@lru_cache
def _short_name(iri: str) -> str:
    path, _, name = iri.rpartition("/")
    return _PREFIXES.get(path, "") + name.rpartition("#")[2]


def _item(id_: str, values: dict[str, list[Solution]], reader: FactReader) -> Item:
    def best(name: str) -> tuple[str, ...]:
        return _item_ids(row["value"] for row in values[name]) if name in values else ()

    def statements(name: str) -> list[Statement]:
        return [
            Statement(value, row.get("start"), row.get("detail"))
            for row in values[f"ps:{name}"]
            for value in _item_ids([row["value"]])
        ]

    fields: dict[str, Any] = {field: best(name) for name, field in ITEM_FIELDS.items()}
    fields |= {field: _years(values[f"p:{name}"]) for name, field in DATE_FIELDS.items()}
    genders = {
        UNMAPPED_GENDER if "detail" in row else gender
        for row in values[f"p:{GENDER}"]
        for gender in _item_ids([row["value"]])
    }
    return Item(
        id_,
        genders=tuple(sorted(genders)),
        label=_term(values["label"]),
        description=_term(values["description"]),
        wikipedia_title=min((_title(row["value"]) for row in values["about"]), default=None),
        revision=max((int(row["value"]) for row in values["version"]), default=None),
        facts=reader.facts(statements, best),
        **fields,
    )


def _concept(id_: str, rows: list[Solution]) -> Concept:
    return Concept(id_, _term(rows), _item_ids(row["parent"] for row in rows if "parent" in row))


def _item_ids(iris: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({item[1] for iri in iris if (item := _ITEM.fullmatch(iri))}))


def _term(rows: Iterable[Solution]) -> str | None:
    return preferred_label({row["detail"]: row["value"] for row in rows if "detail" in row})


def _years(rows: Iterable[Solution]) -> tuple[Year, ...]:
    years = set()
    for row in rows:
        if (year := year_of(row["value"])) is not None:
            precision = int(row["detail"])
            # RDF counts 1 BCE as the year 0, where Wikidata's own model has -1.
            shifted = year <= 0 and precision >= YEAR_PRECISION
            years.add(Year(year - shifted, precision))
    return tuple(sorted(years))


def _title(url: str) -> str:
    return unquote(url.partition("/wiki/")[2]).replace("_", " ")
