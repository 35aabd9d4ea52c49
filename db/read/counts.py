"""Counting: cross-tables, the facets beside a page, and how full and current the store is."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    FromClause,
    Select,
    case,
    cast,
    func,
    or_,
    select,
)

from ...core.attributes import AFFILIATIONS, FACETS, UNKNOWN, Kind, Status, value_rank
from ...core.errors import InputError
from ..schema import account, celebrity, concept, fact, occupation, run
from ..statements import Rows, column_types
from ..store import Store
from ..views import age_bucket
from ..write.facts import count_owed
from ..write.runs import Run, RunOutcome, last_runs
from .affiliations import is_in_use
from .filters import CheckedFilters
from .listing import Condition, attribute, celebrity_conditions, review_cases

type FacetCounts = Mapping[str, Mapping[str, int]]
"""For each facet, how many each value would give under all the other filters."""

_OF_PERSONS = ("birth_year", "gender", "stated_gender", "pronoun_gender")
_NAMED_BY_CONCEPTS = ("occupation", *AFFILIATIONS)
_PROGRESS = ("matched", "not_found", "ambiguous", "articles_read", "articles_unchanged")


def count_by(store: Store, checked: CheckedFilters, dimensions: Sequence[str]) -> Rows:
    """A row for each combination that occurs, with unknown values null and last."""
    if checked.needs_review:
        raise InputError("What needs review can be listed but not counted: it mixes two kinds.")
    with store.connect() as connection:
        query = _counting(celebrity_conditions(connection, checked), dimensions)
        rows = connection.execute(query).all()
    rows = sorted(rows, key=lambda row: list(map(value_rank, dimensions, row, strict=False)))
    if len(dimensions) == 1 and dimensions[0] in _NAMED_BY_CONCEPTS:
        rows.sort(key=lambda row: (row[0] is None, -row[-1]))
    return Rows(column_types(query), rows)


def count_review_cases(store: Store, checked: CheckedFilters) -> int:
    with store.connect() as connection:
        cases = review_cases(connection, checked)
        return connection.scalars(select(func.count()).select_from(cases)).one()


def total_and_facets(store: Store, checked: CheckedFilters) -> tuple[int, FacetCounts]:
    """One pass counts every combination of the facets; the rest is sums over those few rows."""
    counts = {facet: Counter[str]() for facet in FACETS}
    total = 0
    for *values, count in count_by(store, replace(checked, facets={}), tuple(FACETS)).values:
        cell = {facet: value or UNKNOWN for facet, value in zip(FACETS, values, strict=True)}
        failed = {facet for facet, chosen in checked.facets.items() if cell[facet] not in chosen}
        total += 0 if failed else count
        for facet, value in cell.items():
            if failed <= {facet}:
                counts[facet][value] += count
    return total, {
        facet: {value: counts[facet][value] for value in (*values, UNKNOWN)}
        for facet, values in FACETS.items()
    }


def _counting(conditions: list[Condition], dimensions: Sequence[str]) -> Select[*tuple[Any, ...]]:
    # Grouping by the stored year lets an index do the work; years then fold into buckets.
    stored = dict.fromkeys("birth_year" if name == "age_bucket" else name for name in dimensions)
    source, columns = _source(list(stored))
    count = func.count() if source is celebrity else func.count(celebrity.c.item.distinct())
    fine = (
        select(*columns, count.label("n"))
        .select_from(source)
        .where(*conditions)
        .group_by(*columns)
        .subquery()
    )
    named = select(
        *(
            age_bucket(fine.c.birth_year).label(name) if name == "age_bucket" else fine.c[name]
            for name in dimensions
        ),
        fine.c.n,
    ).subquery()
    keys = [named.c[name] for name in dimensions]
    return select(*keys, cast(func.sum(named.c.n), BigInteger).label("count")).group_by(*keys)


def _source(dimensions: Sequence[str]) -> tuple[FromClause, list[ColumnElement[Any]]]:
    """A row for each of a celebrity's accounts, occupations, countries and so on."""
    source: FromClause = celebrity
    columns = []
    for name in dimensions:
        if name == "platform":
            source = source.outerjoin(account, account.c.item == celebrity.c.item)
            columns.append(account.c.platform)
        elif name in _NAMED_BY_CONCEPTS:
            values, labels = _values_of(name).subquery(), _labels_of(name)
            source = source.outerjoin(values, values.c.item == celebrity.c.item)
            source = source.outerjoin(labels, labels.c.id == values.c.value)
            columns.append(func.coalesce(labels.c.label, values.c.value).label(name))
        else:
            columns.append(attribute(name))
    return source, columns


