"""The four heuristics of "Gender Prediction in Social Media", as baselines for an ablation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from ..wordlists import read_sections
from .gender import shipped_model
from .vocabulary import STEPS, hashes

_TERMS = Path(__file__).with_name("data") / "heuristics.txt"
_NAMES_A_LIST = 2_000
_NAME_SIZES = range(4, 13)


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
    listed = read_sections(_TERMS) | _common_names_in(names)
    words = pl.Series([word for name in lists for word in listed[name]], dtype=pl.String)
    return pl.select(pl.lit(names).str.contains_any(pl.lit(words).implode())).to_series().to_numpy()


def _common_names_in(texts: pl.Series) -> dict[str, list[str]]:
    """The paper does not print its lists, so the commonest names of each gender stand in."""
    vocabulary, text = shipped_model().vocabulary, pl.col("text")
    tails = (
        texts.to_frame("text").with_columns(at=pl.int_ranges(text.str.len_chars())).explode("at")
    )
    parts = pl.concat(tails.select(text.str.slice("at", size)) for size in _NAME_SIZES).unique()
    parts = parts.filter(text.str.len_chars() >= _NAME_SIZES[0])["text"]
    found, (lean, given, *_) = vocabulary.look_up(hashes(parts)), vocabulary.words / STEPS

    def commonest(sign: int) -> list[str]:
        least = np.sort(given[lean * sign > 0])[-_NAMES_A_LIST]
        return parts.filter((found["lean"] * sign > 0) & (found["given"] >= least)).to_list()

    return {"female_names": commonest(1), "male_names": commonest(-1)}
