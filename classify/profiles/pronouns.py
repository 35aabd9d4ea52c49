"""The pronouns that people declare in their profiles.

A declaration gets a probability of 1, so one that may be somebody else's is passed over.
"""

import polars as pl

from .text import END, HANDLE, LETTERS, LINK, START, any_of, unstyled, word_lists

_PLACES = ("pronouns", "name", "bio", "location")
_LISTS = word_lists("pronouns")
_ANY = {heading: any_of(entries) for heading, entries in _LISTS.items()}
_SETS = {
    heading: [entry.split("/") for entry in _LISTS[heading]]
    for heading in ("female", "male", "neither")
}
_EVERY_SET = [forms for sets in _SETS.values() for forms in sets]
_OBJECTS = {"female": ["her", "hers"], "male": ["him", "his"], "neither": ["them", "theirs", "all"]}
"""English forms that are also declared without their subject, as in "she/them"."""

# What a declaration looks like.

_SUBJECTS = {forms[0] for forms in _EVERY_SET}
_SUBJECT = any_of(_SUBJECTS)
_CLEAR_SUBJECT = any_of(_SUBJECTS - {*_LISTS["also_words"]})
_FORMS = {form for forms in _EVERY_SET for form in forms} | {*_LISTS["genderless"]}
_CLEAR_FORM = any_of(_FORMS - {*_LISTS["also_words"]})
_ENGLISH = "(?:she|he|they)"
_NEUTRAL = any_of({forms[0] for forms in _SETS["neither"]} - {*_LISTS["also_words"]})
_SLASH = r" ?[/\\⁄∕]{1,2} ?"
_MARK = rf"(?: ?[^{LETTERS}0-9 \n()]{{1,3}} ?| )"
_SLASHED = "|".join(
    (
        rf"{_ENGLISH}{_SLASH}(?:{_CLEAR_FORM}|it|any|il|el|er|han|hun)",
        rf"{_CLEAR_SUBJECT}{_SLASH}(?:{_CLEAR_SUBJECT}|her|him|them|hen)",
        # These may end the phrase before, as in "Chicago, IL / she/her", so they take no space.
        rf"(?:il|er|han|on|el)/(?:{_NEUTRAL}|hen|he|him|them)|hun/(?:she|her|they|hen)",
        rf"(?:it|hen|die)/{_ENGLISH}|her/(?:she|hers|they|them)|him/(?:he|his|they|them)",
        *(rf"{subject}{_SLASH}{any_of(forms)}" for subject, *forms in _EVERY_SET),
    )
)
# Other marks also part a bio's phrases, so with them only the usual sets count.
_MARKED = (
    rf"(?:she{_MARK}her|he{_MARK}him|they{_MARK}them)(?:{_MARK}(?:hers|his|theirs))?"
    r"|she ?[|•·-] ?hers|he[|•·-]his|sie ?[|•·-] ?ihr|er ?[|•·-] ?ih[mn]|el[ae] ?[|•·-] ?del[ae]"
    r"|s?he(?: ?[|•·&+-] ?| or )they|they(?: ?[|•·&+-] ?| or )s?he"
)
_LABELLED = (
    rf"{_ANY['label']}(?: ?[:=-] ?| are | is | ){_SUBJECT}|{_ANY['site']}{_SUBJECT}"
    rf"|{_ENGLISH} pronouns"
)
_SET = (
    rf"(?:(?:{_ANY['label']}(?: ?[:=-] ?| are | is | )|{_ANY['site']})?(?:{_SLASHED}|{_MARKED})"
    rf"|{_ANY['any']}|{_LABELLED})(?:(?:{_SLASH}|&|\?or=){_CLEAR_FORM}| or {_ENGLISH})*"
)
_DECLARATION = rf"{_SET}(?:(?: ?[,&+/|] ?| {_ANY['or']} | ){_SET})*"

# What shows that it is not the user's own. These are matched against the text before or after it.

