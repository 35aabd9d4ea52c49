"""All the rules together: an item and its article's pronouns in, a celebrity out."""

import re
from collections.abc import Mapping

from ...core.attributes import Kind
from ...core.records import Celebrity, Concept, Item, PronounCounts
from .categories import Categories
from .famous_for import FamousForRule
from .kinds import KindRule
from .personal import agreed_year, stated_gender
from .pronouns import pronoun_gender
from .terms import MAX_DEPTH

__all__ = ["MAX_DEPTH", "Deriver"]

_QUALIFIER = re.compile(r" \([^()]*\)$")


class Deriver:
    """Applies the rules to many items.

    What it works out about a concept is remembered, so ``concepts`` must hold an item's values and
    their ancestors, up to ``MAX_DEPTH`` steps, before that item is derived.
    """

    def __init__(self, categories: Categories, concepts: Mapping[str, Concept]) -> None:
        self._kind = KindRule(concepts)
        self._famous_for = FamousForRule(categories, concepts)

    def __call__(self, item: Item, pronouns: PronounCounts | None) -> Celebrity:
        kind = self._kind(item.classes)
        famous_for, reason = self._famous_for(item, kind)
        is_person = kind is Kind.PERSON
        stated = stated_gender(item.genders) if is_person else None
        counted = pronoun_gender(pronouns) if is_person else None
        return Celebrity(
            wikidata=item.id,
            name=item.label or _QUALIFIER.sub("", item.wikipedia_title or "") or None,
            kind=kind,
            birth_year=agreed_year(item.births) if is_person else None,
            death_year=agreed_year(item.deaths) if is_person else None,
            gender=stated or counted,
            stated_gender=stated,
            pronoun_gender=counted,
            famous_for=famous_for,
            famous_for_reason=reason,
        )
