"""Wikidata's JSON dump, in one pass that parses only the few entities that can matter."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property, partial

import orjson
from stringzilla import Str

from ...corpus.errors import InputError
from ...corpus.platforms import Platform
from ...db.records import Concept, Item, Listing
from ...db.scratch import Shelf
from .dump_file import DumpFile
from .entity import Json, concept_of, item_of, listings_of
from .properties import INSTANCE_OF, SUBCLASS_OF
from .protocols import Answers

LONGEST_LINE = 64 << 20
"""Wikidata caps an entity at a few megabytes."""

_ID = re.compile(rb'[^\[{]{0,300}?"id": ?"(\w+)"')
_SUBCLASS_OF = f'"{SUBCLASS_OF}"'.encode()
_INSTANCE_OF = f'"{INSTANCE_OF}"'.encode()
# Profession, occupation, music genre and type of sport: their instances are concepts even when they
# have no parent class, and may come before anybody who points to them.
_KIND_OF_CONCEPT = re.compile(rb'"numeric-id": ?(?:28640|12737077|188451|31629)\b')
_FIRST_STATEMENTS = 800


class JsonDump:
    is_file = True

    def __init__(self, file: DumpFile) -> None:
        self.name = file.name
        self._file = file
        self._platforms: Collection[Platform] = ()
        self._pinned: Collection[str] = ()
        self._pointed_to: set[str] = set()
        self._shelf = Shelf()

    def expect(self, platforms: Collection[Platform], items: Collection[str]) -> None:
        if not (set(platforms) <= set(self._platforms) and set(items) <= set(self._pinned)):
            self._platforms, self._pinned = {*self._platforms, *platforms}, {*self._pinned, *items}
            vars(self).pop("_listings", None)

    def listings(self, platform: Platform) -> list[Listing]:
        return list(self._listings.pop(platform.name, ()))

    def items(self, ids: Collection[str]) -> Answers[Item]:
        return Answers({id_: Item.from_json(found) for id_, found in self._shelved("item", ids)})

    def concepts(self, ids: Collection[str]) -> Answers[Concept]:
        shelved = self._shelved("concept", ids)
        return Answers({id_: Concept(id_, label, tuple(up)) for id_, (_, label, up) in shelved})

    def close(self) -> None:
        self._shelf.close()

    def _shelved(self, kind: str, ids: Collection[str]) -> Iterator[tuple[str, Json]]:
        _ = self._listings
        for key, value in self._shelf.get([f"{kind} {id_}" for id_ in ids]).items():
            yield key.removeprefix(f"{kind} "), value

    @cached_property
    def _listings(self) -> dict[str, dict[Listing, None]]:
        """Makes the pass."""
        listings: dict[str, dict[Listing, None]] = defaultdict(dict)
        self._shelf.put(self._records(listings))
        return listings

    def _records(self, listings: dict[str, dict[Listing, None]]) -> Iterator[tuple[str, object]]:
        names = [
            name for each in self._platforms for name in (each.handle_property, each.id_property)
        ]
        marks = [_SUBCLASS_OF, *(f'"{name}"'.encode() for name in names if name)]
        for number, line in _entity_lines(self._file):
            # A last line that was cut off can end in a brace by chance, so it is always parsed.
            if self._may_matter(line, marks) or not line.endswith(b"\n"):
                try:
                    yield from self._read(orjson.loads(line.rstrip(b",\r\n ")), listings)
                except (ValueError, KeyError, TypeError, AttributeError) as error:
                    raise self._file.damaged(f"not an entity ({error})", number) from None

    def _may_matter(self, line: bytes, marks: list[bytes]) -> bool:
        named = _ID.match(line, 1)
        if not named or (id_ := named[1].decode()) in self._pointed_to or id_ in self._pinned:
            return True
        text = Str(line)
        classes = text.find(_INSTANCE_OF)
        return (
            classes < 0
            or _KIND_OF_CONCEPT.search(line, classes, classes + _FIRST_STATEMENTS) is not None
            or any(map(text.contains, marks))
        )

    def _read(
        self, entity: Json, listings: dict[str, dict[Listing, None]]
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
            item = item_of(entity)
            self._pointed_to.update(item.concepts)
            yield f"item {id_}", item
        concept = concept_of(entity)
        if concept.parents or concept.label:
            self._pointed_to.update(concept.parents)
            if concept.parents or not wanted or id_ in self._pointed_to:
                yield f"concept {id_}", concept


def _entity_lines(file: DumpFile) -> Iterator[tuple[int, bytes]]:
    """The lines of a JSON array with an entity a line, or of JSON Lines."""
    open_array, entities, number = False, 0, 0
    with file.open() as stream:
        for number, line in enumerate(iter(partial(stream.readline, LONGEST_LINE), b""), 1):
            if line[:1] == b"{" and line[-5:].rstrip(b",\r\n ").endswith(b"}"):
                entities += 1
                yield number, line
            elif (bare := line.strip()) in (b"[", b"]"):
                open_array = bare == b"["
            elif bare and entities:
                raise file.damaged("not a whole entity", number)
            elif bare:
                break
    if not entities:
        raise InputError(
            f"{file.path}, line {max(number, 1)}: expected Wikidata's JSON dump, which has one "
            f"entity, of at most {LONGEST_LINE >> 20} MB, on each line."
        )
    if open_array:
        raise file.damaged("the closing ] is missing", number)
