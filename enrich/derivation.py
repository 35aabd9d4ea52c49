"""Applying the rules to stored facts, which needs no download."""

from collections.abc import Collection, Set
from hashlib import sha256
from importlib.resources import files
from itertools import chain
from typing import Any

from msgspec.structs import replace

from ..core.attributes import Kind
from ..core.records import Celebrity, Concept, Item, PronounCounts
from ..db.store import Connection, Store
from ..db.write import facts
from ..db.write.runs import StoreSetting, read_setting, write_setting
from ..services.clock import Clock
from .rules.categories import default_text, parse_categories
from .rules.derive import Deriver
from .rules.terms import generations

_PAGE = 5000


class Derivation:
    """The rules under the store's own category mapping."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._mapping = read_setting(store, StoreSetting.CATEGORIES) or default_text()
        categories = parse_categories(self._mapping, "The store's category mapping")
        self.concepts: dict[str, Concept] = {}
        self._rules = Deriver(categories, self.concepts)
        self._drafts: dict[str, tuple[Item, Celebrity]] = {}

    def derive(self, item: Item, pronouns: PronounCounts | None) -> Celebrity:
        """Matching needs a draft of each candidate. The next `save` reuses those that hold."""
        draft = self._rules(item, pronouns)
        if not pronouns:
            self._drafts[item.id] = item, draft
        return draft

    def refresh(self, connection: Connection, ids: Collection[str]) -> None:
        """Derive these celebrities again, within a write transaction."""
        items = [stored.facts for stored in facts.load_items(connection, ids).values()]
        pointed_to = {id_ for item in items for id_ in item.concepts}
        values = {each.value for item in items for each in item.facts}
        for generation in chain([values], generations(pointed_to, self.concepts)):
            if unknown := generation - self.concepts.keys():
                self.concepts.update({id_: Concept(id_) for id_ in unknown})
                stored = facts.load_concepts(connection, unknown)
                self.concepts.update({id_: each.facts for id_, each in stored.items()})
        self.save(connection, items)

    def save(self, connection: Connection, items: Collection[Item]) -> Set[str]:
        """Derive and store these celebrities, whose concepts are loaded. Returns those stored."""
        ids = [item.id for item in items]
        pronouns = facts.load_pronouns(connection, ids)
        corrections = facts.load_corrections(connection, ids)
        drafts, self._drafts = self._drafts, {}
        derived = []
        for item in items:
            counts = pronouns.get(item.id)
            if changes := corrections.get(item.id):
                derived.append(self._corrected(item, counts, changes))
            elif not counts and (draft := drafts.get(item.id)) and draft[0] is item:
                derived.append(draft[1])
            else:
                derived.append(self._rules(item, counts))
        return facts.save_celebrities(connection, derived)

    def catch_up(self, clock: Clock) -> int:
        """If the rules or the mapping have changed, derive everyone again. Returns how many."""
        digest, done = self._digest(), 0
        with self._store.exclusive("rules", clock.pause):
            if read_setting(self._store, StoreSetting.RULES) != digest:
                # Were this run killed and the old mapping put back, the digest would lie.
                write_setting(self._store, StoreSetting.RULES, "")
                total = facts.count_items(self._store)
                for ids in facts.item_pages(self._store, _PAGE):
                    with self._store.write() as connection:
                        self.refresh(connection, ids)
                    done += len(ids)
                    clock.tick("Applying the rules", done, total)
                write_setting(self._store, StoreSetting.RULES, digest)
        return done

    def _corrected(
        self, item: Item, pronouns: PronounCounts | None, changes: dict[str, Any]
    ) -> Celebrity:
        kind = Kind(changes["kind"]) if "kind" in changes else None
        celebrity = replace(self._rules(item, pronouns, kind), **changes)
        if "famous_for" in changes:
            celebrity = replace(celebrity, famous_for_reason="set by a correction")
        if celebrity.kind != Kind.PERSON:
            celebrity = replace(celebrity, **dict.fromkeys(facts.PERSONS_ONLY))
        return celebrity

    def _digest(self) -> str:
        rules = files(f"{__package__}.rules")
        parts = [*rules.iterdir(), *(rules / "data").iterdir()]
        digest = sha256(self._mapping.encode())
        for part in sorted((each for each in parts if each.is_file()), key=lambda each: each.name):
            digest.update(part.read_bytes())
        return digest.hexdigest()
