"""Whom an audience follows, by the celebrities' field, age and gender."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from ...core.attributes import AGE_BUCKETS, FamousFor, Gender
from ..gathering import Batch

_FACETS = {
    "famous_for": [field.value for field in FamousFor],
    "age_bucket": [bucket.name for bucket in AGE_BUCKETS],
    "gender": [gender.value for gender in Gender],
}


class Interests:
    def __init__(self) -> None:
        self._follows = {facet: np.zeros(len(values), int) for facet, values in _FACETS.items()}

    def tallying(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """The same batches, counted on their way."""
        for batch in batches:
            for facet, values in _FACETS.items():
                self._follows[facet] += (
                    batch.neighbourhood.count_by(facet, values).astype(int).sum(0)
                )
            yield batch

    def table(self) -> pl.DataFrame:
        follows = pl.col("follows")
        tables = (
            pl.DataFrame({"facet": facet, "value": values, "follows": self._follows[facet]})
            .filter(follows > 0)
            .sort(pl.int_range(pl.len()) if facet == "age_bucket" else -follows, "value")
            .with_columns(share=follows / follows.sum())
            for facet, values in _FACETS.items()
        )
        return pl.concat(tables)
