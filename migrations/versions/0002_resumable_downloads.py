"""Downloads that outlast a run, and a recheck of the rows that 0.1.0 could get wrong."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "download",
        sa.Column("source", sa.Text(), primary_key=True),
        sa.Column("topic", sa.Text(), primary_key=True),
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.Column("fetched_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.add_column("handle_index", sa.Column("lacks_ids_since", sa.DateTime(timezone=True)))

    # An index may have been cut short by a row cap, and YouTube's had no channel ids.
    op.execute("UPDATE handle_index SET loaded_at = '1970-01-01 00:00:00'")
    # Counts that decide or dispute a gender may be a disambiguation page's, so are read again.
    op.execute(
        "UPDATE article SET revision = NULL WHERE item IN (SELECT item FROM celebrity WHERE "
        "kind = 'person' AND stated_gender IS NULL OR stated_gender <> pronoun_gender)"
    )
    # A miss may be a capped index's, a channel id, or an id given as a handle. The next revision
    # queues the matches, whose facts did not tell an unmapped or ended gender from none.
    op.execute(
        "UPDATE account SET priority = 1 "
        "WHERE priority IS NULL AND status = 'not_found' AND NOT pin_is_correction"
    )
