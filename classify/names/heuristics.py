"""The four heuristics of "Gender Prediction in Social Media", as baselines for an ablation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from ..language.wordlists import read_sections
from .name_list import first_names

_TERMS = Path(__file__).with_name("data") / "heuristics.txt"
_NAMES_A_LIST = 2_000


@dataclass(frozen=True)
class Heuristic:
    """Looks for the words of some lists anywhere in a screen name, the female lists first."""

    female_lists: tuple[str, ...]
    male_lists: tuple[str, ...] = ()

    def __call__(self, screen_names: pl.Series, prior: float, seed: int) -> pl.Series:
        """Labels. Whoever matches nothing is drawn at random, female with probability ``prior``."""
        names = screen_names.fill_null("").str.to_lowercase()
        drawn = np.random.default_rng(seed).random(len(names)) < prior
        female = _holds(names, self.female_lists) | (drawn & ~_holds(names, self.male_lists))
        return pl.Series("gender", np.where(female, "female", "male"), dtype=pl.String)


HEURISTICS: Mapping[str, Callable[[pl.Series, float, int], pl.Series]] = {
    "Topic words": Heuristic(("topics",)),
    "Female and male names": Heuristic(("female_names",), ("male_names",)),
    "Female names": Heuristic(("female_names",)),
    "Female names and terms": Heuristic(("female_names", "terms")),
}
"""By the title of each one's row."""


def _holds(names: pl.Series, lists: tuple[str, ...]) -> np.ndarray:
    words = pl.Series([word for name in lists for word in _lists()[name]], dtype=pl.String)
    return pl.select(pl.lit(names).str.contains_any(pl.lit(words).implode())).to_series().to_numpy()


@cache
def _lists() -> dict[str, list[str]]:
    """The paper does not print its lists, so the commonest names of each gender stand in."""
    names = first_names().filter(pl.col("name").str.len_bytes() > 3).sort("people", "name")

    def commonest(chosen: pl.Expr) -> list[str]:
        return names.filter(chosen)["name"].tail(_NAMES_A_LIST).to_list()

    return read_sections(_TERMS) | {
        "female_names": commonest(pl.col("p_female") > 0.5),
        "male_names": commonest(pl.col("p_female") < 0.5),
    }
