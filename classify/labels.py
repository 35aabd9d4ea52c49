"""Where training labels come from: a column, or the users' own names and pronouns."""

from __future__ import annotations

from collections.abc import Collection

import polars as pl

from ..core.errors import InputError
from .exclusions import reason_left_out
from .names.declared import declared_gender
from .names.first_names import p_female_from_names
from .options import GENDER, LabelSource
from .provenance import Notices

FEWEST_OF_A_CLASS = 5
MOST_CLASSES = 50
_CONFIDENT_NAME = 0.8


def column_named(users: pl.DataFrame, name: str, option: str) -> pl.Series:
    """A column of the users table as text, whatever the letter case of its name."""
    for column in sorted(users.columns, key=lambda column: column != name):
        if column.casefold() == name.strip().casefold():
            return users[column].cast(pl.String).str.strip_chars().replace("", None)
    filled = [each.name for each in users if each.count() and each.name != "stored_kind"]
    raise InputError(f"{option}: the users have no column {name!r}. They have {', '.join(filled)}.")


def read_labels(
    users: pl.DataFrame, target: str, sources: Collection[LabelSource]
) -> tuple[pl.Series, str]:
    """Each user's label or null, and a phrase that says where the labels came from."""
    if not sources:
        labels = column_named(users, target, "--target")
        return labels, f"the corpus's {labels.name} column"
    if target != GENDER:
        raise InputError("--labels-from gives only genders, so it cannot go with --target.")
    found = {}
    if LabelSource.PRONOUNS in sources:
        found["declared pronouns"] = pl.lit(declared_gender(users))
    if LabelSource.NAMES in sources:
        p_female = pl.lit(p_female_from_names(users))
        found["first names"] = (
            pl.when(p_female >= _CONFIDENT_NAME)
            .then(pl.lit("female"))
            .when(p_female <= 1 - _CONFIDENT_NAME)
            .then(pl.lit("male"))
        )
    label = pl.when(reason_left_out(users).is_null()).then(pl.coalesce(*found.values()))
    return users.select(label.alias(GENDER)).to_series(), " and ".join(found)


def learnable(labels: pl.Series, origin: str, notices: Notices) -> pl.Series:
    """The labels, with null for any class too small to learn."""
    counts = dict(sorted(labels.drop_nulls().rename("label").value_counts().iter_rows()))
    if len(counts) > MOST_CLASSES:
        raise InputError(
            f"There are {len(counts):,} different labels in {origin}, and the limit is "
            f"{MOST_CLASSES}. Put them in bands, or name another column with --target."
        )
    rare = {label: count for label, count in counts.items() if count < FEWEST_OF_A_CLASS}
    if len(counts) - len(rare) < 2:
        raise InputError(
            f"Training needs two classes of at least {FEWEST_OF_A_CLASS} users each, but "
            f"{origin} gave {_tally(counts) or 'no labels'}. Name a column of labels with "
            "--target, or label users by their own profiles with --labels-from names,pronouns."
        )
    if rare:
        notices.warn(f"Left out, as too few to learn from: {_tally(rare)}.")
    return labels.replace(list(rare), None) if rare else labels


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {label}" for label, count in counts.items())
