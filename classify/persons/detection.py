"""Whether an account is one person's, and not an organisation's, a couple's, a fan club's or a bot.

An SVM finds organisations. Word lists find the other kinds, which no training data has.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from ...core.attributes import Kind
from ...core.numbering import encode_unordered
from ..data.evidence import NAME_ODDS, STORED_KIND
from ..features.terms import Terms
from ..names.gender import CLEAR_NAME
from ..names.parsing import without_host, without_placeholders
from ..options import BINARY, Basis
from ..profiles.pronouns import declared_gender
from ..profiles.text import END, LETTERS, START, any_of, folded, spelt, unstyled, word_lists
from .features import (
    ORGANISATION_WORDS,
    ProfileFields,
    cut_at_capitals,
    name_clarity,
    without_afterthought,
    word_frequencies,
)

WEIGHTS = Path(__file__).parents[1] / "bundled" / "data" / "persons.npz"
FIELDS = ("name", "screen_name", "bio")

_LISTS = word_lists("persons")
_ANY = {heading: any_of(entries) for heading, entries in _LISTS.items()}
_PLAIN_NAME = r"^\p{L}{2,}(?:[ -]\p{L}+\.?){0,2}$"
_ONE_WORD = f"(?i)^[{LETTERS}]+$"
_PLAIN_PERSON, _LISTED = 0.01, 0.99
"""The probabilities of the accounts that are settled without the SVM."""
_BATCH = 50_000
_COMMON_NAME = 4.0
"""The log of the number of people who must bear a word for it to count as a first name."""
_CLASS_NAMES = {
    Basis.BOT: r"(?i)^bots?$",
    Basis.NOT_A_PERSON: r"(?i)^(?:bots?$|orgs?$|brand|organi[sz]|compan|business|institution)",
}


@dataclass(frozen=True, eq=False)
class PersonModel:
    terms: dict[str, Terms]
    weights: np.ndarray
    """The features and then the intercept × views: a calibrated SVM for each set of fields."""

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as saved:
            parts = [key.removesuffix(".idf") for key in saved if key.endswith(".idf")]
            tables = {part: {"term": saved[part], "idf": saved[f"{part}.idf"]} for part in parts}
            return cls({p: Terms(pl.DataFrame(t)) for p, t in tables.items()}, saved["weights"])

    def save(self, path: Path) -> None:
        arrays = {"weights": self.weights}
        for part, known in self.terms.items():
            terms = known.terms.to_numpy()
            arrays[part] = terms.astype(str) if known.terms.dtype == pl.String else terms
            arrays[f"{part}.idf"] = known.table["idf"].to_numpy()
        np.savez_compressed(path, allow_pickle=False, **arrays)

    def p_organisation(self, users: pl.DataFrame) -> np.ndarray:
        profiles = ProfileFields.read(users)
        features = csr_array(hstack([block for _, block in profiles.features(self.terms)], "csr"))
        views, log_odds = profiles.views, np.empty(len(users))
        for view in np.unique(views):
            weights = self.weights[:, view]
            log_odds[views == view] = (features @ weights[:-1])[views == view] + weights[-1]
        return 1 / (1 + np.exp(-log_odds))


@cache
def shipped_model() -> PersonModel:
    return PersonModel.load(WEIGHTS)


def reason_left_out(users: pl.DataFrame, waived: Collection[str] = ()) -> pl.Series:
    """Null for a person. The kind that the store has wins over a profile's look."""
    kind = pl.col(STORED_KIND)
    not_a_person = (kind != Kind.PERSON.value).fill_null(pl.Series(is_not_a_person(users)))
    reason = (
        pl.when("is_bot")
        .then(pl.lit(Basis.BOT.value))
        .when(not_a_person)
        .then(pl.lit(Basis.NOT_A_PERSON.value))
    )
    return users.select(pl.when(~reason.is_in(list(waived))).then(reason)).to_series()


def learned_exclusions(users: pl.DataFrame, labels: np.ndarray) -> list[str]:
    """The reasons that a class such as `brand` stands for, by its name or most of its members."""
    if {*labels.tolist()} <= {*BINARY}:
        return []
    members = pl.DataFrame({"label": labels.tolist(), "reason": reason_left_out(users)})
    label, learned = pl.col("label"), []
    for basis, names in _CLASS_NAMES.items():
        mostly = pl.col("reason").eq_missing(basis.value).mean().over(label) > 0.5
        stands_for = label.str.contains(names) | (mostly & ~label.is_in(BINARY))
        if members.select(stands_for.any()).item():
            learned.append(basis.value)
    return learned


