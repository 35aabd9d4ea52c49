"""Users who have a profile and nothing else."""

import polars as pl

from entourage.corpus.tables import USERS


def profiles(**columns):
    """A users table with these columns, each a list, and the others null."""
    return pl.concat([USERS.to_frame(), pl.DataFrame(columns)], how="diagonal_relaxed")


def profile(**values):
    return profiles(**{column: [value] for column, value in values.items()})
