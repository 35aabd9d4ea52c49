"""What deserves a person's look: ambiguous matches, and pronouns against a stated gender."""

from enum import StrEnum
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    Subquery,
    Text,
    cast,
    exists,
    func,
    literal,
    null,
    or_,
    select,
    union_all,
)

from .attributes import Status
from .conditions import celebrity_conditions, is_at, within
from .schema import account, celebrity, correction
from .selection import Selection, address_of
from .statements import is_among
from .with_handles import celebrities_with_handles, qualified_handle


class Doubt(StrEnum):
    AMBIGUOUS = "ambiguous match"
    PRONOUNS = "pronouns disagree"


def doubtful(connection: Connection, selection: Selection) -> Subquery:
    """The columns of a listing, then `doubt` and `candidates`. A correction settles a case."""
    corrected = exists().where(
        correction.c.item == celebrity.c.item, correction.c.attribute == "gender"
    )
    # Fetched first: PostgreSQL expects two columns to differ in most rows, and would join them all.
    disagreeing = connection.scalars(
        select(celebrity.c.item).where(celebrity.c.stated_gender != celebrity.c.pronoun_gender)
    ).all()
    people = celebrities_with_handles.add_columns(
        literal(Doubt.PRONOUNS.value).label("doubt"), cast(null(), Text).label("candidates")
    ).where(
        is_among(connection, celebrity.c.item, disagreeing),
        ~corrected,
        *celebrity_conditions(selection),
    )
    # An ambiguous account is nobody yet, so it has no attribute that such a filter could pass.
    if selection.facets or selection.occupations or selection.born != (None, None):
        return people.subquery()
    return union_all(people, _ambiguous(selection, like=people)).subquery()


def _ambiguous(selection: Selection, like: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
    known: dict[str, ColumnElement[Any]] = {
        "followers": account.c.followers,
        "handles": qualified_handle,
        "doubt": literal(Doubt.AMBIGUOUS.value),
        "candidates": _between_spaces(account.c.candidates),
    }
    query = select(
        *(
            known.get(name, cast(null(), column.type)).label(name)
            for name, column in like.selected_columns.items()
        )
    ).where(account.c.status == Status.AMBIGUOUS, *within(account.c.followers, selection.followers))
    if selection.platforms:
        query = query.where(account.c.platform.in_(selection.platforms))
    if selection.name:
        holds_name = account.c.handle_key.contains(selection.name.casefold(), autoescape=True)
        query = query.where(or_(holds_name, is_at(address_of(selection.name))))
    return query


def _between_spaces(json_list: ColumnElement[Any]) -> ColumnElement[str]:
    return func.replace(func.rtrim(func.ltrim(cast(json_list, Text), '["'), '"]'), '","', " ")
