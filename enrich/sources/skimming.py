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

from ...core.platforms import Platform
from .entity import Json
from .properties import INSTANCE_OF, LABEL_LANGUAGES, SUBCLASS_OF

_ID = re.compile(rb'"id": ?"(\w+)"')
_HEAD = 300
# Profession, occupation, music genre and type of sport. Their instances are concepts even with no
# parent class, and may come before anybody who points to them.
_KINDS_OF_CONCEPT = {b"28640", b"12737077", b"188451", b"31629"}
_NUMBER = re.compile(rb'"numeric-id": ?(\d+)')
_DECODER = json.JSONDecoder()


def _key(name: str) -> bytes:
    return f'"{name}":'.encode()


_LABELS, _DESCRIPTIONS, _ALIASES = map(_key, ("labels", "descriptions", "aliases"))
_CLAIMS, _INSTANCE_OF, _SUBCLASS_OF = map(_key, ("claims", INSTANCE_OF, SUBCLASS_OF))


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
        named = _ID.search(bytes(line[:_HEAD]), 0, start)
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
        return {"id": id_, "labels": _labels(line), "claims": {SUBCLASS_OF: statements}}


def parse_whole(line: Str) -> Json:
    return orjson.loads(bytes(line))


def _may_be_concept(claims: Str) -> bool:
    at = claims.find(_INSTANCE_OF)
    if at < 0:
        return True
    first_class = _NUMBER.search(bytes(claims[at : at + _HEAD]))
    return first_class is not None and first_class[1] in _KINDS_OF_CONCEPT


def _labels(line: Str) -> Json | None:
    """Only the wanted languages, of what may be hundreds."""
    labels, is_followed, _ = line.partition(_LABELS)[2].partition(_DESCRIPTIONS)
    if not is_followed or labels.contains(_ALIASES):
        return _value_of(_LABELS, line)
    return {code: term for code in LABEL_LANGUAGES if (term := _value_of(_key(code), labels))}


def _value_of(key: bytes, text: Str) -> Any:
    _, found, rest = text.partition(key)
    return _DECODER.raw_decode(bytes(rest).decode().lstrip())[0] if found else None
