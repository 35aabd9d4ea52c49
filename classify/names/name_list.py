"""First names from many countries, from the data of the nomquamgender package."""

from functools import cache

import polars as pl

from ..language.wordlists import installed_file

_COMMON = 500
"""The people counted with a name, from which on it may be recognised inside other text."""


@cache
def first_names() -> pl.DataFrame:
    """Each ``name`` in plain lower-case letters, the ``people`` counted, and its ``p_female``."""
    # The file is one JSON object of "name": [sources, people, p_female, …]. Cut at the brackets it
    # is a table, which polars reads ten times faster than the package loads it.
    fields = ["before", "name", "numbers"]
    numbers = pl.col("numbers").str.split(", ")
    return (
        pl.scan_csv(
            installed_file("nomquamgender", "name_data.json"),
            has_header=False,
            separator='"',
            eol_char="]",
            quote_char=None,
            schema=dict.fromkeys(fields, pl.String),
            truncate_ragged_lines=True,
        )
        .filter(pl.col("name").str.contains("^[a-z]{2,}$"))
        .select(
            "name",
            people=numbers.list.get(1, null_on_oob=True).cast(pl.Int64, strict=False),
            p_female=numbers.list.get(2, null_on_oob=True).cast(pl.Float64, strict=False),
        )
        .drop_nulls()
        .collect()
    )


def common_names() -> pl.DataFrame:
    return first_names().filter(pl.col("people") >= _COMMON)
