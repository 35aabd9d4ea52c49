"""The pronouns that people declare in their profiles."""

import polars as pl

_FORMS = {
    "female": "she|hers?|ella|ela|dela|elle|sie|ihr",
    "male": "he|him|his|él|el|ele|dele|il|lui|er|ihm|ihn",
    "non-binary": "they|them|theirs?|x[ey]|xem|xyr|z[ei]|zie|zir|hir|fae|faer|iel|elu|delu",
}
_ANY_FORM = f"(?:{'|'.join(_FORMS.values())})"
_SET = rf"\b{_ANY_FORM}(?:\s*[/|\\⁄／]\s*{_ANY_FORM}\b)+"
_ANY_PRONOUNS = r"\b(?:any|all) (?:pronouns|prns)\b"
_DECLARATION = f"(?i){_SET}|{_ANY_PRONOUNS}"


def declared_gender(users: pl.DataFrame) -> pl.Series:
    """``female`` for she/her, ``male`` for he/him, ``non-binary`` for they/them or a mix."""
    in_text = [pl.col(c).str.extract(f"({_DECLARATION})") for c in ("name", "bio")]
    declared = pl.coalesce(pl.col("pronouns"), *in_text)
    female, male, other = (declared.str.contains(rf"(?i)\b(?:{f})\b") for f in _FORMS.values())
    return users.select(
        gender=pl.when(other | (female & male))
        .then(pl.lit("non-binary"))
        .when(female)
        .then(pl.lit("female"))
        .when(male)
        .then(pl.lit("male"))
    ).to_series()


def without_pronouns(texts: pl.Series) -> pl.Series:
    """The texts with every declaration taken out, so that a model cannot learn from it."""
    return texts.str.replace_all(_DECLARATION, " ")
