"""Names as people decorate them, reduced to the plain lower-case letters."""

import polars as pl
from anyascii import anyascii

from ...core.folding import PLAIN_LETTERS


def folded(names: pl.Expr) -> pl.Expr:
    """Lower case, without accents or fancy fonts, and Cyrillic in Latin letters."""
    return _bare(names).str.to_lowercase().str.replace_many(PLAIN_LETTERS)


def pieces(names: pl.Expr) -> pl.Expr:
    """The folded runs of letters, also cut at capitals: "JSmith_x" has three."""
    return folded(spaced_at_capitals(_bare(names))).str.extract_all(r"\p{L}+")


def spaced_at_capitals(names: pl.Expr) -> pl.Expr:
    """With a space wherever a capital starts a word, except after Mc and Mac."""
    return (
        names.str.replace_all(r"(\p{Lu}\p{Ll})", " $1")
        .str.replace_all(r"(\p{Ll})(\p{Lu})", "$1 $2")
        .str.replace_all(r"(?-u:\b)(Ma?c) +", "$1")
    )


def romanised(words: pl.Series) -> pl.Series:
    """Lower-case words of any script in the letters a to z. One with no such form is "x"."""
    foreign = (words.str.len_bytes() > words.str.len_chars()).arg_true()
    latin = pl.Series(map(anyascii, words.gather(foreign)), dtype=pl.String).str.to_lowercase()
    return words.clone().scatter(foreign, latin.str.replace_all("[^a-z]", "").replace("", "x"))


def spelt(words: pl.Series) -> pl.Series:
    """As the name model knows them: other scripts as they are, and Latin in the letters a to z."""
    lower = words.str.to_lowercase()
    latin = lower.str.contains(r"\p{Latin}").arg_true()
    return lower.scatter(latin, romanised(lower.gather(latin)))


def _bare(names: pl.Expr) -> pl.Expr:
    return names.str.normalize("NFKD").str.replace_all(r"\p{Mn}", "")