_WORD = rf"[{LETTERS}0-9@'-]+"
_NEXT_WORD = rf"^(?:[ -]?[{LETTERS}]|'s)"
_UP_TO_IT = rf"(?: {_WORD}){{0,4}}:? ?(?:[(\[](?:{_WORD}, )?)?$"
_RELATION = "|".join(_ANY[f"relation.{gender}"] for gender in ("female", "male", "either"))
_SOMEBODY_ELSE = "|".join(
    (
        rf"{START}(?:{_ANY['introduction']}|(?:{_RELATION}) {_ANY['of']}) {_WORD}{_UP_TO_IT}",
        rf"{START}(?:{_ANY['of']}|{_ANY['with']}) {_ANY['title']}\.?(?: {_WORD}){{1,3}} ?[(\[]$",
        rf"{START}{_ANY['other']}: ?[{LETTERS}]+, $",
        rf"{START}{_ANY['possessive']}(?: {_WORD}){{0,2}} {_ANY['other']}(?:'s)?"
        rf"(?:, {_WORD})?{_UP_TO_IT}",
        rf"{START}{_ANY['other']}(?:: ?{_WORD}| @|'s| is| uses) ?[(\[]?$",
        rf"{START}(?:his|her|their|whose|your) $",
        r"[💍💑💏❤💕💖💘💞♥♡]\x{FE0F}?:? ?@ ?[(\[]$",
    )
)
_ONLY_A_COUNT = (
    rf"{START}{_ANY['of']} (?:[0-9]+|two|three|four|five|many|twins)(?: [a-z]+s)? ?[(\[]?$"
)
"""In "mum of 3 (she/her)" there is nobody else whom the pronouns could belong to."""
_AND_ANOTHER = rf",? (?:{_ANY['or']}|[&+])(?: {_WORD}){{1,2}} ?[(\[]"
_DENIED = (
    rf"{START}(?:{_ANY['denial']}(?: {_ANY['filler']})*|{_ANY['addressing']}(?: {_WORD})*)"
    r" [\"“']?$"
)
_ATTACHED = rf"[{LETTERS}@] ?[(\[]$"
_GENERIC = rf"^(?:{_ANY['generic']}(?:/it|/they)?|{_ANY['any']}|{_ENGLISH} pronouns)$"
_UNMISTAKABLE = r"[/\\⁄∕|]|she.her|he.him|they.them"
_SPANISH_ELLE = r"^(?:pronombres?\W+)?(?:ella\W+elle|elle\W+(?:ella|le))$|^pronombres?\W+elle$"
"""French for "she" is Spanish for "they"."""

_NON_BINARY = _ANY["non_binary"]
_PHRASE_MARK = rf"[^{LETTERS}0-9 '\"“”@-]| - "
_CALLS_SELF_NON_BINARY = (
    rf"(?:^|{_PHRASE_MARK}) *(?:(?:{_ANY['self']}|[0-9]+|{_NON_BINARY}) )*{_NON_BINARY}"
    rf"(?: *(?:$|{_PHRASE_MARK}|[0-9])|(?: {_WORD})? (?:{_ANY['person']}|{_ENGLISH}){END})"
)

_GLUE = r"[/_.-]"
_HINT = (
    rf"(?:she{_GLUE}?(?:hers?|they)|he{_GLUE}?(?:him|they)|they{_GLUE}?them)"
    rf"(?:{_GLUE}(?:hers|his|theirs))?|\({_CLEAR_SUBJECT}\)|el[ae]{_GLUE}?del[ae]|sie{_GLUE}?ihr"
    rf"|er{_GLUE}ih[mn]|il{_GLUE}lui|zij{_GLUE}?haar|hij{_GLUE}?hem|hon{_GLUE}henne"
    rf"|han{_GLUE}honom|non{_GLUE}?binary"
)
"""Too loose to label anyone by, yet enough to give the answer away: "AdaSheHer", "Ada (she)"."""
MAY_DECLARE = (
    r"(?i-u:he|hey|lla|lle) ?[/|]|(?i-u:pronoun|she her|he him|they them|non[ -]?binary)"
    r"|(?i-u:(?:he|hey)[_\\-](?:her|him|the[ym])|(?:sheher|hehim|theythem|her, hers|him, his)\b)"
    r"|(?i-u:[/_\\-] ?(?:del[aeu]|ih[rmn]|lui|haar|hem|henne|honom|its|[xz][ei][mr]|hir|faer|he)\b)"
    r"|(?i-u:/(?:jej|jego|ham|hende|deren|lei|iel)\b)|/(?:е[её]|его|их)"
    r"|[⁄∕]|(?:he|hey) ?[•·]|[ʜ\x{1D400}-\x{1D7FF}\x{FF21}-\x{FF5A}\x{24B6}-\x{24E9}]"
)
"""A far quicker search for posts. It passes over "he, him" and "they. Them", which are prose."""


