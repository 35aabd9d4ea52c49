"""Where training labels come from: a column, or the users' own names and pronouns."""

from collections import Counter
from collections.abc import Collection

import numpy as np
import polars as pl

from ..core.errors import InputError, option
from .data.evidence import NAME_ODDS, column_named
from .names.gender import CLEAR_NAME
from .options import BINARY, GENDER, ClassifyOptions, LabelSource, Notices
from .persons.detection import reason_left_out
from .profiles.pronouns import declared_gender

FEWEST_OF_A_CLASS = 5
MOST_CLASSES = 50
_ORIGINS = {LabelSource.PRONOUNS: "declared pronouns", LabelSource.NAMES: "first names"}


def read_labels(users: pl.DataFrame, options: ClassifyOptions) -> tuple[pl.Series, str]:
    """Each user's label or null, and a phrase that says where the labels came from."""
    if not options.labels_from:
        labels = column_named(users, options.target, "target")
        return labels, f"the corpus's {labels.name} column"
    origin = " and ".join(_ORIGINS[each] for each in _ORIGINS if each in options.labels_from)
    return profile_labels(users, options.labels_from), origin


def profile_labels(users: pl.DataFrame, sources: Collection[LabelSource]) -> pl.Series:
    """Female, male or null. Non-binary is declared and never guessed, so it is not learned."""
    declared, odds = pl.lit(declared_gender(users)), pl.col(NAME_ODDS)
    named = pl.when(odds >= CLEAR_NAME).then(pl.lit("female"))
    named = named.when(odds <= -CLEAR_NAME).then(pl.lit("male"))
    if LabelSource.NAMES not in sources:
        label = declared
    elif LabelSource.PRONOUNS in sources:
        label = pl.coalesce(declared, named)
    else:
        label = pl.when((declared == named).fill_null(True)).then(named)
    labels = users.select(pl.when(label.is_in(BINARY)).then(label).alias(GENDER)).to_series()
    rows = labels.is_not_null().arg_true()
    return labels.scatter(rows.filter(reason_left_out(users[rows]).is_not_null()), None)


def label_certainty(users: pl.DataFrame) -> np.ndarray:
    """The probability that each of `profile_labels` is right."""
    by_name = 1 / (1 + np.exp(-np.abs(users[NAME_ODDS].to_numpy())))
    return np.where(declared_gender(users).is_null(), by_name, 1)


def learnable(labels: pl.Series, origin: str, notices: Notices) -> pl.Series:
    """The labels, with null for any class too small to learn."""
    counts = class_counts(labels.drop_nulls().to_numpy())
    if len(counts) > MOST_CLASSES:
        raise InputError(
            f"There are {len(counts):,} different labels in {origin}, and the limit is "
            f"{MOST_CLASSES}. Put them in bands, or name another column with {option('target')}."
        )
    rare = {label: count for label, count in counts.items() if count < FEWEST_OF_A_CLASS}
    if len(counts) - len(rare) < 2:
        raise InputError(
            f"Training needs two classes of at least {FEWEST_OF_A_CLASS} users each, but "
            f"{origin} gave {_spelt_out(counts) or 'no labels'}. Name a column of labels with "
            f"{option('target')}. If you have none, `predict` and `audience` need no training."
        )
    if rare:
        notices.warn(f"Left out, as too few to learn from: {', '.join(rare)}.")
    return labels.replace(list(rare), None) if rare else labels


def class_counts(labels: np.ndarray) -> dict[str, int]:
    return dict(sorted(Counter(labels.tolist()).items()))


def _spelt_out(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {label}" for label, count in counts.items())