def p_not_a_person(users: pl.DataFrame, model: PersonModel | None = None) -> np.ndarray:
    """From whichever of `FIELDS` each user has. With no bio, it takes more to pass a half."""
    fields, p = _fields(users), np.full(len(users), _PLAIN_PERSON)
    if not any(fields[name].count() for name in FIELDS):
        return p
    doubtful = ~_is_plainly_a_person(fields)
    if doubtful.any():
        model, suspects = model or shipped_model(), fields.filter(doubtful)
        learned = np.concatenate([*map(model.p_organisation, suspects.iter_slices(_BATCH))])
        listed = _is_institution(suspects) | _is_official(suspects)
        p[doubtful] = np.maximum(learned, _LISTED * listed)
    names = _names(fields)
    return np.maximum(p, _LISTED * (_is_shared(names, fields["bio"]) | _is_listed(names, fields)))


def is_not_a_person(users: pl.DataFrame, model: PersonModel | None = None) -> np.ndarray:
    """Whoever declares pronouns of their own is a person, unless two people share the account."""
    found = p_not_a_person(users, model) > 0.5
    declaring = np.flatnonzero(found)[declared_gender(users.filter(found)).is_not_null().to_numpy()]
    if len(declaring):
        fields = _fields(users[declaring])
        found[declaring] = _is_shared(_names(fields), fields["bio"])
    return found


def _fields(users: pl.DataFrame) -> pl.DataFrame:
    given = (pl.col(field) if field in users.columns else pl.lit(None) for field in FIELDS)
    columns = {field: each.cast(pl.String) for field, each in zip(FIELDS, given, strict=True)}
    known_odds = [NAME_ODDS] if NAME_ODDS in users else []
    fields = users.with_columns(**columns).select(pl.col(FIELDS).replace("", None), *known_odds)
    return fields.with_columns(without_placeholders(pl.col("name")))


def _is_plainly_a_person(users: pl.DataFrame) -> np.ndarray:
    """A quick test that spares the SVM most users: a plain name, and no organisation's word."""
    names, handles, bios = (users[field].str.to_lowercase() for field in FIELDS)
    has_bio = bios.is_not_null().to_numpy()
    typical = f"{START}(?:{_ANY['bio.organisation']}|{any_of(ORGANISATION_WORDS)}){END}"
    plain = _true(names.str.contains(_PLAIN_NAME)) & ~_true(bios.str.contains(typical))

    words = names.filter(plain).str.replace_all("-", " ", literal=True).str.split(" ")
    sizes = words.list.len().to_numpy().astype(np.int64)
    places, distinct = encode_unordered(words.explode(empty_as_null=False))
    starts = sizes.cumsum() - sizes
    suspect = ORGANISATION_WORDS + _LISTS["name.venue"] + _LISTS["name.other_script"]
    listed = spelt(distinct).is_in(suspect).to_numpy()
    frequencies = word_frequencies(distinct)
    # A rare first name is enough, unless there is a bio that may say otherwise.
    borne = (frequencies["given"] > frequencies["english"])[places[starts]]
    first_name = np.where(has_bio[plain], _is_first_name(frequencies)[places[starts]], borne)
    plain[plain] = first_name & ~np.logical_or.reduceat(listed[places], starts)

    in_handle = handles.str.contains_any(ORGANISATION_WORDS + _LISTS["name.ending"])
    return plain | (names.is_null().to_numpy() & ~has_bio & ~_true(in_handle))


def _is_institution(users: pl.DataFrame) -> np.ndarray:
    """By its name, where there is no bio. Those write capitals, unlike "emma hates college"."""
    names = without_afterthought(users["name"])
    word = _ANY["name.other_script"]
    in_other_script = _true(names.str.to_lowercase().str.contains(f"^{word} |{word}$| {word} "))
    names = names.set(users["bio"].is_not_null(), None)
    capitalised = names.str.extract_all(r"\p{Lu}\p{L}*").list.join(" ")
    words = pl.select(folded(pl.lit(capitalised))).to_series().str
    institution, title = (
        _true(words.contains(f"(?:^| ){_ANY[each]}(?: |$)"))
        for each in ("name.institution", "name.person")
    )
    return (institution & ~title) | in_other_script