def declared_gender(users: pl.DataFrame) -> pl.Series:
    """``female`` for she/her, ``male`` for he/him, ``non-binary`` for they/them or a mix; or null.

    The ``pronouns`` column decides, else the display name, the bio or the location, in that order.
    People who call themselves non-binary are so, whatever their pronouns.
    """
    places = [place for place in _PLACES if place in users.columns and users[place].count()]
    texts = {place: unstyled(users[place].cast(pl.String)).str.to_lowercase() for place in places}
    described = [_self_described(texts[place]) for place in places if place != "location"]
    listed = [_listed(texts["pronouns"])] if "pronouns" in texts else []
    in_prose = [_in_prose(text) for text in texts.values()]
    return pl.select(
        gender=pl.coalesce(_nothing(len(users)), *described, *listed, *in_prose)
    ).to_series()


def without_pronouns(texts: pl.Series) -> pl.Series:
    """The texts with every declaration taken out, so that a model cannot learn from it."""
    if not texts.count():
        return texts  # Compiling the patterns would cost more than most small jobs.
    plain = unstyled(texts)
    whole = rf"(?i)(^|[^{LETTERS}(\[]|[(\[])(?:{_DECLARATION}|{_NON_BINARY})({END})"
    hint = rf"(?i){_HINT}"
    declaring = plain.str.contains(f"{whole}|{hint}").arg_true()
    if declaring.is_empty():
        return texts
    # Twice, because two declarations cannot share the one character that parts them.
    struck = plain.gather(declaring).str.replace_all(whole, "$1\0$2")
    struck = struck.str.replace_all(whole, "$1\0$2").str.replace_all(hint, "\0")
    return texts.clone().scatter(declaring, struck.str.replace_all(r"[(\[]?\x00[)\]]?", " "))


def _listed(fields: pl.Series) -> pl.Series:
    """In the field meant for them a lone "she" is enough, but "ask me about it" is not."""
    form = any_of(_FORMS)
    gap = rf"[^{LETTERS}]+(?:{_ANY['or']} )?"
    only_forms = fields.str.contains(rf"^[^{LETTERS}]*{form}(?:{gap}{form})*[^{LETTERS}]*$")
    rows = only_forms.arg_true()
    found = pl.DataFrame({"row": rows, "declared": fields.gather(rows)})
    return _spread(found.select("row", gender=_gender(pl.col("declared"))), len(fields))


def _in_prose(texts: pl.Series) -> pl.Series:
    """The gender of each text's own declarations, unless they are of several people."""
    if (found := _declarations(texts)) is None:
        return _nothing(len(texts))
    attached, gender = pl.col("before").str.contains(_ATTACHED), pl.col("gender")
    own = (
        found.with_columns(gender=_gender(pl.col("declared")))
        .filter(_is_declaration() & ~_is_somebody_elses())
        .select("row", "gender", attached=attached)
        # Brackets after a name may be that person's, so a declaration that stands free wins.
        .filter(~pl.col("attached") | pl.col("attached").all().over("row"))
        .group_by("row")
        .agg(
            several=(pl.col("attached").sum() > 1)
            | ((gender == "female").any() & (gender == "male").any()),
            mixed=gender.n_unique() > 1,
            gender=gender.first(),
        )
        .filter(~pl.col("several"))
        .select("row", gender=pl.when("mixed").then(pl.lit("non-binary")).otherwise(gender))
    )
    return _spread(own, len(texts))


def _declarations(texts: pl.Series) -> pl.DataFrame | None:
    """A row for each: the text's `row`, what is `declared`, and what is `before` and `after` it."""
    whole = rf"({START})({_DECLARATION})({END})"
    if (rows := texts.str.contains(whole).arg_true()).is_empty():
        return None
    parts = (
        _tidied(texts.gather(rows))
        .str.replace_all(whole, "$1\0$2\0$3")
        .str.split("\0")
        .to_frame("part")
        .with_columns(row=rows)
        .explode("part")
    )
    part = pl.col("part")
    return parts.select("row", before=part.shift(1), declared=part, after=part.shift(-1)).filter(
        pl.int_range(pl.len()).over("row") % 2 == 1
    )


def _tidied(texts: pl.Series) -> pl.Series:
    """With each handle as "@", and with no links but those to a page of pronouns."""
    return (
        texts.str.replace_all(rf"(?:https?://)?(?:[a-z]+\.)?({_ANY['site']})", "$1")
        .str.replace_all(rf"{LINK}|\.(?:com|org|net)/\S+", "|")
        .str.replace_all(HANDLE, "@")
        .str.replace_all(r"[ \t\x00]{2,}|[\t\x00]", " ")
        .str.replace_all("’", "'", literal=True)
        .str.replace_all(r"([,|]) ?it/its [a-z]+", "$1")  # A job, beside the real pronouns.
    )


