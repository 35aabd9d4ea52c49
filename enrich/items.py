"""Fetching a batch's facts, without ever trading good ones for worse."""

from collections.abc import Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from ..core.records import Item
from ..db.store import Connection
from ..db.write import facts
from .derivation import Derivation
from .hierarchy import fetch_hierarchy
from .job import Job
from .rules.personal import coarsened
from .sources.protocols import Answers

_ABSENT = "the source has no facts for this item"
_GUARDED = ("label", "classes", "occupations", "genders", "births", "wikipedia_title")


class Asked(NamedTuple):
    ids: Set[str]
    expected: Set[str]
    """Those whose absence is the source's failure, and never a miss."""
    failed_before: Set[str]


def fetch_items(
    job: Job, connection: Connection, derivation: Derivation, asked: Asked
) -> tuple[Answers[Item], set[str]]:
    """The items, ready to derive, and which of them are new from the source."""
    stored = facts.load_items(connection, asked.ids)
    kept = {id_: each.facts for id_, each in stored.items() if each.fetched_at >= job.clock.started}
    answers = _fetch(job, asked.ids - kept.keys(), asked.failed_before)
    changes = {
        id_: (stored[id_].facts, answers.found[id_]) for id_ in answers.found.keys() & stored.keys()
    }
    if not job.wikidata.is_file:
        _check_losses(
            job, [pair for id_, pair in changes.items() if id_ not in asked.failed_before]
        )
    for id_, (before, item) in changes.items():
        # An edit hardly ever takes all of an item's classes away, but a partial load does.
        is_hollow = before.classes and not item.classes
        if is_hollow or (job.wikidata.is_file and _is_older(item, before)):
            del answers.found[id_]
            if job.wikidata.is_file:
                kept[id_] = before
    fresh = {item.id for item in answers.found.values()}
    answers.found |= kept

    absent = asked.expected - answers.found.keys() - answers.failed.keys()
    newly_absent = absent - asked.failed_before
    job.safeguard.check(len(newly_absent), len(asked.expected), "items that it should have")
    answers.failed |= dict.fromkeys(absent, _ABSENT)

    unclassified = fetch_hierarchy(job, derivation, answers.found.values())
    for id_, item in list(answers.found.items()):
        if item.id in unclassified:
            del answers.found[id_]
            answers.failed[id_] = unclassified[item.id]
    return answers, fresh


def _fetch(job: Job, ids: Set[str], failed_before: Set[str]) -> Answers[Item]:
    """Known troublemakers go alone, so that they hold up nobody and do not look like an outage."""
    answers = Answers[Item]()
    for batch in filter(None, [ids - failed_before, *({id_} for id_ in ids & failed_before)]):
        more = job.wikidata.items(batch)
        for id_, item in more.found.items():
            genders = coarsened(item.genders)
            answers.found[id_] = item if genders == item.genders else replace(item, genders=genders)
        answers.failed |= more.failed
    return answers


def _check_losses(job: Job, changes: Sequence[tuple[Item, Item]]) -> None:
    for field in _GUARDED:
        now_lacking = [
            not getattr(item, field) for before, item in changes if getattr(before, field)
        ]
        job.safeguard.check(sum(now_lacking), len(now_lacking), f"items' {field}")


def _is_older(item: Item, before: Item) -> bool:
    if item.id != before.id or item.revision is None or before.revision is None:
        return False
    return item.revision < before.revision
