"""First names from many countries, from the data of the nomquamgender package."""

from functools import cache
from pathlib import Path

import polars as pl

from ..language.wordlists import english_words, installed_file, read_sections

_FEWEST_PEOPLE = 10
_USES_A_PERSON = 1_000
"""With this many uses in English text for each bearer, a name is as often an ordinary word."""


@cache
def name_words() -> dict[str, list[str]]:
    """The project's own lists of the words that stand in and around names, by heading."""
    return read_sections(Path(__file__).with_name("data") / "words.txt")


@cache
def first_names() -> pl.DataFrame:
    """Each ``name`` in plain lower-case letters, the ``people`` counted, and its ``p_female``."""
    # The file is one JSON object of "name": [sources, people, p_female, …]. Cut at the brackets it
    # is a table, which polars reads several times faster than the package loads it.
    numbers = pl.col("numbers").str.splitn(", ", 4).struct
    return (
        pl.scan_csv(
            installed_file("nomquamgender", "name_data.json"),
            has_header=False,
            separator='"',
            eol_char="]",
            quote_char=None,
            schema=dict.fromkeys(["before", "name", "numbers"], pl.String),
            truncate_ragged_lines=True,
        )
        .select(
            "name",
            people=numbers[1].cast(pl.Int64, strict=False),
            p_female=numbers[2].cast(pl.Float64, strict=False),
        )
        .filter(pl.col("people") >= _FEWEST_PEOPLE)
        .filter(pl.col("name").str.contains("^[a-z]{2,}(?:-[a-z]+)?$"))
        .drop_nulls()
        .collect()
    )


@cache
def known_terms() -> pl.DataFrame:
    """First names, words for women and men, and the English words that names hide in.

    Each ``term`` has its ``people``, its ``share`` of all names or words, its ``p_female`` (null
    for a plain word), and ``as_name``: how likely it is meant as a name, which is low for "Love".
    """
    words = name_words()
    term, people, count = pl.col("term"), pl.col("people"), pl.col("count")
    gendered = {**dict.fromkeys(words["female"], 1.0), **dict.fromkeys(words["male"], 0.0)}
    return (
        first_names()
        .rename({"name": "term"})
        .join(english_words().rename({"word": "term"}), on="term", how="full", coalesce=True)
        .join(pl.DataFrame({"term": list(gendered)}), on="term", how="full", coalesce=True)
        .with_columns(people.fill_null(0), count.fill_null(0))
        .select(
            term,
            people,
            share=pl.max_horizontal(
                people / people.sum(), count / count.sum(), term.is_in(list(gendered)) * 1e-4
            ),
            p_female=term.replace_strict(gendered, default=pl.col("p_female")),
            as_name=pl.when(term.is_in([*gendered, *words["names"]]))
            .then(1.0)
            .when(term.is_in(words["not_names"]))
            .then(0.0)
            .otherwise(people / (people + count / _USES_A_PERSON)),
        )
    )
