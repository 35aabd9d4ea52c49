"""What runs leave for later ones: their record, settings, request budget and downloads."""

import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

import msgspec
import orjson
from sqlalchemy import ColumnElement, select

from ..schema import download, request_budget, run, setting
from ..store import Store
from .bulk import upsert


class RunOutcome(StrEnum):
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
    outcome: RunOutcome
    error: str | None
    counts: dict[str, int]


def start_run(store: Store, source: str, now: datetime) -> int:
    insert = run.insert().values(started_at=now, source=source).returning(run.c.id)
    with store.connect() as connection:
        run_id = connection.execute(insert).scalar_one()
        connection.commit()
    return run_id


def finish_run(
    store: Store, run_id: int, outcome: RunOutcome, counts: Mapping[str, int], error: str | None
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
                RunOutcome(row.outcome or RunOutcome.UNFINISHED),
                row.error,
                row.counts or {},
            )
            for row in connection.execute(run.select().order_by(run.c.id.desc()).limit(count))
        ]


class StoreSetting(StrEnum):
    CATEGORIES = "categories"
    """The text of the user's own category mapping; empty for the shipped one."""
    PROPERTIES = "properties"
    """The user's own properties, between spaces."""
    RULES = "rules"
    """A digest of the rules and mapping by which every celebrity was derived."""


def read_setting(store: Store, name: StoreSetting) -> str:
    with store.connect() as connection:
        return connection.scalar(select(setting.c.value).where(setting.c.name == name)) or ""


def write_setting(store: Store, name: StoreSetting, value: str) -> None:
    with store.write() as connection:
        upsert(connection, setting, [{"name": name, "value": value}])


def load_budget(store: Store) -> tuple[list[float], dict[str, float]]:
    """The times of the latest requests to any service, and until when each is to be left alone."""
    with store.connect() as connection:
        rows = connection.execute(select(request_budget)).all()
    recent = max((row.recent for row in rows), key=lambda recent: recent[-1:], default=[])
    return recent, {row.service: row.not_before for row in rows}


def save_budget(store: Store, service: str, recent: list[float], not_before: float) -> None:
    row = {"service": service, "recent": tuple(recent), "not_before": not_before}
    with store.connect() as connection:
        upsert(connection, request_budget, [row])
        connection.commit()


FACTS_TOPIC = "facts"
"""Of the downloads that hold items. Those of a handle index have its platform's name."""
SIZES_TOPIC = "sizes"
"""Of how many items have fitted in a query, which is kept until the queue is empty."""


@dataclass(frozen=True)
class Downloads:
    """A source's replies, as packed JSON, from their arrival until they have been used."""

    store: Store
    source: str
    fresh_since: datetime

    def save(self, topic: str, name: str, content: object) -> None:
        packed = zlib.compress(orjson.dumps(content, default=msgspec.to_builtins), 1)
        row = {"source": self.source, "topic": topic, "name": name, "content": packed}
        with self.store.connect() as connection:
            upsert(connection, download, [row | {"fetched_at": datetime.now(UTC)}])
            connection.commit()

    def load(self, topic: str, prefix: str = "") -> dict[str, Any]:
        """Those that are fresh and whose names have the prefix, in the order of their names."""
        query = select(download.c.name, download.c.content).where(
            self._about(topic),
            download.c.name.startswith(prefix),
            download.c.fetched_at >= self.fresh_since,
        )
        with self.store.connect() as connection:
            rows = sorted(map(tuple, connection.execute(query)))
        return {name: orjson.loads(zlib.decompress(content)) for name, content in rows}

    def discard(self, topic: str, names: Collection[str] | None = None) -> None:
        named = () if names is None else (download.c.name.in_(names),)
        _delete_downloads(self.store, self._about(topic), *named)

    def _about(self, topic: str) -> ColumnElement[bool]:
        return (download.c.source == self.source) & (download.c.topic == topic)


def expire_downloads(store: Store, before: datetime) -> None:
    _delete_downloads(store, download.c.fetched_at < before)


def _delete_downloads(store: Store, *conditions: ColumnElement[bool]) -> None:
    with store.connect() as connection:
        connection.execute(download.delete().where(*conditions))
        connection.commit()
