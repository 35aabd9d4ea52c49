"""Country, party, office and the user's own properties, which the next run fetches."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "fact",
        sa.Column("item", sa.Text(), primary_key=True),
        sa.Column("position", sa.Integer(), primary_key=True),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("ended", sa.Boolean(), nullable=False),
        sa.Column("attribute", sa.Text()),
        sqlite_with_rowid=False,
    )
    op.create_index("fact_by_value", "fact", ["value", "attribute", "item"])
    for name in ("country", "party", "office"):
        op.add_column("celebrity", sa.Column(name, sa.Text()))

    op.execute("DELETE FROM download WHERE topic = 'facts'")
    op.execute("UPDATE account SET priority = 1 WHERE priority IS NULL AND item IS NOT NULL")
