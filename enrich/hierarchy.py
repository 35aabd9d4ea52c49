"""Fetching the classes above a batch's occupations, genres, sports and kinds, each only once."""

from collections.abc import Collection

from ..core.records import Concept, Item
from ..db.write import facts
from .clock import now
from .derivation import Derivation, generations
from .job import Job


def fetch_hierarchy(job: Job, derivation: Derivation, items: Collection[Item]) -> dict[str, str]:
    """Fill `derivation.concepts`. Returns the items whose classes could not be had, with why."""
    failed: dict[str, str] = {}
    pointed_to = {id_ for item in items for id_ in item.concepts}
    for generation in generations(pointed_to, derivation.parents):
        if unknown := generation - derivation.concepts.keys():
            with job.store.exclusive("hierarchy", job.clock.pause):
                failed |= _learn(job, derivation.concepts, unknown)
    return {
        item.id: failed[id_]
        for item in (items if failed else ())
        for generation in generations(item.concepts, derivation.parents)
        for id_ in generation & failed.keys()
    }


def _learn(job: Job, known: dict[str, Concept], ids: set[str]) -> dict[str, str]:
    source, fresh_since = job.wikidata, job.clock.started - job.refresh_after
    with job.store.connect() as connection:
        stored = facts.load_concepts(connection, ids)
    for id_, each in stored.items():
        if each.source == source.name and each.fetched_at >= fresh_since:
            known[id_] = each.facts
    if not (wanted := ids - known.keys()):
        return {}

    answers = source.concepts(wanted)
    # A source that has nothing to say of a concept does not erase what another one said.
    learnt = {
        id_: stored[id_].facts if id_ in stored else Concept(id_)
        for id_ in wanted - answers.failed.keys()
    }
    learnt |= {id_: concept for id_, concept in answers.found.items() if id_ not in known}
    facts.save_concepts(job.store, learnt.values(), source.name, now())
    known |= learnt
    return answers.failed
