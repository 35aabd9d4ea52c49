"""What the SVM that tells people from organisations sees of a name, a handle and a bio."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ...core.numbering import ABSENT
from ..data.evidence import NAME_ODDS
from ..data.text import Text
from ..features.terms import (
    TermCounts,
    Terms,
    as_text,
    character_counts,
    known_counts,
    without_addresses,
    word_counts,
)
from ..matrices import incidence
from ..names.gender import name_log_odds, shipped_model
from ..names.parsing import LONGEST_NAME, without_host
from ..names.vocabulary import hashes
from ..profiles.text import any_of, spelt, unstyled, word_lists

NAME, HANDLE, BIO = 1, 2, 4
"""The fields, as bits. The sum of those that a user has is their `view`."""

_LISTS = word_lists("persons")
ORGANISATION_WORDS = _LISTS["name.institution"] + _LISTS["name.organisation"]
_AFTERTHOUGHT = r"[|,(\[@#•·:\p{Extended_Pictographic}]|\s[-–—/]\s|\s(?:at|from)\s"
"""What starts the employer or cause that people add to their name: "Ada Obi | Harbour News"."""
_BINS = {"given": (0, 4, 8), "surname": (0, 2.5), "english": (0, 5, 9)}
"""Edges for the log of how common a word is as a first name, as a surname and in English."""
_LISTED = (ORGANISATION_WORDS, _LISTS["name.venue"], _LISTS["name.person"])
_UNLISTED = int(np.prod([len(edges) + 1 for edges in _BINS.values()]))
_SHORT = _UNLISTED + len(_LISTED)
_KINDS = _SHORT + 3
"""A word's kind is its bins, its list, or else that it has one letter, two, or another script."""
_MOST_WORDS = 5
_HABITS = (r"^\P{Lu}*$", r"^\P{Ll}*$", r"[0-9]$", r"\p{Lu}{3}.*\p{Ll}|\p{Ll}.*\p{Lu}{3}", r"['’]s ")
_CLARITY_EDGES = (0.5, 1, 2, 3, 4)
_CUE_WEIGHT = 0.35
"""Beside the learned terms, whose rows have unit length."""


@dataclass(frozen=True)
class ProfileFields:
    """Some users' fields as they are read: cleaned, and tokenised."""

    fields: pl.DataFrame
    """`name`, `handle` and `bio`, which are empty where there is nothing to read."""
    texts: Mapping[str, Text]
    clarity: np.ndarray
    """As `name_clarity` gives it."""

    @classmethod
    def read(cls, users: pl.DataFrame) -> Self:
        handle = users.select(without_host(pl.col("screen_name"))).to_series()
        fields = pl.DataFrame(
            {
                "name": cut_at_capitals(without_afterthought(users["name"])),
                "handle": cut_at_capitals(handle.str.head(LONGEST_NAME)),
                "bio": without_addresses(users["bio"]),
            }
        ).select(pl.when(pl.all().str.contains(r"\p{L}")).then(pl.all()).otherwise(pl.lit("")))
        return cls(fields, {field.name: as_text(field) for field in fields}, name_clarity(users))

    @property
    def views(self) -> np.ndarray:
        return (self.fields != "").to_numpy() @ [NAME, HANDLE, BIO]

    def counts(self) -> dict[str, TermCounts]:
        """Of the terms that are learned. Whole handles never are."""
        words = {f"{field}.words": word_counts(self.texts[field]) for field in ("name", "bio")}
        return words | {f"{f}.characters": character_counts(t) for f, t in self.texts.items()}

    def features(self, known: Mapping[str, Terms]) -> Iterator[tuple[int, csr_array]]:
        """Blocks of columns, each with the fields that it needs."""
        bits = {"name": NAME, "handle": HANDLE, "bio": BIO}
        counts = self.counts()
        for part, counted in counts.items():
            yield bits[part.split(".")[0]], known[part].weigh(known_counts(counted, known[part]))
        for field in ("name", "handle"):
            yield bits[field], _word_kinds(self.texts[field]) * _CUE_WEIGHT
        for needs, cues in _cues().items():
            found = self.fields.select(cue.alias(str(n)) for n, cue in enumerate(cues)).to_numpy()
            yield needs, csr_array(found, dtype=np.float32) * _CUE_WEIGHT
        yield BIO, _listed_words(*counts["bio.words"]) * _CUE_WEIGHT
        levels = np.searchsorted(_CLARITY_EDGES, self.clarity)
        shape = len(levels), len(_CLARITY_EDGES) + 1
        yield NAME | HANDLE, incidence(np.arange(len(levels)), levels, shape) * _CUE_WEIGHT


