"""The accounts that get no gender."""

import polars as pl

from ..db.attributes import Kind
from .names.organisations import is_organisation_or_bot
from .options import Basis


def reason_left_out(users: pl.DataFrame) -> pl.Series:
    """Null for a person. `stored_kind` is the store's word, and wins over a name's look."""
    kind = pl.col("stored_kind")
    not_a_person = (kind != Kind.PERSON.value).fill_null(pl.lit(is_organisation_or_bot(users)))
    return users.select(
        pl.when("is_bot")
        .then(pl.lit(Basis.BOT.value))
        .when(not_a_person)
        .then(pl.lit(Basis.NOT_A_PERSON.value))
    ).to_series()
