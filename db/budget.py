"""One request budget for all workers and all runs, since Wikimedia counts by operator."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import select

from .schema import request_budget
from .statements import upsert
from .store import Store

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