def _values_of(name: str) -> Select[str, str]:
    if name == "occupation":
        return select(occupation.c.item, occupation.c.concept.label("value"))
    return select(fact.c.item, fact.c.value).where(fact.c.attribute == name)


def _labels_of(name: str) -> FromClause:
    """One country's Labour Party must not be added to another's, so namesakes show their ids."""
    if name != "party":
        return concept.alias()
    has_namesakes = func.count().over(partition_by=concept.c.label) > 1
    label = case(
        (has_namesakes, concept.c.label + " (" + concept.c.id + ")"), else_=concept.c.label
    )
    return select(concept.c.id, label.label("label")).where(is_in_use(name)).subquery()


@dataclass(frozen=True)
class Coverage:
    known: int
    of: int
    """Persons, for the attributes that only they have; else all celebrities."""


@dataclass(frozen=True)
class StoreStatus:
    store: str
    accounts: dict[str, int]
    """By status, with every status present."""
    queued: int
    with_errors: int
    """Accounts whose last check failed, among them matched ones that keep their facts."""
    oldest_check: datetime | None
    celebrities: int
    articles_owed: int
    coverage: dict[str, Coverage]
    runs: list[Run]
    """The newest first."""
    last_enriched: datetime | None
    """The end of the last run that worked."""


def store_status(store: Store, runs: int = 5) -> StoreStatus:
    with store.connect() as connection:
        groups = connection.execute(
            select(
                account.c.status,
                func.count().label("accounts"),
                func.count(account.c.priority).label("queued"),
                func.count(account.c.error).label("errors"),
                func.min(account.c.checked_at).label("oldest"),
            ).group_by(account.c.status)
        ).all()
        coverage = _coverage(connection)
        last_enriched = _last_enriched(connection)
    return StoreStatus(
        store=store.location,
        accounts={each.value: 0 for each in Status} | {row.status: row.accounts for row in groups},
        queued=sum(row.queued for row in groups),
        with_errors=sum(row.errors for row in groups),
        oldest_check=min((row.oldest for row in groups if row.oldest), default=None),
        celebrities=coverage["famous_for"].of,
        articles_owed=count_owed(store),
        coverage=coverage,
        runs=last_runs(store, runs),
        last_enriched=last_enriched,
    )


def _last_enriched(connection: Connection) -> datetime | None:
    """A run can also end in order with nothing to show, as when a service is down throughout."""
    made_progress = or_(*(run.c.counts[name].as_integer() > 0 for name in _PROGRESS))
    had_no_trouble = (run.c.outcome == RunOutcome.DONE) & (run.c.counts["failed"].as_integer() == 0)
    return connection.scalar(
        select(func.max(run.c.finished_at)).where(
            run.c.outcome.in_([RunOutcome.DONE, RunOutcome.STOPPED]), made_progress | had_no_trouble
        )
    )


def _coverage(connection: Connection) -> dict[str, Coverage]:
    attributes = (*_OF_PERSONS, "famous_for", "followers")
    everyone, persons, *known = connection.execute(
        select(
            func.count(),
            func.count().filter(celebrity.c.kind == Kind.PERSON),
            *(func.count(celebrity.c[name]) for name in attributes),
        )
    ).one()
    return {
        name: Coverage(count, persons if name in _OF_PERSONS else everyone)
        for name, count in zip(attributes, known, strict=True)
    }
