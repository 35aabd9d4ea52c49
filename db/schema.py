"""The private tables. Analysts read the views; a change here needs a revision in migrations/."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    text,
)


class UtcTime(TypeDecorator[datetime]):
    """SQLite keeps no time zone, so times go in as UTC and come back marked as UTC."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC)


metadata = MetaData()

account = Table(
    "account",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("platform", Text, nullable=False),
    Column("handle", Text),
    Column("handle_key", Text),
    Column("platform_id", Text),
    # Wikidata fills in a handle or id that the user's files lack, but only a given one can match.
    Column("handle_is_given", Boolean, nullable=False),
    Column("id_is_given", Boolean, nullable=False),
    # Seen only among users' follows or mentions, so perhaps private: kept only while it matches.
    Column("provisional", Boolean, nullable=False),
    Column("followers", BigInteger),
    Column("verified", Boolean),
    Column("pinned_item", Text),
    # A pin set by `correct` outlasts the user's files; with no item it means "nobody".
    Column("pin_is_correction", Boolean, nullable=False),
    Column("status", Text, nullable=False),
    Column("item", Text),
    Column("matched_by", Text),
    Column("candidates", JSON(none_as_null=True)),
    Column("error", Text),
    Column("source", Text),
    Column("checked_at", UtcTime),
    # The place in the queue, lowest first; null when there is nothing to do.
    Column("priority", Integer),
    Index("account_by_handle", "handle_key", "platform"),
    Index("account_by_id", "platform_id", "platform"),
    Index("account_by_item", "item", "platform"),
    Index(
        "account_by_pin",
        "pinned_item",
        sqlite_where=text("pinned_item IS NOT NULL"),
        postgresql_where=text("pinned_item IS NOT NULL"),
    ),
    Index(
        "account_queue",
        "priority",
        "id",
        sqlite_where=text("priority IS NOT NULL"),
        postgresql_where=text("priority IS NOT NULL"),
    ),
)

# Raw facts, kept so that a changed rule or mapping needs no new download.
item = Table(
    "item",
    metadata,
    Column("id", Text, primary_key=True),
    Column("label", Text),
    Column("description", Text),
    Column("classes", JSON, nullable=False),
    Column("occupations", JSON, nullable=False),
    Column("genres", JSON, nullable=False),
    Column("sports", JSON, nullable=False),
    Column("genders", JSON, nullable=False),
    Column("births", JSON, nullable=False),
    Column("deaths", JSON, nullable=False),
    Column("wikipedia_title", Text),
    Column("revision", BigInteger),
    Column("fetched_at", UtcTime, nullable=False),
)

concept = Table(
    "concept",
    metadata,
    Column("id", Text, primary_key=True),
    Column("label", Text),
    Column("parents", JSON, nullable=False),
    Column("source", Text, nullable=False),
    Column("fetched_at", UtcTime, nullable=False),
)

article = Table(
    "article",
    metadata,
    Column("item", Text, primary_key=True),
    Column("title", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("revision", BigInteger),
    Column("he_count", Integer),
    Column("she_count", Integer),
    Column("source", Text),
    Column("owed", Boolean, nullable=False),
    Index("article_queue", "owed", "item"),
)

# Derived from item and article, with corrections applied. One row for each matched item.
celebrity = Table(
    "celebrity",
    metadata,
    Column("item", Text, primary_key=True),
    Column("name", Text),
    # The name without case or accents, which SQLite cannot fold itself.
    Column("name_key", Text),
    Column("kind", Text, nullable=False),
    Column("followers", BigInteger),
    Column("birth_year", Integer),
    Column("death_year", Integer),
    Column("gender", Text),
    Column("stated_gender", Text),
    Column("pronoun_gender", Text),
    Column("famous_for", Text),
    Column("famous_for_reason", Text),
    Column("country", Text),
    Column("party", Text),
    Column("office", Text),
    # Holds all that a search reads, in the order of its facets, so that counting needs no sort.
    Index(
        "celebrity_by_facets",
        *("kind", "gender", "famous_for", "birth_year", "followers", "name_key", "item"),
    ),
)

# item.occupations again, in the shape that a filter can use.
occupation = Table(
    "occupation",
    metadata,
    Column("item", Text, primary_key=True),
    Column("concept", Text, primary_key=True),
    Index("occupation_by_concept", "concept", "item"),
    sqlite_with_rowid=False,
)

# The values of the properties that are kept. Their labels are in `concept`.
fact = Table(
    "fact",
    metadata,
    Column("item", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("property", Text, nullable=False),
    Column("value", Text, nullable=False),
    Column("ended", Boolean, nullable=False),
    # The column of `celebrity` that shows it, if any.
    Column("attribute", Text),
    # Were `attribute` first, SQLite would expect ten rows for each, and join them by scanning.
    Index("fact_by_value", "value", "attribute", "item"),
    sqlite_with_rowid=False,
)

correction = Table(
    "correction",
    metadata,
    Column("item", Text, primary_key=True),
    Column("attribute", Text, primary_key=True),
    Column("value", Text),
    Column("note", Text),
    Column("made_at", UtcTime, nullable=False),
)

# Digests, so that the list of the erased does not itself name them.
forgotten = Table(
    "forgotten",
    metadata,
    Column("digest", Text, primary_key=True),
    # The digest of the item or account whose erasure took this one with it.
    Column("subject", Text, nullable=False),
)

handle_index = Table(
    "handle_index",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("platform", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("loaded_at", UtcTime, nullable=False),
    # Set while the index has every handle but not yet every id.
    Column("lacks_ids_since", UtcTime),
    Index("handle_index_by_source", "platform", "source", unique=True),
)

listing = Table(
    "listing",
    metadata,
    Column("index_id", Integer, nullable=False),
    Column("item", Text, nullable=False),
    Column("handle", Text),
    Column("handle_key", Text),
    Column("platform_id", Text),
    Column("ended", Boolean, nullable=False),
    # Found to be ambiguous, so that a provisional account is not asked about on every run.
    Column("contested", Boolean, nullable=False),
    Index("listing_by_handle", "handle_key", "index_id"),
    Index("listing_by_id", "platform_id", "index_id"),
)

# Replies that are not yet part of the index or the facts, kept for the run after a kill.
download = Table(
    "download",
    metadata,
    Column("source", Text, primary_key=True),
    Column("topic", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
    Column("fetched_at", UtcTime, nullable=False),
)

# What all workers have asked of a service lately, in seconds since 1970.
request_budget = Table(
    "request_budget",
    metadata,
    Column("service", Text, primary_key=True),
    Column("recent", JSON, nullable=False),
    Column("not_before", Double, nullable=False),
)

run = Table(
    "run",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("started_at", UtcTime, nullable=False),
    Column("finished_at", UtcTime),
    Column("source", Text, nullable=False),
    Column("outcome", Text),
    Column("error", Text),
    Column("counts", JSON(none_as_null=True)),
)

setting = Table(
    "setting",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)
