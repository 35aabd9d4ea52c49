"""A selection as SQL conditions."""

import re
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, and_, exists, func, literal, or_, select

from ..corpus.platforms import PLATFORMS, Address
from .names import name_key
from .schema import account, celebrity, concept, occupation
from .selection import UNKNOWN, Bounds, Selection, address_of
from .views import age_bucket

Condition = ColumnElement[bool]


def attribute(name: str) -> ColumnElement[Any]:
    """A column of the `celebrities` view that can be had without a join."""
    if name == "age_bucket":
        return age_bucket(celebrity.c.birth_year)
    return celebrity.c["item" if name == "wikidata" else name]


def celebrity_conditions(selection: Selection) -> list[Condition]:
    conditions = [
        *(_is_one_of(attribute(facet), values) for facet, values in selection.facets.items()),
        *within(celebrity.c.birth_year, selection.born),
        *within(celebrity.c.followers, selection.followers),
    ]
    if selection.name:
        conditions.append(_is_called(selection.name))
    if selection.occupations:
        conditions.append(_works_as(selection.occupations))
    if selection.platforms:
        own = account.alias()
        conditions.append(
            exists().where(own.c.item == celebrity.c.item, own.c.platform.in_(selection.platforms))
        )
    return conditions


def within(column: ColumnElement[int], bounds: Bounds) -> list[Condition]:
    low, high = bounds
    return [
        *([] if low is None else [column >= literal(low, BigInteger)]),
        *([] if high is None else [column <= literal(high, BigInteger)]),
    ]


def is_at(address: Address) -> Condition:
    """On its platform, or else on any, each by its own rule for comparing handles."""
    if address.id:
        return and_(account.c.platform_id == address.id, account.c.platform == address.platform)
    platforms_by_key: dict[str, list[str]] = {}
    for name in [address.platform] if address.platform else PLATFORMS:
        platforms_by_key.setdefault(PLATFORMS[name].key(address.handle or ""), []).append(name)
    return or_(
        *(
            and_(account.c.handle_key == key, account.c.platform.in_(platforms))
            for key, platforms in platforms_by_key.items()
        )
    )


def _is_one_of(column: ColumnElement[str], values: tuple[str, ...]) -> Condition:
    known = column.in_([value for value in values if value != UNKNOWN])
    return or_(known, column.is_(None)) if UNKNOWN in values else known


def _is_called(name: str) -> Condition:
    # Apostrophes and hyphens have several forms, and a phone's keyboard picks its own.
    parts = re.findall(r"[^\s,'\u2018\u2019\u2010-\u2014-]+", name_key(name)) or [name]
    owners = select(account.c.item).where(is_at(address_of(name)))
    return or_(
        and_(*(celebrity.c.name_key.contains(part, autoescape=True) for part in parts)),
        celebrity.c.item == name.upper(),
        celebrity.c.item.in_(owners.correlate(None)),
    )


def _works_as(occupations: tuple[str, ...]) -> Condition:
    label = literal(" ").concat(func.replace(func.lower(concept.c.label), "-", " ")).concat(" ")
    named = select(concept.c.id).where(
        or_(
            concept.c.id.in_([text.upper() for text in occupations]),
            *(
                label.contains(f" {text.lower().replace('-', ' ')} ", autoescape=True)
                for text in occupations
            ),
        )
    )
    workers = select(occupation.c.item).where(occupation.c.concept.in_(named.correlate(None)))
    return celebrity.c.item.in_(workers.correlate(None))
