"""The accounts that get no gender."""

from collections.abc import Collection

import numpy as np
import polars as pl

from ..core.attributes import Kind
from .options import Basis
from .profiles.persons import is_not_a_person

_CLASS_NAMES = {
    Basis.BOT: r"(?i)^bots?$",
    Basis.NOT_A_PERSON: r"(?i)^(?:bots?$|orgs?$|brand|organi[sz]|compan|business|institution)",
}


def reason_left_out(users: pl.DataFrame, waived: Collection[str] = ()) -> pl.Series:
    """Null for a person. `stored_kind` is the store's word, and wins over a profile's look."""
    kind = pl.col("stored_kind")
    not_a_person = (kind != Kind.PERSON.value).fill_null(pl.Series(is_not_a_person(users)))
    reason = (
        pl.when("is_bot")
        .then(pl.lit(Basis.BOT.value))
        .when(not_a_person)
        .then(pl.lit(Basis.NOT_A_PERSON.value))
    )
    return users.select(pl.when(~reason.is_in(list(waived))).then(reason)).to_series()


def learned_exclusions(users: pl.DataFrame, labels: np.ndarray) -> list[str]:
    """The reasons that a class such as `brand` stands for, by its name or most of its members."""
    members = pl.DataFrame({"label": labels.tolist(), "reason": reason_left_out(users)})
    label, learned = pl.col("label"), []
    for basis, names in _CLASS_NAMES.items():
        mostly = pl.col("reason").eq_missing(basis.value).mean().over(label) > 0.5
        stands_for = label.str.contains(names) | (mostly & ~label.is_in(["female", "male"]))
        if members.select(stands_for.any()).item():
            learned.append(basis.value)
    return learned
