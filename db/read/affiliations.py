"""Finding celebrities by country, party or office, whose values are open sets of items."""

import re
from collections.abc import Iterable, Mapping

from sqlalchemy import ColumnElement, Connection, exists, or_, select

from ...core.attributes import UNKNOWN
from ...core.choices import listed
from ...core.folding import name_key
from ...core.identity import item_id
from ..schema import celebrity, concept, fact
from ..statements import is_among

_BY_WHOLE_NAME = ("country", "party")
"""The Democratic Party is not also the Social Democratic Party, whereas "mayor" means any mayor."""
_ID_IN_BRACKETS = r" \((Q[0-9]+)\)$"
"""Counts add it to the name of a party that has namesakes."""


def is_in_use(attribute: str) -> ColumnElement[bool]:
    """Whether a concept is somebody's country, party or office."""
    return exists().where(fact.c.value == concept.c.id, fact.c.attribute == attribute)


def is_affiliated(
    connection: Connection, attribute: str, texts: Iterable[str]
) -> ColumnElement[bool]:
    labels = select(concept.c.id, concept.c.label).where(is_in_use(attribute))
    names = {id_: _words(label) for id_, label in connection.execute(labels) if label}
    # A comma parts two values, unless it is part of one's name.
    known = set(names.values())
    parts = [
        part
        for text in texts
        for part in ([text] if _words(re.sub(_ID_IN_BRACKETS, "", text)) in known else listed(text))
    ]
    ids = {id_ for part in parts for id_ in _meant(part, names, attribute in _BY_WHOLE_NAME)}
    holders = select(fact.c.item).where(
        fact.c.attribute == attribute, is_among(connection, fact.c.value, ids)
    )
    has_one = celebrity.c.item.in_(holders.correlate(None))
    wants_none = any(part.lower() == UNKNOWN for part in parts)
    return or_(has_one, celebrity.c[attribute].is_(None)) if wants_none else has_one


def _meant(text: str, names: Mapping[str, str], by_whole_name: bool) -> list[str]:
    if id_ := item_id(text):
        return [id_]
    if bracketed := re.search(_ID_IN_BRACKETS, text):
        return [bracketed[1]]
    words = _words(text)
    whole = [id_ for id_, name in names.items() if by_whole_name and name == words]
    return whole or [id_ for id_, name in names.items() if words in name]


def _words(text: str) -> str:
    """Between spaces, so that only whole words are found in it."""
    return " {} ".format(" ".join(re.findall(r"\w+", name_key(text))))
