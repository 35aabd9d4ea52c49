"""What runs leave for later ones: their record, their settings and their request budget."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from sqlalchemy import select

from ..schema import request_budget, run, setting
from ..statements import upsert
from ..store import Store


class Outcome(StrEnum):
    DONE = "done"
    STOPPED = "stopped"
    """At a bound that the user set."""
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    UNFINISHED = "unfinished"
    """Still running, or killed."""


@dataclass(frozen=True)
class Run:
    started_at: datetime
    finished_at: datetime | None
    source: str
    outcome: Outcome
    error: str | None
    counts: dict[str, int]


def start_run(store: Store, source: str, now: datetime) -> int:
    insert = run.insert().values(started_at=now, source=source).returning(run.c.id)
    with store.connect() as connection:
        run_id = connection.execute(insert).scalar_one()
        connection.commit()
    return run_id


def finish_run(
    store: Store, run_id: int, outcome: Outcome, counts: Mapping[str, int], error: str | None
) -> None:
    values = {"outcome": outcome, "counts": counts, "error": error}
    with store.connect() as connection:
        connection.execute(
            run.update().where(run.c.id == run_id).values(finished_at=datetime.now(UTC), **values)
        )
        connection.commit()


def last_runs(store: Store, count: int) -> list[Run]:
    with store.connect() as connection:
        return [
            Run(
                row.started_at,
                row.finished_at,
                row.source,
                Outcome(row.outcome or Outcome.UNFINISHED),
                row.error,
                row.counts or {},
            )
            for row in connection.execute(run.select().order_by(run.c.id.desc()).limit(count))
        ]


class Setting(StrEnum):
    CATEGORIES = "categories"
    """The text of the user's own category mapping; empty for the shipped one."""
    RULES = "rules"
    """A digest of the rules and mapping by which every celebrity was derived."""


def read_setting(store: Store, name: Setting) -> str:
    with store.connect() as connection:
        return connection.scalar(select(setting.c.value).where(setting.c.name == name)) or ""


def write_setting(store: Store, name: Setting, value: str) -> None:
    with store.write() as connection:
        upsert(connection, setting, [{"name": name, "value": value}])


_MINUTE = 60.0


@dataclass
class Budget:
    """Times are in seconds since 1970."""

    recent: list[float]
    """When the last minute's requests to any service ended, oldest first."""
    not_before: float
    """Until when this service has asked to be left alone."""

    def next_request(self, per_minute: int) -> float:
        spent = len(self.recent) >= per_minute
        return max(self.not_before, self.recent[-per_minute] + _MINUTE if spent else 0)

    def spend(self, now: float) -> None:
        self.recent = [*(moment for moment in self.recent if moment > now - _MINUTE), now]


@contextmanager
def budget_for(store: Store, service: str) -> Iterator[Budget]:
    """Load the budget, and save it however the block ends. Hold the workers' turn around it."""
    with store.connect() as connection:
        rows = connection.execute(select(request_budget)).all()
    budget = Budget(
        max((row.recent for row in rows), key=lambda recent: recent[-1:], default=[]),
        next((row.not_before for row in rows if row.service == service), 0.0),
    )
    try:
        yield budget
    finally:
        with store.connect() as connection:
            upsert(connection, request_budget, [{"service": service} | vars(budget)])
            connection.commit()