def _is_official(users: pl.DataFrame) -> np.ndarray:
    """An "official account" with no clear first name is an organisation's."""
    found = _true(users["bio"].str.to_lowercase().str.contains_any(_LISTS["bio.official"])).copy()
    if found.any():
        officials = users.filter(found)
        # The letters of a coined word can suggest a gender, as "Sevstroy" does.
        names = _names(officials)
        coined = _true(names.str.contains(_ONE_WORD)).copy()
        coined[coined] = word_frequencies(names.filter(coined))["given"] == 0
        found[found] = coined | (name_clarity(officials) < CLEAR_NAME)
    return found


def _is_shared(names: pl.Series, bios: pl.Series) -> np.ndarray:
    """Whether it is a couple's or a family's."""
    word, capitalised, rest = r"(\p{L}{2,})", r"(\p{Lu}\p{L}+)", r"(?: \p{L}{2,})?"
    patterns = (
        rf"^\P{{L}}*{word}{rest}(?: ?[&+] ?| (?i:{_ANY['name.and']}) ){word}{rest}\P{{L}}*$",
        # "Mary E James" has an initial, and "José Ortega y Gasset" two surnames.
        rf"^\P{{L}}*{capitalised} {_ANY['name.and_letter']} {capitalised}{rest}\P{{L}}*$",
    )
    couples = np.zeros(len(names), bool)
    for pattern in patterns:
        rows = names.str.contains(pattern).arg_true().to_numpy()
        if len(rows):
            both = names.gather(rows).str.extract_groups(pattern).struct.unnest()
            first, second = (_is_first_name(word_frequencies(each)) for each in both)
            couples[rows] |= first & second
    family = rf"(?i)^(?:{_ANY['name.couple']}(?: |$)|{_ANY['name.family']} \S+$|the \S+ family$)"
    named = names.str.replace_all(".", "", literal=True).str.contains(family)
    return couples | _true(named) | _in_bio(bios, _ANY["bio.shared"])


def _is_first_name(frequencies: dict[str, np.ndarray]) -> np.ndarray:
    return (frequencies["given"] > _COMMON_NAME) & (frequencies["given"] > frequencies["english"])


def _is_listed(names: pl.Series, users: pl.DataFrame) -> np.ndarray:
    """Whether it is a fan account, a parody, a bot or a listed brand."""
    brand, fans, bot = (_ANY[f"name.{kind}"] for kind in ("brand", "fans", "bot"))
    gap = f"[^{LETTERS}]"
    listed = (
        rf"^{gap}*{brand}{gap}*$|[{LETTERS}] {fans}{gap}*$|{START}{bot}{gap}*$"
        r"|^(?:fans of|out of context|no context) "
    )
    named = names.str.to_lowercase().str.contains(listed.replace(" ", f"{gap}+"))
    # With a capital, Stan is a name.
    stan = names.str.contains(r"\p{Lu}\p{Ll}+ stan\P{L}*$")
    by_handle = users["screen_name"].str.contains(r"(?:[a-z0-9]Bot|[_.-][Bb]ot|_ebooks)(?:$|[_.@])")
    in_bio = _in_bio(users["bio"], f"(?:{_ANY['bio.fans']}|{_ANY['bio.bot']})")
    handles = users["screen_name"].str.to_lowercase().str.strip_suffix(".com")
    # On another platform, the same handle may be that of "Zara Khan".
    famous = handles.is_in(_LISTS["handle.brand"]) & ~names.str.contains(" ", literal=True)
    return _true(named) | _true(stan) | _true(by_handle) | _true(famous) | in_bio


def _names(users: pl.DataFrame) -> pl.Series:
    """The display name, or failing that the words of the handle."""
    unnamed = users["name"].is_null().arg_true()
    handles = users[unnamed].select(without_host(pl.col("screen_name"))).to_series()
    spaced = cut_at_capitals(handles).str.replace_all(r"[ _]+", " ")
    return unstyled(users["name"]).scatter(unnamed, spaced)


def _in_bio(bios: pl.Series, phrases: str) -> np.ndarray:
    """Whether one is a phrase of its own, as in "A fan account for…" but not "not a bot"."""
    if not bios.count():
        return np.zeros(len(bios), bool)
    mark = rf"[^{LETTERS}0-9 '’/@#_-]"
    pattern = (
        rf"(?:^|{mark}| [-/] ) *(?:{_ANY['bio.opening']} )*{phrases}"
        rf"(?: *(?:$|{mark})| [-/] | {_ANY['bio.sequel']}{END})"
    )
    return _true(unstyled(bios).str.to_lowercase().str.contains(pattern))


def _true(found: pl.Series) -> np.ndarray:
    return found.fill_null(False).to_numpy()
