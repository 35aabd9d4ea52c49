"""Wikidata's JSON dump, in one pass that parses only the few entities that can matter."""

import re
from collections import defaultdict
from collections.abc import Collection, Container, Iterator
from contextlib import closing
from functools import cached_property
from typing import Any

import msgspec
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
    Entity,
    concept_of,
    entity_type,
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


def _key(name: str) -> bytes:
    return f'"{name}":'.encode()


_LABELS, _DESCRIPTIONS, _ALIASES = map(_key, ("labels", "descriptions", "aliases"))
_CLAIMS, _INSTANCE_OF = map(_key, ("claims", INSTANCE_OF))
_LANGUAGES = [_key(code) for code in LABEL_LANGUAGES]


class JsonDump:
    is_file = True

    def __init__(self, file: DumpFile, reader: FactReader) -> None:
        self.name = file.name
        self._file, self._reader = file, reader
        self._platforms: Collection[Platform] = ()
        self._pinned: Collection[str] = ()
        self._pointed_to: set[str] = set()
        self._items, self._concepts = ScratchFile(Item), ScratchFile(Concept)

    def expect(self, platforms: Collection[Platform], items: Collection[str]) -> None:
        if not (set(platforms) <= set(self._platforms) and set(items) <= set(self._pinned)):
            self._platforms, self._pinned = {*self._platforms, *platforms}, {*self._pinned, *items}
            vars(self).pop("_listings", None)

    def listings(self, platform: Platform) -> HandleList:
        return HandleList(list(dict.fromkeys(self._listings.pop(platform.name, ()))))

    def items(self, ids: Collection[str]) -> Iterator[Answers[Item]]:
        _ = self._listings
        yield Answers(self._items.get(ids))

    def concepts(self, ids: Collection[str]) -> Iterator[Answers[Concept]]:
        _ = self._listings
        yield Answers(self._concepts.get(ids))

    def close(self) -> None:
        self._items.close()
        self._concepts.close()

    @cached_property
    def _listings(self) -> dict[str, list[Listing]]:
        """Makes the pass."""
        listings: dict[str, list[Listing]] = defaultdict(list)
        with closing(ScratchLog()) as labels:
            self._read_lines(listings, labels)
            for id_, label in labels.find(self._pointed_to):
                self._concepts.add(id_, Concept(id_, label))
        return listings

    def _read_lines(self, listings: dict[str, list[Listing]], labels: ScratchLog) -> None:
        parse: Any = msgspec.json.Decoder(entity_type(self._reader)).decode
        skimmer = Skimmer(self._platforms, self._pinned, labels, skips_papers=not self._reader.own)
        for number, line, is_unended in _entity_lines(self._file):
            try:
                # A line that was cut off can end in a brace by chance.
                if is_unended or skimmer.needs_parsing(line):
                    self._read(parse(line), listings, labels)
            except (ValueError, TypeError, msgspec.DecodeError) as error:
                if _SIMPLIFIED.search(bytes(line)):
                    raise InputError(
                        f"{self._file.path}, line {number:,}: this looks like the output of "
                        "wikibase-dump-filter --simplify, which drops ranks, end dates and the "
                        "precision of dates. Filter the dump again without --simplify."
                    ) from None
                raise self._file.damaged(f"not an entity ({error})", number) from None

    def _read(self, entity: Entity, listings: dict[str, list[Listing]], labels: ScratchLog) -> None:
        id_ = entity.id
        if not id_.startswith("Q"):
            return
        wanted = id_ in self._pinned
        for platform in self._platforms:
            if own := listings_of(entity, platform):
                listings[platform.name] += own
                wanted = True
        if wanted:
            item = item_of(entity, self._reader)
            self._pointed_to.update(item.concepts, [each.value for each in item.facts])
            self._items.add(id_, item)
        concept = concept_of(entity)
        if concept.parents:
            self._pointed_to.update(concept.parents)
            self._concepts.add(id_, concept)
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
    """Tells the few lines that must be parsed, and takes only a label from the others.

    Searching bytes is far faster than parsing them. A key cannot be mistaken for text, because a
    quotation mark inside a JSON string is escaped.
    """

    def __init__(
        self,
        platforms: Collection[Platform],
        pinned: Container[str],
        labels: ScratchLog,
        *,
        skips_papers: bool = True,
    ) -> None:
        """`labels` gets those of all other items, since a later line may point to any of them.

        Only a property of the user's own, such as a notable work, can point to a paper.
        """
        names = [name for each in platforms for name in (each.handle_property, each.id_property)]
        self._keys = [_key(name) for name in (*names, SUBCLASS_OF) if name]
        self._pinned, self._labels, self._skips_papers = pinned, labels, skips_papers

    def needs_parsing(self, line: Str) -> bool:
        """Whether the entity may own an account or be a class, or has its keys out of order."""
        start = line.find(_CLAIMS)
        claims = line[start:]
        for key in self._keys:
            if claims.contains(key):
                return True
        named = _ID.search(memoryview(line), 0, min(start, _HEAD))
        if not named or (id_ := named[1].decode()) in self._pinned:
            return True
        if self._skips_papers and _is_scholarly(claims):
            return False
        start = line.find(_LABELS)
        end = line.find(_DESCRIPTIONS, start) if start >= 0 else -1
        if end < 0 or line.find(_ALIASES, start, end) >= 0:
            return True
        if label := _label(line[start:end]):
            self._labels.add(id_, label)
        return False


def _is_scholarly(claims: Str) -> bool:
    at = claims.find(_INSTANCE_OF)
    return at >= 0 and claims.find(_SCHOLARLY_ARTICLE, at, at + _HEAD) >= 0


def _label(labels: Str) -> bytes | None:
    """The preferred label, still as JSON, out of what may be hundreds."""
    for language in _LANGUAGES:
        if (at := labels.find(language)) >= 0:
            if text := _TEXT.search(memoryview(labels), at):
                return text[1]
            raise ValueError("a label has no value")
    return None
