"""Counts, flags, ids and labels, as people and spreadsheets write them."""

from collections.abc import Mapping

import polars as pl

from ...core.errors import InputError, option
from ...core.identity import ITEM_ID
from ...core.platforms import platform_named
from ..io.chunks import Chunk

_MISSING = ["na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n", "-", "–", "—", "?"]
_TRUE = "true|t|yes|y|1|1.0|x|✓|✔|wahr|vrai|verdadero|ja|oui|sí"
_FALSE = "false|f|no|n|0|0.0|falsch|faux|falso|nein|non"
_FLAGS = dict.fromkeys(_TRUE.split("|"), True) | dict.fromkeys(_FALSE.split("|"), False)
_SCALES = {"": 1.0, "k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "b": 1e9, "billion": 1e9}
_GENDER_WORDS = {
    "female": "f|w|female|females|woman|women|girl|fem|feminine|cis woman|cis female|trans woman"
    "|trans female|femme|mujer|femenino|feminino|weiblich|frau",
    "male": "m|male|males|man|men|boy|masc|masculine|cis man|cis male|trans man|trans male|homme"
    "|hombre|masculino|männlich|mann",
    "non-binary": "nb|non-binary|nonbinary|non binary|non_binary|enby|genderqueer|genderfluid"
    "|agender",
    None: "u|unk|unknown|unsure|unclear|unspecified|undisclosed|not given|not specified|missing"
    "|prefer not to say|prefer not to answer",
}
_GENDERS = {word: gender for gender, words in _GENDER_WORDS.items() for word in words.split("|")}


def stripped(cells: pl.Series) -> pl.Series:
    """Without surrounding space, and null where empty."""
    texts = cells.cast(pl.String).str.strip_chars()
    return without(texts, texts == "")


def without(values: pl.Series, where: pl.Series) -> pl.Series:
    return values.set(where.fill_null(False), None) if where.any() else values


def given(cells: pl.Series) -> pl.Series:
    """Null for every way of writing "no value". Not for names: "null" can be a handle."""
    texts = stripped(cells)
    short = texts.filter(texts.str.len_bytes() <= 4).unique()
    missing = short.filter(short.str.to_lowercase().is_in(_MISSING))
    return without(texts, texts.is_in(missing.implode())) if len(missing) else texts


def counts(cells: pl.Series, chunk: Chunk) -> pl.Series:
    """12345, 12,345, 12.345, 12 345, 12345.0 or 12.3K. A count has no fraction to mistake."""
    texts = given(cells)
    numbers = texts.cast(pl.Int64, strict=False)
    if numbers.null_count() > texts.null_count():
        numbers = texts.to_frame("text").select(_spelt_count(pl.col("text"))).to_series()
    wrong = texts.is_not_null() & (numbers < 0).fill_null(True)
    chunk.refuse(
        wrong, cells, "is not a count. Write it like 12345, 12,345 or 1.2M, or leave it blank."
    )
    return numbers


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


def flags(cells: pl.Series, chunk: Chunk) -> pl.Series:
    texts = given(cells).str.to_lowercase()
    words = _FLAGS | {cells.name.strip().lower(): True, f"not {cells.name.strip().lower()}": False}
    values = texts.replace_strict(words, default=None, return_dtype=pl.Boolean)
    chunk.refuse(texts.is_not_null() & values.is_null(), cells, "is neither true nor false.")
    return values


def earned_badges(verified: pl.Series, badge_types: pl.Series) -> pl.Series:
    """X sells its blue badge, and leaves `verified` false for the others."""
    badge = given(badge_types).str.to_lowercase()
    known = {"blue": False, "business": True, "government": True}
    return badge.replace_strict(known, default=None, return_dtype=pl.Boolean).fill_null(verified)


def unguarded(texts: pl.Series) -> pl.Series:
    """Without the apostrophe or ="…" that keeps a spreadsheet from changing a value."""
    if not (texts.str.starts_with("'").any() or texts.str.starts_with("=").any()):
        return texts
    return texts.str.replace(r'^="(.*)"$', "$1").str.replace(r"^'([@\d])", "$1")


def exact_ids(texts: pl.Series, least: int | None) -> tuple[pl.Series, pl.Series]:
    """The ids, and whether each has lost digits by being stored as a floating-point number.

    Excel keeps 15 digits and writes zeros for the rest, but a real id can end in zeros too. So
    zeros count as damage only if all long ids have them, and there are at least ``least``.
    """
    texts = unguarded(texts)
    damaged = pl.repeat(False, len(texts), eager=True)
    if texts.str.contains_any([".", ",", "+"]).any():
        texts = texts.str.replace(r"^(\d{1,15})[.,]0+$", "$1")
        damaged = texts.str.contains(r"(?i)^(\d[.,]\d+e\+?\d+|\de\+\d+|\d{16,}[.,]0+)$")
    is_long = (texts.str.len_bytes() >= 18) & texts.str.ends_with("000")
    if least and is_long.any():
        long = texts.filter(texts.str.contains(r"^\d{18,20}$"))
        if long.str.contains(r"^\d{15}0+$").all() and long.n_unique() >= least:
            damaged |= texts.is_in(long.implode())
    return without(texts, damaged), damaged.fill_null(False)


def items(cells: pl.Series, chunk: Chunk) -> pl.Series:
    texts = given(cells)
    ids = texts.str.extract(f"^{ITEM_ID}$").str.to_uppercase()
    chunk.refuse(texts.is_not_null() & ids.is_null(), cells, "is not a Wikidata item such as Q42.")
    return ids


def platforms(cells: pl.Series, chunk: Chunk) -> pl.Series:
    texts, names = given(cells), {}
    for text in texts.drop_nulls().unique(maintain_order=True):
        try:
            names[text] = platform_named(text).name
        except InputError as error:
            chunk.refuse(texts == text, cells, f"cannot be read. {error}")
    return texts.replace(names)


def genders(cells: pl.Series, chunk: Chunk, codes: Mapping[str, str]) -> pl.Series:
    """female, male, non-binary or null. Other words, such as "brand", are kept."""
    texts = stripped(cells).str.normalize("NFKC").str.to_lowercase().str.replace(r"\.0*$", "")
    texts = given(texts.replace({code.lower(): word.lower() for code, word in codes.items()}))
    # Beside H for hombre, M is mujer; beside F for femme, H is homme.
    coded = texts.str.contains(r"^(-?\d+|true|false|yes|no|h)$")
    if coded.any():
        example = "h=male,m=female" if (texts == "h").any() else "0=male,1=female"
        fix = f"Say which with {option('gender_codes')}, such as {example}."
        chunk.refuse(coded, cells, f"is a code that could mean either gender. {fix}")
    return texts.replace(_GENDERS)
