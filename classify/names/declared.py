"""The pronouns that people declare in their profiles."""

import polars as pl

_FEMALE = "she|hers?|ella|ela|dela|elle|sie|ihr|zij|haar|hon|henne"
_MALE = "he|him|his|[eé]l|ele|dele|il|lui|er|ihm|ihn|hij|hem|han|honom"
_NEW_SUBJECTS = "x[ey]|z[ei]|zie|fae|ey|iel|elu"
_NEITHER = f"they|them|theirs?|its?|xem|xyrs?|zirs?|hirs?|faer|em|delu|any|all|{_NEW_SUBJECTS}"

_SUBJECT = f"(?:she|he|they|{_NEW_SUBJECTS})"
_FORM = rf"(?:{_FEMALE}|{_MALE}|{_NEITHER})\b"
_SLASH = r" ?[/\\⁄∕] ?"
_OTHER_MARK = r"(?: ?[|,.•·_-] ?)"
_SET = "|".join(
    (
        rf"(?:{_SUBJECT}|ella|él|elle|ela|ele)(?:{_SLASH}{_FORM})+",
        rf"(?:it{_SLASH}its|el{_SLASH}(?:he|él)|il{_SLASH}lui|sie{_SLASH}ihr|er{_SLASH}ih[mn]"
        rf"|zij{_SLASH}haar|hij{_SLASH}hem|hon{_SLASH}henne|han{_SLASH}honom)\b"
        rf"(?:{_SLASH}{_FORM})*",
        # Other marks also part a bio's phrases, so with them only the usual sets count.
        rf"(?:she(?:{_OTHER_MARK}| )her|he(?:{_OTHER_MARK}| )him|they(?:{_OTHER_MARK}| )them)\b"
        rf"(?:(?:{_OTHER_MARK}| )(?:hers|his|theirs)\b)?",
        r"(?:s?he ?\| ?they|they ?\| ?s?he)\b",
        r"(?:any|all) (?:pronouns|prns)\b",
        rf"pronouns?(?: ?[:=] ?| are )(?:{_SUBJECT}|any)\b(?:{_SLASH}{_FORM})*",
    )
)
_DECLARATION = rf"(?i)\b(?:{_SET})(?:(?: ?[,&+/|] ?| or | and | )(?:{_SET}))*"
_GLUE = r"[/_.-]"
_OTHER_PAIRS = (
    f"el[ae]{_GLUE}?del[ae]|sie{_GLUE}?ihr|er{_GLUE}ih[mn]|il{_GLUE}lui|zij{_GLUE}?haar"
    f"|hij{_GLUE}?hem|hon{_GLUE}henne|han{_GLUE}honom"
)
_HINT = (
    rf"(?i)(?:she{_GLUE}?(?:hers?|they)|he{_GLUE}?(?:him|they)|they{_GLUE}?them)"
    rf"(?:{_GLUE}(?:hers|his|theirs))?|\({_SUBJECT}\)|{_OTHER_PAIRS}"
)
"""Too loose to label anyone by, yet enough to give the answer away: "AdaSheHer", "Ada (she)"."""
_STYLED = r"[\x{1D400}-\x{1D7FF}\x{FF21}-\x{FF5A}\x{24B6}-\x{24E9}]"
MAY_DECLARE = (
    r"(?i-u:he|hey|lla|lle) ?[/|]|(?i-u:pronoun|she her|he him|they them)"
    r"|(?i-u:(?:he|hey)[_\\-](?:her|him|the[ym])|(?:sheher|hehim|theythem|her, hers|him, his)\b)"
    r"|(?i-u:[/_\\-] ?(?:del[aeu]|ih[rmn]|lui|haar|hem|henne|honom|its|[xz][ei][mr]|hir|faer|he)\b)"
    rf"|[⁄∕]|(?:he|hey) ?[•·]|{_STYLED}"
)
"""A far quicker search for posts. It passes over "he, him" and "they. Them", which are prose."""
_ANYBODY = r"(?i)\b(?:he/she|she/he|él/ella|ele/ela)(?:/it|/they)? [a-z]"
"""Prose about no one in particular, as in "if he/she follows me"."""


def declared_gender(users: pl.DataFrame) -> pl.Series:
    """``female`` for she/her, ``male`` for he/him, ``non-binary`` for they/them or a mix; or null.

    The ``pronouns`` column decides, else the display name, else the bio's first declaration.
    """
    field = pl.col("pronouns").str.normalize("NFKC")
    # In the field meant for them a lone "she" is enough, but "ask me about it" is not.
    listed = field.str.extract(rf"(?i)^\W*((?:{_FORM}(?:\W+(?:or |and )?|$))+)$")
    in_prose = (
        pl.col(column)
        .str.normalize("NFKC")
        .str.replace_all(_ANYBODY, "")
        .str.extract(_DECLARATION, 0)
        for column in ("pronouns", "name", "bio")
    )
    declared = users.select(declared=pl.coalesce(listed, *in_prose))
    female, male, neither = (
        pl.col("declared").str.contains(rf"(?i)(?:\b|_)(?:{forms})(?:\b|_)")
        for forms in (_FEMALE, _MALE, _NEITHER)
    )
    gender = (
        pl.when(neither | (female & male))
        .then(pl.lit("non-binary"))
        .when(female)
        .then(pl.lit("female"))
        .when(male)
        .then(pl.lit("male"))
    )
    return declared.select(gender=gender).to_series()


def without_pronouns(texts: pl.Series) -> pl.Series:
    """The texts with every declaration taken out, so that a model cannot learn from it."""
    plain = texts.str.normalize("NFKC")
    bracketed = rf"[(\[]?(?:{_DECLARATION}|{_HINT})[)\]]?"
    declaring = plain.str.contains(bracketed).arg_true()
    return texts.clone().scatter(declaring, plain.gather(declaring).str.replace_all(bracketed, " "))
