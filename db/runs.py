"""The record of enrichment runs."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from .schema import run
from .store import Store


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