def _is_declaration() -> pl.Expr:
    """As against prose, a denial or a mere mention."""
    before, declared, after = (pl.col(name).str for name in ("before", "declared", "after"))
    assented = after.contains(rf"^ {_ANY['assent']}{END}") & ~after.contains(
        rf"^ {_ANY['label']} {_ANY['mention']}{END}"
    ) | after.contains(rf"^ {_ANY['label']} {_ANY['assent']}{END}")
    runs_on = after.contains(_NEXT_WORD) & ~assented
    led_up_to = before.contains(rf"[{LETTERS}] $") & ~before.contains(r"(?:uses?|using|by|my) $")
    generic = declared.replace_all(_SLASH, "/").str.contains(_GENERIC)
    mentioned = after.contains(
        rf"^[\"”']?(?: {_ANY['label']})? {_ANY['mention']}{END}|^ ?= |^ [a-z]+s are "
    )
    quoted = before.contains(rf"[{LETTERS}] [\"“']$") & after.contains(r"^[\"”']")
    return ~pl.any_horizontal(
        before.contains(_DENIED),
        mentioned & ~assented,
        quoted,
        generic & (runs_on | led_up_to),
        # The tail of some other list, as in "him/her/them".
        before.contains(rf"[{LETTERS}]/$") & (generic | declared.contains("^(?:her|him)/")),
        runs_on & (~declared.contains(_UNMISTAKABLE) | declared.contains("^s?he, |^they, ")),
    )


def _is_somebody_elses() -> pl.Expr:
    before = pl.col("before").str
    says_mine = before.contains(rf"{START}(?:my|i'm|im|i am|i use|i go by) $")
    one_of_two = before.contains(rf"^[)\]]{_AND_ANOTHER}$") | pl.col("after").str.contains(
        rf"^[)\]](?:{_AND_ANOTHER}$| and i )"
    )
    introduced = before.contains(_SOMEBODY_ELSE) & ~before.contains(_ONLY_A_COUNT) & ~says_mine
    companion = before.contains(rf"{START}{_ANY['with']}(?: {_WORD}){{1,2}} ?[(\[]$")
    in_passing = companion & pl.col("after").str.contains(rf"^[)\]] [{LETTERS}]")
    # After a comma they are the writer's, unless the writer's role denies it: "mum of Al, he/him".
    against_role = (
        before.contains(rf"{START}{_ANY[f'relation.{role}']} {_ANY['of']}(?: {_WORD}){{1,4}}, $")
        & pl.col("gender").eq_missing(opposite)
        for role, opposite in (("female", "male"), ("male", "female"))
    )
    return pl.any_horizontal(introduced, one_of_two, in_passing, *against_role)


def _gender(declared: pl.Expr) -> pl.Expr:
    forms = declared.str.replace_all(_ANY["site"], " ").str.replace_all(_ANY["any"], "any")
    female, male, neither = (
        forms.str.contains(f"{START}{any_of([*(s[0] for s in sets), *_OBJECTS[heading]])}{END}")
        for heading, sets in _SETS.items()
    )
    return (
        pl.when(neither | (female & male) | declared.str.contains(_SPANISH_ELLE))
        .then(pl.lit("non-binary"))
        .when(female)
        .then(pl.lit("female"))
        .when(male)
        .then(pl.lit("male"))
    )


def _self_described(texts: pl.Series) -> pl.Series:
    """``non-binary`` where a sentence says so of its writer, and names no cause or other people."""
    if (rows := texts.str.contains(_NON_BINARY).arg_true()).is_empty():
        return _nothing(len(texts))
    sentence = pl.col("sentence").str
    found = (
        pl.DataFrame({"row": rows, "sentence": _tidied(texts.gather(rows))})
        .with_columns(sentence.extract_all(r"[^.!|•·\n]+"))
        .explode("sentence")
        .filter(
            sentence.contains(_CALLS_SELF_NON_BINARY),
            ~sentence.contains(f"{START}{_ANY['cause']}{END}"),
            ~sentence.contains(rf"{START}{_ANY['other']}(?: {_WORD})? ?[(:] ?{_NON_BINARY}"),
            ~sentence.contains(rf"{_NON_BINARY}(?:\?| {_ANY['other']}{END})"),
        )
    )
    return _spread(found.select("row", gender=pl.lit("non-binary")).unique(), len(texts))


def _spread(found: pl.DataFrame, height: int) -> pl.Series:
    """Each `gender` at its `row`, and null elsewhere."""
    return _nothing(height).scatter(found["row"], found["gender"])


def _nothing(height: int) -> pl.Series:
    return pl.repeat(None, height, dtype=pl.String, eager=True)
