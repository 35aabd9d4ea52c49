"""The `X` of every estimator here: all that is known of some users, ready to be counted."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from ...core.errors import InputError, option
from ..names.gender import first_names_in
from .neighbourhood import Neighbourhood
from .text import Language, Text

NAME_ODDS, STORED_KIND = "_name_odds", "_stored_kind"
"""The columns that the builder adds to the corpus's users, under names unlike their own."""


@dataclass(frozen=True, repr=False, eq=False)
class Evidence:
    """Indexed by user like an array, so scikit-learn can split it into folds.

    Nothing in it is learned from labels or fitted to a sample.
    """

    users: pl.DataFrame
    text: Text
    neighbourhood: Neighbourhood
    language: Language
    _derived: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return self.users.height

    def __repr__(self) -> str:
        posts, follows = len(self.text.posts), self.neighbourhood.follows.nnz
        return f"Evidence({len(self):,} users, {posts:,} posts, {follows:,} follows)"

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    @property
    def name_odds(self) -> np.ndarray:
        return self.users[NAME_ODDS].to_numpy()

    def __getitem__(self, key: Any) -> Evidence:
        rows = np.atleast_1d(np.arange(len(self))[key])
        if np.array_equal(rows, np.arange(len(self))):
            return self
        return self._take(rows)

    def once[Value](self, compute: Callable[[Evidence], Value]) -> Value:
        """Kept, since fitting and scoring ask for the same users' features and amounts in turn."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return self._derived[compute]

    def with_last_posts(self, posts: np.ndarray | int) -> Evidence:
        return replace(self, text=self.text.take(np.arange(len(self)), posts))

    def without_own_names(self) -> Evidence:
        """With users' own names struck from their posts, where they sign or introduce them."""
        named = self.users["name"].count() or self.users["screen_name"].count()
        if not (named and len(self.text.tokens)):
            return self
        names = pl.concat_str("name", "screen_name", separator=" ", ignore_nulls=True)
        parts = names.str.extract_all(r"\p{Lu}?\p{Ll}{3,}|\p{Lu}\p{Ll}{2}|\p{Lu}{3,}")
        words = pl.col("name").str.extract_all(r"\p{L}{2,}(?:-\p{L}+)?").fill_null([])
        spelt = pl.concat_list(parts, words, words.list.join(""), "screen_name")
        given = self.users.select(term=spelt).with_row_index("row").explode("term")
        run_in = first_names_in(self.users["screen_name"])
        own = pl.concat([given, run_in]).filter(pl.col("term") != "")
        return replace(self, text=self.text.without(own["row"].to_numpy(), own["term"]))

    def thinned(self, rows: np.ndarray, random: np.random.Generator) -> Evidence:
        """These users as if less were known: from one post or follow up, evenly on a log scale."""
        posts = np.maximum(self.text.post_counts[rows], 1)
        kept = np.floor(posts ** random.random(len(rows))).astype(np.int64)
        fewer = self._take(rows, kept)
        follows = np.maximum(fewer.neighbourhood.sizes, 1)
        chances = np.where(
            fewer.neighbourhood.stand_in, kept / posts, follows ** -random.random(len(rows))
        )
        return replace(fewer, neighbourhood=fewer.neighbourhood.thinned(chances, random))

    def _take(self, rows: np.ndarray, last_posts: np.ndarray | None = None) -> Evidence:
        return replace(
            self,
            users=self.users[rows],
            text=self.text.take(rows, last_posts),
            neighbourhood=self.neighbourhood.take(rows),
        )


def column_named(users: pl.DataFrame, name: str, keyword: str) -> pl.Series:
    """The column that an option names, as text, whatever the letter case of its name."""
    for column in sorted(users.columns, key=lambda column: column != name):
        if column.casefold() == name.strip().casefold():
            return users[column].cast(pl.String).str.strip_chars().replace("", None)
    own = users.drop(NAME_ODDS, STORED_KIND, strict=False)
    filled = ", ".join(each.name for each in own if each.count())
    raise InputError(f"{option(keyword)}: the users have no column {name!r}. They have {filled}.")
