"""Fetching a batch's facts, without ever trading good ones for worse."""

from collections.abc import Set

from ..db import facts
from ..db.records import Item
from ..db.store import Connection
from .derivation import Derivation
from .hierarchy import fetch_hierarchy
from .job import Job
from .sources.protocols import Answers

_ABSENT = "the source has no facts for this item"


def fetch_items(
    job: Job, connection: Connection, derivation: Derivation, ids: Set[str], expected: Set[str]
) -> tuple[Answers[Item], set[str]]:
    """The items, ready to derive, and which of them are new from the source.

    An `expected` item that the source lacks is a failure, never a miss.
    """
    stored = facts.load_items(connection, ids)
    kept = {id_: each.facts for id_, each in stored.items() if each.fetched_at >= job.clock.started}
    answers = job.wikidata.items(ids - kept.keys()) if ids - kept.keys() else Answers[Item]()
    for id_ in answers.found.keys() & stored.keys():
        item, before = answers.found[id_], stored[id_].facts
        if job.wikidata.is_file and (_is_older(item, before) or _is_hollow(item, before)):
            del answers.found[id_]
            kept[id_] = before
        elif _is_hollow(item, before):
            del answers.found[id_]
    fresh = {item.id for item in answers.found.values()}
    answers.found |= kept

    absent = expected - answers.found.keys() - answers.failed.keys()
    job.safeguard.check(len(absent), len(expected), "items that it should have")
    answers.failed |= dict.fromkeys(absent, _ABSENT)

    unclassified = fetch_hierarchy(job, derivation, answers.found.values())
    for id_, item in list(answers.found.items()):
        if item.id in unclassified:
            del answers.found[id_]
            answers.failed[id_] = unclassified[item.id]
    return answers, fresh


def _is_older(item: Item, before: Item) -> bool:
    if item.id != before.id or item.revision is None or before.revision is None:
        return False
    return item.revision < before.revision


def _is_hollow(item: Item, before: Item) -> bool:
    """No edit strips an item of both its name and its classes, but a partial load does."""
    return not (item.label or item.classes) and bool(before.label or before.classes)
