"""The first store."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "account",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("handle", sa.Text()),
        sa.Column("handle_key", sa.Text()),
        sa.Column("platform_id", sa.Text()),
        sa.Column("handle_is_given", sa.Boolean(), nullable=False),
        sa.Column("id_is_given", sa.Boolean(), nullable=False),
        sa.Column("provisional", sa.Boolean(), nullable=False),
        sa.Column("followers", sa.BigInteger()),
        sa.Column("verified", sa.Boolean()),
        sa.Column("pinned_item", sa.Text()),
        sa.Column("pin_is_correction", sa.Boolean(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("item", sa.Text()),
        sa.Column("matched_by", sa.Text()),
        sa.Column("candidates", sa.JSON(none_as_null=True)),
        sa.Column("error", sa.Text()),
        sa.Column("source", sa.Text()),
        sa.Column("checked_at", sa.DateTime(timezone=True)),
        sa.Column("priority", sa.Integer()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("account_by_handle", "account", ["handle_key", "platform"])
    op.create_index("account_by_id", "account", ["platform_id", "platform"])
    op.create_index("account_by_item", "account", ["item", "platform"])
    op.create_index(
        "account_by_pin",
        "account",
        ["pinned_item"],
        sqlite_where=sa.text("pinned_item IS NOT NULL"),
        postgresql_where=sa.text("pinned_item IS NOT NULL"),
    )
    op.create_index(
        "account_queue",
        "account",
        ["priority", "id"],
        sqlite_where=sa.text("priority IS NOT NULL"),
        postgresql_where=sa.text("priority IS NOT NULL"),
    )
    op.create_table(
        "article",
        sa.Column("item", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("revision", sa.BigInteger()),
        sa.Column("he_count", sa.Integer()),
        sa.Column("she_count", sa.Integer()),
        sa.Column("source", sa.Text()),
        sa.Column("owed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("item"),
    )
    op.create_index("article_queue", "article", ["owed", "item"])
    op.create_table(
        "celebrity",
        sa.Column("item", sa.Text(), nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("name_key", sa.Text()),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("followers", sa.BigInteger()),
        sa.Column("birth_year", sa.Integer()),
        sa.Column("death_year", sa.Integer()),
        sa.Column("gender", sa.Text()),
        sa.Column("stated_gender", sa.Text()),
        sa.Column("pronoun_gender", sa.Text()),
        sa.Column("famous_for", sa.Text()),
        sa.Column("famous_for_reason", sa.Text()),
        sa.PrimaryKeyConstraint("item"),
    )
    op.create_index(
        "celebrity_by_facets",
        "celebrity",
        ["kind", "gender", "famous_for", "birth_year", "followers", "name_key", "item"],
    )
    op.create_table(
        "concept",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("label", sa.Text()),
        sa.Column("parents", sa.JSON(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("fetched_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "correction",
        sa.Column("item", sa.Text(), nullable=False),
        sa.Column("attribute", sa.Text(), nullable=False),
        sa.Column("value", sa.Text()),
        sa.Column("note", sa.Text()),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("item", "attribute"),
    )
    op.create_table(
        "forgotten",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "handle_index",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("loaded_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("handle_index_by_source", "handle_index", ["platform", "source"], unique=True)
    op.create_table(
        "item",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("label", sa.Text()),
        sa.Column("description", sa.Text()),
        sa.Column("classes", sa.JSON(), nullable=False),
        sa.Column("occupations", sa.JSON(), nullable=False),
        sa.Column("genres", sa.JSON(), nullable=False),
        sa.Column("sports", sa.JSON(), nullable=False),
        sa.Column("genders", sa.JSON(), nullable=False),
        sa.Column("births", sa.JSON(), nullable=False),
        sa.Column("deaths", sa.JSON(), nullable=False),
        sa.Column("wikipedia_title", sa.Text()),
        sa.Column("revision", sa.BigInteger()),
        sa.Column("fetched_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "listing",
        sa.Column("index_id", sa.Integer(), nullable=False),
        sa.Column("item", sa.Text(), nullable=False),
        sa.Column("handle", sa.Text()),
        sa.Column("handle_key", sa.Text()),
        sa.Column("platform_id", sa.Text()),
        sa.Column("ended", sa.Boolean(), nullable=False),
        sa.Column("contested", sa.Boolean(), nullable=False),
    )
    op.create_index("listing_by_handle", "listing", ["handle_key", "index_id"])
    op.create_index("listing_by_id", "listing", ["platform_id", "index_id"])
    op.create_table(
        "occupation",
        sa.Column("item", sa.Text(), nullable=False),
        sa.Column("concept", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("item", "concept"),
        sqlite_with_rowid=False,
    )
    op.create_index("occupation_by_concept", "occupation", ["concept", "item"])
    op.create_table(
        "request_budget",
        sa.Column("service", sa.Text(), nullable=False),
        sa.Column("recent", sa.JSON(), nullable=False),
        sa.Column("not_before", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("service"),
    )
    op.create_table(
        "run",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True)),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text()),
        sa.Column("error", sa.Text()),
        sa.Column("counts", sa.JSON(none_as_null=True)),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "setting",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
