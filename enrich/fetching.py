"""Fetching a batch's facts and the classes above them, without ever trading good ones for worse."""

import logging
from collections.abc import Collection, Mapping, Sequence, Set
from itertools import chain
from typing import NamedTuple

from msgspec import convert
from msgspec.structs import replace

from ..core.attributes import AFFILIATION_PROPERTIES
from ..core.errors import EnrichError, option
from ..core.records import Concept, Item
from ..db.store import Connection
from ..db.write import facts
from ..db.write.forgotten import Forgotten
from ..db.write.runs import FACTS_TOPIC
from .rules.derive import HUMAN
from .rules.personal import coarsened
from .rules.terms import generations
from .run import RunContext
from .sources.protocols import Answers

logger = logging.getLogger(__name__)

_ABSENT = "the source has no facts for this item"
_GUARDED = ("label", "classes", "occupations", "genders", "births", "wikipedia_title")


class ItemRequest(NamedTuple):
    ids: Set[str]
    expected: Set[str]
    """Those whose absence is the source's failure, and never a miss."""
    failed_before: Set[str]


class FactFetcher:
    def __init__(self, run: RunContext, concepts: dict[str, Concept]) -> None:
        """`concepts` is filled with the classes that the items point to, each fetched once."""
        self._run, self._source, self._concepts = run, run.wikidata, concepts
        self._downloads: set[str] = set()
        self._pointed_to: set[str] = set()

    def fetch(self, connection: Connection, asked: ItemRequest) -> tuple[Answers[Item], set[str]]:
        """The items, ready to derive, and which of them are new from the source."""
        run, is_file = self._run, self._source.is_file
        stored = facts.load_items(connection, asked.ids)
        kept = {
            id_: each.facts for id_, each in stored.items() if each.fetched_at >= run.clock.started
        }
        answers = self._items(asked.ids - kept.keys(), asked.failed_before)
        changes = {
            id_: (stored[id_].facts, answers.found[id_])
            for id_ in answers.found.keys() & stored.keys()
        }
        for id_, (before, item) in changes.items():
            # An edit hardly ever takes all of an item's classes away, but a partial load does.
            is_hollow = before.classes and not item.classes
            if is_hollow or (is_file and _is_older(item, before)):
                del answers.found[id_]
                if is_file:
                    kept[id_] = before
        fresh = {item.id for item in answers.found.values()}
        answers.found |= kept

        absent = asked.expected - answers.found.keys() - answers.failed.keys()
        try:
            if not is_file:
                self._check_losses([changes[id_] for id_ in changes.keys() - asked.failed_before])
            newly_absent = len(absent - asked.failed_before)
            run.safeguard.check(newly_absent, len(asked.expected), "items that it should have")
        except EnrichError:
            self.discard_downloads()
            raise
        answers.failed |= dict.fromkeys(absent, _ABSENT)

        if run.reader.own:
            forgotten = Forgotten(connection)
            answers.found = {id_: _without(forgotten, item) for id_, item in answers.found.items()}
        unclassified = self._hierarchy(answers.found.values())
        for id_, item in list(answers.found.items()):
            if item.id in unclassified:
                del answers.found[id_]
                answers.failed[id_] = unclassified[item.id]
        return answers, fresh

    def discard_downloads(self) -> None:
        """Call this once the batch is stored."""
        if self._downloads:
            self._run.downloads.discard(FACTS_TOPIC, self._downloads)
            self._downloads = set()

    def warn_of_missing_classes(self) -> None:
        """An extract of the items that have one property holds a few classes at most, by chance."""
        known = sum(
            self._concepts[id_] != Concept(id_) for id_ in self._pointed_to & self._concepts.keys()
        )
        if self._source.is_file and known * 10 < len(self._pointed_to):
            logger.warning(
                "The dump has %d of the %d classes and occupations that its items point to. So "
                "occupations have no names, and famous_for and kind rest on descriptions and on "
                "the ids that the mapping lists, which leaves more items Miscellaneous or other. "
                "To mend that, let the dump's filter keep P279 too, as --claim 'P2002|P279' does, "
                "and run again with %s.",
                known,
                len(self._pointed_to),
                option("refresh_after", "0"),
            )

    def _items(self, ids: Set[str], failed_before: Set[str]) -> Answers[Item]:
        """A service's replies are stored as they arrive, since each may have cost a long wait."""
        answers, downloads = Answers[Item](), self._run.downloads

        def keep(items: Mapping[str, Item | None]) -> None:
            if items and not self._source.is_file:
                self._downloads.add(name := min(items))
                downloads.save(FACTS_TOPIC, name, items)

        for name, items in downloads.load(FACTS_TOPIC).items():
            if wanted := ids & items.keys():
                answers.found |= {id_: convert(items[id_], Item) for id_ in wanted if items[id_]}
                self._downloads.add(name)
                ids -= wanted
        # Known troublemakers go alone, so that they hold up nobody and do not look like an outage.
        for batch in filter(None, [ids - failed_before, *({id_} for id_ in ids & failed_before)]):
            for more in self._source.items(batch):
                for id_, item in more.found.items():
                    if (genders := coarsened(item.genders)) != item.genders:
                        more.found[id_] = replace(item, genders=genders)
                keep(more.found)
                answers.update(more)
            keep(dict.fromkeys(batch - answers.found.keys() - answers.failed.keys()))
        return answers

    def _check_losses(self, changes: Sequence[tuple[Item, Item]]) -> None:
        for field in _GUARDED:
            lacking = [
                not getattr(item, field) for before, item in changes if getattr(before, field)
            ]
            self._run.safeguard.check(sum(lacking), len(lacking), f"items' {field}")

    def _hierarchy(self, items: Collection[Item]) -> dict[str, str]:
        """Returns the items whose classes could not be had, with why."""
        failed: dict[str, str] = {}
        pointed_to = {id_ for item in items for id_ in item.concepts}
        self._pointed_to |= pointed_to - {HUMAN}
        # Of a fact's value only the label is needed, which the first request can bring.
        values = {each.value for item in items for each in item.facts}
        for generation in chain([pointed_to | values], generations(pointed_to, self._concepts)):
            if unknown := generation - self._concepts.keys() - failed.keys():
                with self._run.store.exclusive("hierarchy", self._run.clock.pause):
                    failed |= self._learn(unknown)
        return {
            item.id: failed[id_]
            for item in (items if failed else ())
            for generation in (
                {each.value for each in item.facts},
                *generations(item.concepts, self._concepts),
            )
            for id_ in generation & failed.keys()
        }

    def _learn(self, ids: set[str]) -> dict[str, str]:
        run, known, name = self._run, self._concepts, self._source.name

        def keep(concepts: list[Concept]) -> None:
            facts.save_concepts(run.store, concepts, name, run.clock.now())
            known.update({each.id: each for each in concepts})

        with run.store.connect() as connection:
            stored = facts.load_concepts(connection, ids)
        fresh_since = run.clock.started - run.options.refresh_after
        for id_, each in stored.items():
            if each.source == name and each.fetched_at >= fresh_since:
                known[id_] = each.facts
        failed: dict[str, str] = {}
        if wanted := ids - known.keys():
            for answers in self._source.concepts(wanted):
                keep([each for id_, each in answers.found.items() if id_ not in known])
                failed |= answers.failed
        # A source that has nothing to say of a concept does not erase what another one said.
        if absent := ids - known.keys() - failed.keys():
            keep([stored[id_].facts if id_ in stored else Concept(id_) for id_ in absent])
        return {id_: cause for id_, cause in failed.items() if id_ not in known}


def _without(forgotten: Forgotten, item: Item) -> Item:
    """A forgotten person must not come back as somebody's spouse or teacher."""
    kept = (
        each
        for each in item.facts
        if each.property in AFFILIATION_PROPERTIES or not forgotten.covers_item(each.value)
    )
    return replace(item, facts=tuple(kept))


def _is_older(item: Item, before: Item) -> bool:
    if item.id != before.id or item.revision is None or before.revision is None:
        return False
    return item.revision < before.revision
