"""Wikidata's JSON dump, in one pass that parses only the few entities that can matter."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Container, Iterator
from contextlib import closing
from functools import cached_property
from typing import Any

import orjson
from stringzilla import Str

from ...core.errors import InputError
from ...core.platforms import Platform
from ...core.records import Concept, Item, Listing
from ...db.scratch import ScratchFile, ScratchLog
from .dump_file import DumpFile
from .entity import (
    INSTANCE_OF,
    LABEL_LANGUAGES,
    SUBCLASS_OF,
    Json,
    concept_of,
    item_of,
    listings_of,
)
from .protocols import Answers, HandleList
from .statements import FactReader

_ID = re.compile(rb'"id": ?"(\w+)"')
_HEAD = 300
_SCHOLARLY_ARTICLE = b":13442814,"
"""Over a third of Wikidata, with the longest labels, and nobody's class, party or school."""
_TEXT = re.compile(rb'"value": ?("[^"\\]*(?:\\.[^"\\]*)*")')
# A property's statements, or a language's label, with bare values in place of Wikidata's objects.
_SIMPLIFIED = re.compile(rb'"P\d+": ?\[(?:["\d-]|\{"value":)|"labels": ?\{"[\w-]+": ?"')
_DECODER = json.JSONDecoder()


def _key(name: str) -> bytes:
    return f'"{name}":'.encode()


_LABELS, _DESCRIPTIONS, _ALIASES = map(_key, ("labels", "descriptions", "aliases"))
_CLAIMS, _INSTANCE_OF, _SUBCLASS_OF = map(_key, ("claims", INSTANCE_OF, SUBCLASS_OF))
_LANGUAGES = [_key(code) for code in LABEL_LANGUAGES]


class JsonDump:
    is_file = True

    def __init__(self, file: DumpFile, reader: FactReader) -> None:
        self.name = file.name
        self._file, self._reader = file, reader
        self._platforms: Collection[Platform] = ()
        self._pinned: Collection[str] = ()
        self._pointed_to: set[str] = set()
        self._scratch = ScratchFile()

    def expect(self, platforms: Collection[Platform], items: Collection[str]) -> None:
        if not (set(platforms) <= set(self._platforms) and set(items) <= set(self._pinned)):
            self._platforms, self._pinned = {*self._platforms, *platforms}, {*self._pinned, *items}
            vars(self).pop("_listings", None)

    def listings(self, platform: Platform) -> HandleList:
        return HandleList(list(self._listings.pop(platform.name, ())))

    def items(self, ids: Collection[str]) -> Iterator[Answers[Item]]:
        yield Answers({id_: Item.from_json(found) for id_, found in self._kept("item", ids)})

    def concepts(self, ids: Collection[str]) -> Iterator[Answers[Concept]]:
        kept = self._kept("concept", ids)
        yield Answers({id_: Concept(id_, label, tuple(up)) for id_, (_, label, up) in kept})

    def close(self) -> None:
        self._scratch.close()

    def _kept(self, kind: str, ids: Collection[str]) -> Iterator[tuple[str, Json]]:
        _ = self._listings
        for key, value in self._scratch.get([f"{kind} {id_}" for id_ in ids]).items():
            yield key.removeprefix(f"{kind} "), value

    @cached_property
    def _listings(self) -> dict[str, dict[Listing, None]]:
        """Makes the pass."""
        listings: dict[str, dict[Listing, None]] = defaultdict(dict)
        with closing(ScratchLog()) as labels:
            self._scratch.put(self._records(listings, labels))
            self._scratch.put(
                (f"concept {id_}", Concept(id_, label))
                for id_, label in labels.find(self._pointed_to)
            )
        return listings

    def _records(
        self, listings: dict[str, dict[Listing, None]], labels: ScratchLog
    ) -> Iterator[tuple[str, object]]:
        skimmer = Skimmer(self._platforms, self._pinned, labels)
        for number, line, is_unended in _entity_lines(self._file):
            try:
                # A line that was cut off can end in a brace by chance.
                if entity := _parse_whole(line) if is_unended else skimmer.read(line):
                    yield from self._read(entity, listings, labels)
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                if _SIMPLIFIED.search(bytes(line)):
                    raise InputError(
                        f"{self._file.path}, line {number:,}: this looks like the output of "
                        "wikibase-dump-filter --simplify, which drops ranks, end dates and the "
                        "precision of dates. Filter the dump again without --simplify."
                    ) from None
                raise self._file.damaged(f"not an entity ({error})", number) from None

    def _read(
        self, entity: Json, listings: dict[str, dict[Listing, None]], labels: ScratchLog
    ) -> Iterator[tuple[str, object]]:
        id_ = entity["id"]
        if not id_.startswith("Q"):
            return
        wanted = id_ in self._pinned
        for platform in self._platforms:
            for listing in listings_of(entity, platform):
                listings[platform.name][listing] = None
                wanted = True
        if wanted:
            item = item_of(entity, self._reader)
            self._pointed_to.update(item.concepts, (each.value for each in item.facts))
            yield f"item {id_}", item
        concept = concept_of(entity)
        if concept.parents:
            self._pointed_to.update(concept.parents)
            yield f"concept {id_}", concept
        elif concept.label:
            labels.add(id_, orjson.dumps(concept.label))


