"""The named feature table, for analysts' own models."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from .evidence import Evidence
from .features.base import FeatureGroup
from .matrices import width_of
from .options import MOST_COLUMNS

_ROWS = 2_000


def feature_tables(
    X: Evidence, groups: Sequence[FeatureGroup], most_columns: int = MOST_COLUMNS
) -> Iterator[pl.DataFrame]:
    """A row a user, in pieces. Null means missing.

    A group with a vocabulary gives only its commonest terms, without regard to any label.
    """
    sample = X[np.unique(np.linspace(0, len(X) - 1, 5 * _ROWS, dtype=int))]
    chosen = []
    for group in groups:
        features = group.fit_transform(sample)
        columns = np.arange(width_of(features))
        if isinstance(features, csr_array):
            users = np.bincount(features.indices, minlength=len(columns))
            columns = np.sort(np.argsort(-users, kind="stable")[:most_columns])
        chosen.append((group, columns, group.get_feature_names_out()[columns].tolist()))

    for start in range(0, len(X), _ROWS):
        part = X[start : start + _ROWS]
        table = part.users.select("user")
        for group, columns, names in chosen:
            values = group.transform(part)[:, columns]
            if isinstance(values, csr_array):
                values = np.where(group.amount(part)[:, None] > 0, values.toarray(), np.nan)
            table = table.with_columns(
                pl.Series(name, column, pl.Float64, nan_to_null=True)
                for name, column in zip(names, values.T, strict=True)
            )
        yield table
