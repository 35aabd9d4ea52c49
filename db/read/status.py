"""How full and how current the store is."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, func, select

from ...core.attributes import Kind, Status
from ..schema import account, celebrity
from ..store import Store
from ..write.facts import count_owed
from ..write.runs import Run, last_runs

_OF_PERSONS = ("birth_year", "gender", "stated_gender", "pronoun_gender")


@dataclass(frozen=True)
class Coverage:
    known: int
    of: int
    """Persons, for the attributes that only they have; else all celebrities."""


@dataclass(frozen=True)
class StoreStatus:
    store: str
    accounts: dict[str, int]
    """By status, with every status present."""
    queued: int
    with_errors: int
    """Accounts whose last check failed, among them matched ones that keep their facts."""
    oldest_check: datetime | None
    celebrities: int
    articles_owed: int
    coverage: dict[str, Coverage]
    runs: list[Run]
    """The newest first."""


def store_status(store: Store, runs: int = 5) -> StoreStatus:
    with store.connect() as connection:
        groups = connection.execute(
            select(
                account.c.status,
                func.count().label("accounts"),
                func.count(account.c.priority).label("queued"),
                func.count(account.c.error).label("errors"),
                func.min(account.c.checked_at).label("oldest"),
            ).group_by(account.c.status)
        ).all()
        coverage = _coverage(connection)
    return StoreStatus(
        store=store.location,
        accounts={each.value: 0 for each in Status} | {row.status: row.accounts for row in groups},
        queued=sum(row.queued for row in groups),
        with_errors=sum(row.errors for row in groups),
        oldest_check=min((row.oldest for row in groups if row.oldest), default=None),
        celebrities=coverage["famous_for"].of,
        articles_owed=count_owed(store),
        coverage=coverage,
        runs=last_runs(store, runs),
    )


def _coverage(connection: Connection) -> dict[str, Coverage]:
    attributes = (*_OF_PERSONS, "famous_for", "followers")
    everyone, persons, *known = connection.execute(
        select(
            func.count(),
            func.count().filter(celebrity.c.kind == Kind.PERSON),
            *(func.count(celebrity.c[name]) for name in attributes),
        )
    ).one()
    return {
        name: Coverage(count, persons if name in _OF_PERSONS else everyone)
        for name, count in zip(attributes, known, strict=True)
    }