def _entity_lines(file: DumpFile) -> Iterator[tuple[int, Str, bool]]:
    """The lines of a JSON array with an entity a line, or of JSON Lines; and which is unended."""
    open_array, entities, number = False, 0, 0
    for number, (line, is_last) in enumerate(file.pieces(b"\n"), 1):
        entity = line.rstrip(b",\r ")
        if entity.startswith(b"{") and entity.endswith(b"}"):
            entities += 1
            yield number, entity, is_last
        elif entity in ("[", "]"):
            open_array = entity == "["
        elif entity and entities:
            raise file.damaged("not a whole entity", number)
        elif entity:
            break
    if not entities:
        raise InputError(
            f"{file.path}, line {number}: expected Wikidata's JSON dump, which has one entity on "
            "each line."
        )
    if open_array:
        raise file.damaged("the closing ] is missing", number)


class Skimmer:
    """Parses no more of a line than can matter, which for most lines is only a label.

    Searching bytes is some fifty times faster than parsing them. A key cannot be mistaken for text,
    because a quotation mark inside a JSON string is escaped.
    """

    def __init__(
        self, platforms: Collection[Platform], pinned: Container[str], labels: ScratchLog
    ) -> None:
        """`labels` gets those of all other items, since a later line may point to any of them."""
        names = [name for each in platforms for name in (each.handle_property, each.id_property)]
        self._account_keys = [_key(name) for name in names if name]
        self._pinned, self._labels = pinned, labels

    def read(self, line: Str) -> Json | None:
        """All of an entity that may own an account; a class's labels and parents; else nothing."""
        start = line.find(_CLAIMS)
        named = _ID.search(bytes(line[:_HEAD]), 0, start)
        if not named:
            return _parse_whole(line)  # Its keys are in an unusual order.
        id_, claims = named[1].decode(), line[start:]
        if id_ in self._pinned or any(map(claims.contains, self._account_keys)):
            return _parse_whole(line)

        if not claims.contains(_SUBCLASS_OF):
            if not _is_scholarly(claims) and (label := _label(line)):
                self._labels.add(id_, label)
            return None
        statements = _value_of(_SUBCLASS_OF, claims)
        if not all("mainsnak" in each for each in statements):
            return _parse_whole(line)  # That was a qualifier or a reference.
        labels = {"en": {"value": orjson.loads(label)}} if (label := _label(line)) else {}
        return {"id": id_, "labels": labels, "claims": {SUBCLASS_OF: statements}}


def _parse_whole(line: Str) -> Json:
    return orjson.loads(bytes(line))


def _is_scholarly(claims: Str) -> bool:
    at = claims.find(_INSTANCE_OF)
    return at >= 0 and claims.find(_SCHOLARLY_ARTICLE, at, at + _HEAD) >= 0


def _label(line: Str) -> bytes | None:
    """The preferred label, still as JSON, out of what may be hundreds."""
    start = line.find(_LABELS)
    end = line.find(_DESCRIPTIONS, start) if start >= 0 else -1
    if end < 0 or line.find(_ALIASES, start, end) >= 0:  # Its keys are in an unusual order.
        label = concept_of({"id": "", "labels": _value_of(_LABELS, line)}).label
        return orjson.dumps(label) if label else None
    for language in _LANGUAGES:
        if (at := line.find(language, start, end)) >= 0:
            if text := _TEXT.search(memoryview(line), at, end):
                return bytes(text[1])
            raise ValueError("a label has no value")
    return None


def _value_of(key: bytes, text: Str) -> Any:
    _, found, rest = text.partition(key)
    return _DECODER.raw_decode(bytes(rest).decode().lstrip())[0] if found else None