def name_clarity(users: pl.DataFrame) -> np.ndarray:
    """The log-odds that the names give one gender or the other. Few organisations' give much."""
    return np.abs(users[NAME_ODDS].to_numpy() if NAME_ODDS in users else name_log_odds(users))


def without_afterthought(names: pl.Series) -> pl.Series:
    plain = unstyled(names).str.head(LONGEST_NAME)
    return plain.str.replace(rf"(?s)(\p{{L}}.*?)(?:{_AFTERTHOUGHT}).*", "$1")


def cut_at_capitals(names: pl.Series) -> pl.Series:
    """So that "BBCNews_uk" is three words."""
    cut = names.str.replace_all(r"(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})", "$1$3 $2$4")
    return cut.str.replace_all(r"_+|[0-9]+", " $0 ").str.strip_chars()


def word_frequencies(words: pl.Series) -> dict[str, np.ndarray]:
    """The log of how common each is as a ``given`` name, as a ``surname`` and in ``english``."""
    return shipped_model().vocabulary.look_up(hashes(spelt(words)))


def _word_kinds(text: Text) -> csr_array:
    """The kinds of a name's first word, of its last and of all, and how many words it has."""
    tokens, users = text.vocabulary.tokens, len(text.post_counts)
    words = tokens.str.contains(r"^\p{L}").arg_true().to_numpy()
    kind_of_token = np.full(len(tokens), ABSENT)
    kind_of_token[words] = _kinds(tokens.gather(words))
    kinds = kind_of_token[text.tokens]
    kinds, rows = kinds[kinds != ABSENT], text.token_authors[kinds != ABSENT]
    first, last = np.diff(rows, prepend=-1) != 0, np.diff(rows, append=-1) != 0
    place = np.select([first & last, first, last], [0, 1, 2], 3)
    sizes = np.minimum(np.bincount(rows, minlength=users), _MOST_WORDS)[rows[first]]
    columns = np.r_[kinds, (place + 1) * _KINDS + kinds, 5 * _KINDS + sizes - 1]
    shape = users, 5 * _KINDS + _MOST_WORDS
    return csr_array(
        incidence(np.r_[rows, rows, rows[first]], columns, shape) > 0, dtype=np.float32
    )


def _kinds(words: pl.Series) -> np.ndarray:
    plain, frequencies = spelt(words), word_frequencies(words)
    kinds = np.zeros(len(words), np.int64)
    for role, edges in _BINS.items():
        kinds = kinds * (len(edges) + 1) + np.searchsorted(edges, frequencies[role])
    sizes = plain.str.len_bytes().to_numpy()
    kinds = np.where(sizes <= 2, _SHORT + (sizes == 2), kinds)
    kinds[(sizes > plain.str.len_chars().to_numpy()) & (frequencies["given"] == 0)] = _SHORT + 2
    for number, listed in enumerate(_LISTED):
        kinds[plain.is_in(listed).to_numpy()] = _UNLISTED + number
    return kinds


def _listed_words(counts: csr_array, words: pl.Series) -> csr_array:
    """The log of how many of a bio's words are in each list."""
    described = word_lists("descriptions")
    roles = [w for heading in described if "male_" in heading for w in described[heading]]
    lists = [_LISTS[f"bio.{heading}"] for heading in ("organisation", "person", "occupation")]
    listed = [words.is_in(each) for each in (*lists, roles)]
    listed.append(spelt(words).is_in(ORGANISATION_WORDS))
    return csr_array(np.log1p(counts @ np.column_stack(listed)))


@cache
def _cues() -> dict[int, list[pl.Expr]]:
    """By the fields that they need."""
    name, handle, bio = (pl.col(field).str.to_lowercase() for field in ("name", "handle", "bio"))
    typical = [word for word in ORGANISATION_WORDS + _LISTS["name.ending"] if len(word) > 3]
    run_in = f"{any_of(w for w in typical if len(w) > 6)}|[a-z]{any_of(typical)}$"
    squeezed_name, squeezed_handle = (
        each.str.replace_all(r"[ _.-]", "") for each in (name, handle)
    )
    has_both = (name != "") & (bio != "")
    return {
        NAME: [name.str.contains(run_in), *(pl.col("name").str.contains(h) for h in _HABITS)],
        HANDLE: [handle.str.contains(run_in), *(pl.col("handle").str.contains(h) for h in _HABITS)],
        NAME | HANDLE: [(name != "") & (squeezed_name == squeezed_handle)],
        NAME | BIO: [
            has_both & bio.str.contains(name, literal=True),
            has_both & bio.str.starts_with(name + " is "),
        ],
        BIO: [
            bio.str.len_chars() < 30,
            bio.str.len_chars() > 100,
            ~pl.col("bio").str.contains(r"\p{Lu}"),
        ],
    }
