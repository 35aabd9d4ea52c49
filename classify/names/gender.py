"""The name model: one logistic regression weighs each word where it stands, another adds up."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from ...core.numbering import encode_unordered
from ..profiles.pronouns import without_pronouns
from .parsing import (
    ENDING,
    LATIN,
    LONGEST_NAME,
    Words,
    read_words,
    split,
    without_host,
    without_placeholders,
)
from .vocabulary import NameVocabulary, character_buckets, joined

WEIGHTS = Path(__file__).parents[1] / "bundled" / "data" / "names.npz"
FIELDS = ("name", "screen_name")
BINS = 256
"""The number of weights that each of the `terms` has room for."""
CLEAR_NAME = 2.0
"""In log-odds. A name that is this clear is right about nine times in ten, or more."""
_LONGEST_RUN = 4


@dataclass(frozen=True, eq=False)
class NameModel:
    vocabulary: NameVocabulary
    term_weights: np.ndarray
    """`FIELDS` × `terms` × `BINS`."""
    field_weights: np.ndarray
    """One for each column of `field_terms`."""
    spelling: np.ndarray
    """The IDF and the weight of each bucket of `spelling_terms`."""
    without_handle: float = 1.0
    """Scales the log-odds of a name that has no handle, and so no spelling terms to add to it."""

    def save(self, path: Path) -> None:
        np.savez(
            path,
            keys=self.vocabulary.keys,
            words=self.vocabulary.words,
            ngrams=self.vocabulary.ngrams,
            term_weights=self.term_weights,
            field_weights=self.field_weights,
            spelling=self.spelling,
            without_handle=self.without_handle,
        )

    def field_log_odds(self, texts: pl.Series) -> np.ndarray:
        """From one of `FIELDS` alone, whose name the series has."""
        if not texts.count():
            return np.zeros(len(texts))
        places, distinct = encode_unordered(texts)
        words = read_words(distinct, self.vocabulary)
        weights = self.term_weights[FIELDS.index(texts.name)]
        found = zip(weights, terms(words, self.vocabulary), strict=True)
        each_word = sum(weight[bins] * value for weight, (bins, value) in found)
        return np.bincount(words["row"], each_word, len(distinct)).astype(np.float64)[places]


@cache
def shipped_model() -> NameModel:
    with np.load(WEIGHTS) as saved:
        vocabulary = NameVocabulary(saved["keys"], saved["words"], saved["ngrams"])
        weights = saved["term_weights"], saved["field_weights"], saved["spelling"]
        return NameModel(vocabulary, *weights, float(saved["without_handle"]))


def name_log_odds(users: pl.DataFrame, model: NameModel | None = None) -> np.ndarray:
    """Of female over male, for equally common classes. It is 0 where there is nothing to read."""
    model = model or shipped_model()
    users = users.select(
        without_placeholders(pl.col("name")),
        without_placeholders(without_host(pl.col("screen_name"))),
    )
    found = field_terms(*(model.field_log_odds(users[field]) for field in FIELDS))
    odds = np.sum([w * term for w, term in zip(model.field_weights, found, strict=True)], axis=0)
    idf, weights = model.spelling
    rows, buckets, values = spelling_terms(users, idf)
    spelling = np.bincount(rows, values * weights[buckets], len(users))
    has_handle = np.bincount(rows, minlength=len(users)) > 0
    return np.where(has_handle, odds + spelling, odds * model.without_handle)


def spelling_terms(users: pl.DataFrame, idf: np.ndarray) -> tuple[np.ndarray, ...]:
    """The user, bucket and TF-IDF of each run of characters in the names of an account.

    Emoji, digits and pet names tell something that no list of names knows. They were learned from
    social media, so a name that comes without a handle, as in a register, has none of these terms.
    """
    handles = without_pronouns(users.select(without_host(pl.col("screen_name"))).to_series())
    accounts = handles.str.contains(r"\p{L}.*\p{L}").arg_true().to_numpy()
    # The handles that it learned from have no accents.
    handles = handles.gather(accounts).str.normalize("NFD").str.replace_all("[\u0300-\u036f]", "")
    names = without_pronouns(users["name"].gather(accounts))
    texts = pl.concat([names, handles]).str.head(LONGEST_NAME)
    rows, buckets = character_buckets(texts.str.strip_chars(" _").str.to_lowercase(), _LONGEST_RUN)
    rows, values = np.tile(accounts, 2)[rows], idf[buckets].astype(np.float64)
    lengths = np.sqrt(np.bincount(rows, values**2, len(users)))
    return rows, buckets, values / np.maximum(lengths, 1)[rows]


def first_names_in(screen_names: pl.Series) -> pl.DataFrame:
    """Each ``term`` of a handle that is a first name, with the handle's ``row``."""
    vocabulary = shipped_model().vocabulary
    places, words = split(screen_names.rename("screen_name"), vocabulary)
    found = places.select("row", term=words["term"].gather(places["word"]))
    return found.filter(vocabulary.has_bearers(found["term"], 10))


