"""Wikidata's JSON dump, in one pass that parses only the few entities that can matter."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from stringzilla import Str

from ...core.errors import InputError
from ...core.platforms import Platform
from ...core.records import Concept, Item, Listing
from ...db.scratch import Shelf
from .dump_file import DumpFile
from .entity import Json, concept_of, item_of, listings_of
from .protocols import Answers
from .skimming import Skimmer, parse_whole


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
        skimmer = Skimmer(self._platforms, self._pinned, self._pointed_to)
        for number, line, is_unended in _entity_lines(self._file):
            try:
                # A line that was cut off can end in a brace by chance.
                if entity := parse_whole(line) if is_unended else skimmer.read(line):
                    yield from self._read(entity, listings)
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise self._file.damaged(f"not an entity ({error})", number) from None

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
        if concept.parents or not wanted or id_ in self._pointed_to:
            self._pointed_to.update(concept.parents)
            yield f"concept {id_}", concept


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
