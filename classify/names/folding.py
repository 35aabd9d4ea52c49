"""Names as people decorate them, reduced to the plain lower-case letters of the name list."""

import polars as pl

_LATIN = dict(zip("ßæøœłđðþı", "ss ae o oe l d d th i".split(), strict=True))  # noqa: SIM905
_CYRILLIC = dict(
    zip(
        "абвгдежзиклмнопрстуфхцчшщыэюяієјьъ",
        [*"abvgde", "zh", *"ziklmnoprstuf", "kh", "ts", "ch", "sh", "shch", *"ye", "yu", "ya"]
        + [*"iej", "", ""],
        strict=True,
    )
)


def folded(names: pl.Expr) -> pl.Expr:
    """Lower case, without accents or fancy fonts, and Cyrillic in Latin letters."""
    return _bare(names).str.to_lowercase().str.replace_many(_LATIN | _CYRILLIC)


def pieces(names: pl.Expr) -> pl.Expr:
    """The folded runs of letters, also cut where a capital starts a word: "JSmith_x" has three."""
    spaced = (
        _bare(names)
        .str.replace_all(r"(\p{Lu}\p{Ll})", " $1")
        .str.replace_all(r"(\p{Ll})(\p{Lu})", "$1 $2")
        .str.replace_all(r"\b(Ma?c) +", "$1")
    )
    return folded(spaced).str.extract_all(r"\p{L}+")


def _bare(names: pl.Expr) -> pl.Expr:
    return names.str.normalize("NFKD").str.replace_all(r"\p{Mn}", "")
