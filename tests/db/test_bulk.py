"""Writing many rows at once, on both databases."""

from datetime import UTC, datetime, timedelta, timezone

import pytest
from sqlalchemy import select

from entourage.core.errors import StoreError
from entourage.core.records import ArticleState
from entourage.db.schema import article, concept
from entourage.db.store import Store
from entourage.db.write.bulk import insert_columns, update_columns, upsert_columns

IDS = [f"Q{number}" for number in range(1000, 1601)]
NOON = datetime(2020, 1, 1, 12, tzinfo=timezone(timedelta(hours=2)))


@pytest.fixture
def store(db):
    with Store(db, create=True) as store:
        yield store


def stored(store, table):
    with store.connect() as connection:
        return connection.execute(select(table).order_by(*table.primary_key)).all()


def test_every_value_comes_back_as_it_was_given(store):
    odd = [None, "", "NULL", "nan", "007", "?'); --", '{a,"b"}\\', "%s :name", "Ünï 😀"]
    labels = [odd[place % len(odd)] for place in range(len(IDS))]
    parents = [tuple(IDS[: place % 3]) for place in range(len(IDS))]
    with store.write() as connection:
        columns = {"id": IDS, "label": labels, "parents": parents}
        upsert_columns(connection, concept, columns, source="it's ?", fetched_at=NOON)
    assert stored(store, concept) == [
        (id_, label, list(own), "it's ?", NOON.astimezone(UTC))
        for id_, label, own in zip(IDS, labels, parents, strict=True)
    ]


def test_an_update_reaches_only_the_rows_that_agree(store):
    by = {"item": IDS[:3], "revision": [None, 2**40, 7]}
    with store.write() as connection:
        insert_columns(connection, article, by, title="A", state=ArticleState.UNREAD, owed=True)
        changes = by | {"revision": [None, 2**40, None], "he_count": [1, 2, 3]}
        update_columns(connection, article, list(by), changes, owed=False)
    found = [(row.he_count, row.owed) for row in stored(store, article)]
    assert found == [(1, False), (2, False), (None, True)]


def test_a_failure_leaves_none_of_the_rows(store):
    columns = {"item": IDS, "title": [*IDS[1:], None]}
    with pytest.raises(StoreError), store.connect() as connection:
        insert_columns(connection, article, columns, state=ArticleState.UNREAD, owed=True)
    assert not stored(store, article)