def field_terms(name: np.ndarray, handle: np.ndarray) -> list[np.ndarray]:
    """A handle adds less to a display name that is clear, since it often repeats it."""
    clear = np.minimum(np.abs(name), 3)
    return [name, name.clip(-2, 2), handle, handle.clip(-2, 2), handle * clear]


def terms(words: Words, vocabulary: NameVocabulary) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each word, the bin of a weight and the value that it multiplies."""
    place, script, standing = words["place"], words["script"], words["standing"]
    # After a likely first name, another one is taken for a surname: "John Kelly".
    lean = _in_context(words, vocabulary) * (standing != 2)
    surname_lean = words["surname_lean"] * (words["own"] & ~(words["lead"] & (words["role"] > 1)))
    # Men's first names are surnames far more often than women's are.
    male = lean < 0
    for bins, value in (
        (place * 8 + words["role"], lean),
        (place * 5 + script, lean),
        (words["rival"] * 2 + male, lean),
        (words["common"] * 2 + (script != LATIN), lean),
        (words["wordlike"] * 2 + male, lean),
        (np.minimum(words["size"], 7) * (script == LATIN), lean),
        (words["cut"] * 2 + words["lower"], lean),
        (place * 5 + script, surname_lean),
        (words["cut"], words["title_lean"]),
        (words["kind"] * 2 + words["last"], words["title_lean"]),
    ):
        yield bins * 4 + standing, value
    # An ending such as -ova says as much wherever it stands.
    yield script, surname_lean - surname_lean.clip(-1.5, 1.5)


def _in_context(words: Words, vocabulary: NameVocabulary) -> np.ndarray:
    """Each word's lean, once a first name is read with the surname's ending and the next word."""
    hashed, hyphen, own = words["hash"], words["hyphen"], words["own"]
    lean, followed = words["lean"] * own, own & np.roll(own, -1) & ~words["last"]
    at = np.flatnonzero(words["lead"] & ~words["last"])
    surname = np.flatnonzero(words["last"])[words["first"].cumsum()[at] - 1]
    by_country = joined(hashed[at], words["ending"][surname], ENDING + 1)
    lean[at] += vocabulary.look_up(by_country)["lean"]
    # "Xiao Ming Li" and "Jose Maria" start with one name, but "Wei Li" ends in a surname.
    goes_on = ((words["count"] > 2) | np.roll(words["surname"] == 0, -1)) & ~np.roll(hyphen, -1)
    at = np.flatnonzero(followed & (hyphen | (words["lead"] & goes_on)))
    pair = vocabulary.look_up(joined(hashed[at], hashed[at + 1], words["size"][at + 1]))
    known = pair["given"] > words["surname"][at] * ~hyphen[at]
    lean[at[known]], lean[at[known] + 1] = pair["lean"][known], 0
    return lean
