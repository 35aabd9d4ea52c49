"""Counts, flags, ids and labels, as people and spreadsheets write them.

A reader of a kind of value gives null for a text that is not one.
"""

from collections.abc import Mapping
from contextlib import suppress

import polars as pl

from ...core.errors import InputError
from ...core.identity import ITEM_ID
from ...core.platforms import platform_named
from ..data import WORDS

_FLAGS = dict.fromkeys(WORDS["true"], True) | dict.fromkeys(WORDS["false"], False)
_SCALES = {"": 1.0, "k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "b": 1e9, "billion": 1e9}
_R_ESCAPE = r"<U\+(?:000[1-9A-F][0-9A-F]{4}|(?:[0-9A-CEF][0-9A-F]|D[0-7])[0-9A-F]{2})>"
_GENDER_WORDS = {**WORDS["genders"], None: WORDS["no_gender"]}
_GENDERS = {word: gender for gender, words in _GENDER_WORDS.items() for word in words}


def stripped(cells: pl.Series) -> pl.Series:
    """Without surrounding space, and null where empty."""
    texts = cells.cast(pl.String).str.strip_chars()
    return without(texts, texts == "")


def without(values: pl.Series, where: pl.Series) -> pl.Series:
    return values.set(where.fill_null(False), None) if where.any() else values


def given(cells: pl.Series) -> pl.Series:
    """Null for every way of writing "no value". Not for names: "null" can be a handle."""
    if not cells.count():
        return cells.cast(pl.String)
    texts = stripped(cells)
    short = texts.filter(texts.str.len_bytes() <= 4).unique()
    missing = short.filter(short.str.to_lowercase().is_in(WORDS["missing"]))
    return without(texts, texts.is_in(missing.implode())) if len(missing) else texts


def written(cells: pl.Series) -> pl.Series:
    """A name or a bio. R and pandas write NA and NaN for none, but Na and Nan are names."""
    if (texts := given(cells)).count() < cells.count():
        texts = texts.fill_null(stripped(cells).str.extract("^(Na[nt]?)$"))
    return without_r_escapes(texts)


def without_r_escapes(texts: pl.Series) -> pl.Series:
    """R on Windows writes <U+00EB> for each character that its code page lacks."""
    if not texts.str.contains("<U+", literal=True).any():
        return texts
    codes = texts.str.extract_all(_R_ESCAPE).explode().drop_nulls().unique()
    return texts.str.replace_many({code: chr(int(code[3:-1], 16)) for code in codes})


def counts(texts: pl.Series) -> pl.Series:
    """12345, 12,345, 12.345, 12 345, 12345.0 or 12.3K. A count has no fraction to mistake."""
    numbers = texts.cast(pl.Int64, strict=False)
    if numbers.null_count() > texts.null_count():
        numbers = texts.to_frame("text").select(_spelt_count(pl.col("text"))).to_series()
    return without(numbers, numbers < 0)


def _spelt_count(text: pl.Expr) -> pl.Expr:
    text = text.str.normalize("NFKC").str.to_lowercase()
    text = text.str.replace_all(r"^[~']|\+$|\s|followers?$|subscribers?$", "")
    grouped = text.str.contains(r"^[1-9]\d{0,2}((,\d{2,3})*,\d{3}(\.0+)?|([.'’]\d{3})+(,0+)?)$")
    # A column with 12398.000 in it was written with three decimals, so its 12.000 is twelve.
    grouped &= ~text.str.contains(r"^\d{4,}[.,]000$").any()
    whole = text.str.replace(r"[.,]0{1,2}$", "").str.replace_all(r"\D", "")
    parts = text.str.extract_groups(r"^(\d+(?:[.,]\d+)?(?:e\+?\d+)?)([a-z]*)$").struct
    scale = parts[1].replace_strict(_SCALES, default=None)
    number = parts[0].str.replace(",", ".").cast(pl.Float64, strict=False) * scale
    exact = pl.when((scale > 1) | (number == number.round())).then(number.round())
    return (
        pl.when(grouped)
        .then(whole.cast(pl.Int64, strict=False))
        .otherwise(exact.cast(pl.Int64, strict=False))
    )


def flags(texts: pl.Series) -> pl.Series:
    name = texts.name.strip().lower().removeprefix("is_")
    words = _FLAGS | {name: True, f"not {name}": False}
    return texts.str.to_lowercase().replace_strict(words, default=None, return_dtype=pl.Boolean)


def earned_badges(verified: pl.Series, badge_types: pl.Series) -> pl.Series:
    """X sells its blue badge, and leaves `verified` false for the others."""
    badge = given(badge_types).str.to_lowercase()
    known = {"blue": False, "business": True, "government": True}
    return badge.replace_strict(known, default=None, return_dtype=pl.Boolean).fill_null(verified)


def unguarded(texts: pl.Series) -> pl.Series:
    """Without the apostrophe or ="…" that keeps a spreadsheet from changing a value."""
    if not (texts.str.starts_with("'").any() or texts.str.starts_with("=").any()):
        return texts
    return texts.str.replace(r'^="(.*)"$', "$1").str.replace(r"^'([-+=@\d])", "$1")


def exact_ids(texts: pl.Series, least: int | None) -> tuple[pl.Series, pl.Series]:
    """The ids, and whether each has lost digits by being stored as a floating-point number.

    Excel keeps 15 digits and writes zeros for the rest, but a real id can end in zeros too. So
    zeros count as damage only if all long ids have them, and there are at least ``least``.
    """
    texts = unguarded(texts)
    # rtweet puts an x before each id, so that no spreadsheet rounds it.
    if texts.name.lower().endswith("id") and texts.str.starts_with("x").any():
        texts = texts.str.replace(r"^x(\d+)$", "$1")
    damaged = pl.repeat(False, len(texts), eager=True)
    if texts.str.contains_any([".", ",", "+"]).any():
        grouped = texts.str.extract(r"^[1-9]\d{0,2}(?:,\d{3})+$", 0).str.replace_all(",", "")
        texts = grouped.fill_null(texts).str.replace(r"^(\d{1,15})[.,]0+$", "$1")
        damaged = texts.str.contains(r"(?i)^(\d[.,]\d+e\+?\d+|\de\+\d+|\d{16,}[.,]0+)$")
    is_long = (texts.str.len_bytes() >= 18) & texts.str.ends_with("000")
    if least and is_long.any():
        long = texts.filter(texts.str.contains(r"^\d{18,20}$"))
        if long.str.contains(r"^\d{15}0+$").all() and long.n_unique() >= least:
            damaged |= texts.is_in(long.implode())
    return without(texts, damaged), damaged.fill_null(False)


def items(texts: pl.Series) -> pl.Series:
    return texts.str.extract(f"^{ITEM_ID}$").str.to_uppercase()


def platforms(texts: pl.Series) -> pl.Series:
    names = {}
    for text in texts.drop_nulls().unique():
        with suppress(InputError):
            names[text] = platform_named(text).name
    return texts.replace_strict(names, default=None, return_dtype=pl.String)


def genders(cells: pl.Series, codes: Mapping[str, str]) -> pl.Series:
    """female, male, non-binary or null. Other words, such as "brand", and codes are kept."""
    texts = stripped(cells).str.normalize("NFKC").str.to_lowercase().str.replace(r"\.0*$", "")
    texts = given(texts.replace({code.lower(): word.lower() for code, word in codes.items()}))
    return texts.replace(_GENDERS)
