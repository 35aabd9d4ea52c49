"""Parsing no more of a dump's line than can matter, which for most lines is nothing.

Searching bytes is some fifty times faster than parsing them. A key cannot be mistaken for text,
because a quotation mark inside a JSON string is escaped.
"""

import json
import re
from collections.abc import Collection, Container
from typing import Any

import orjson
from stringzilla import Str

from ...corpus.platforms import Platform
from .entity import Json
from .properties import INSTANCE_OF, SUBCLASS_OF

_ID = re.compile(rb'"id": ?"(\w+)"')
_HEAD = 300
# Profession, occupation, music genre and type of sport. Their instances are concepts even with no
# parent class, and may come before anybody who points to them.
_KIND_OF_CONCEPT = re.compile(rb'"numeric-id": ?(?:28640|12737077|188451|31629)\b')
_FIRST_STATEMENTS = 800
_DECODER = json.JSONDecoder()


def _key(name: str) -> bytes:
    return f'"{name}":'.encode()


_LABELS, _CLAIMS, _INSTANCE_OF, _SUBCLASS_OF = map(
    _key, ("labels", "claims", INSTANCE_OF, SUBCLASS_OF)
)


class Skimmer:
    def __init__(
        self, platforms: Collection[Platform], pinned: Container[str], concepts: Container[str]
    ) -> None:
        """`concepts` are the ids known so far to be pointed to; it grows during the pass."""
        names = [name for each in platforms for name in (each.handle_property, each.id_property)]
        self._account_keys = [_key(name) for name in names if name]
        self._pinned, self._concepts = pinned, concepts

    def read(self, line: Str) -> Json | None:
        """All of an entity that may own an account; a class's labels and parents; else nothing."""
        start = line.find(_CLAIMS)
        named = _ID.search(bytes(line[: min(max(start, 0), _HEAD)]))
        if not named:
            return parse_whole(line)  # Its keys are in an unusual order.
        id_, claims = named[1].decode(), line[start:]
        if id_ in self._pinned or any(map(claims.contains, self._account_keys)):
            return parse_whole(line)

        if claims.contains(_SUBCLASS_OF):
            statements = _value_of(_SUBCLASS_OF, claims)
            if not all("mainsnak" in each for each in statements):
                return parse_whole(line)  # That was a qualifier or a reference.
        elif id_ in self._concepts or _may_be_concept(claims):
            statements = []
        else:
            return None
        return {"id": id_, "labels": _value_of(_LABELS, line), "claims": {SUBCLASS_OF: statements}}


def parse_whole(line: Str) -> Json:
    return orjson.loads(bytes(line))


def _may_be_concept(claims: Str) -> bool:
    at = claims.find(_INSTANCE_OF)
    return at < 0 or bool(_KIND_OF_CONCEPT.search(bytes(claims[at : at + _FIRST_STATEMENTS])))


def _value_of(key: bytes, text: Str) -> Any:
    _, found, rest = text.partition(key)
    return _DECODER.raw_decode(bytes(rest).decode().lstrip())[0] if found else None
