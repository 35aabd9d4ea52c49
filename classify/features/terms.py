"""Counting open sets of things, such as words and characters, and weighing them by TF-IDF."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ...core.numbering import encode, positions
from ..data.text import Text
from ..language.tokens import EMOJI_VARIANT
from ..matrices import incidence, links, renumbering, unit_rows
from ..profiles.text import DOMAIN, HANDLE, LINK, unstyled

TermCounts = tuple[csr_array, pl.Series]
"""Users × terms, and those terms."""

_LONGEST_TOKEN, _LONGEST_FIELD = 60, 1_000
_ENCODING = "utf-16-le"


@dataclass(frozen=True, eq=False)
class Terms:
    """A table that a group learned, with a row a term: usually `term` and `idf`."""

    table: pl.DataFrame

    @staticmethod
    def learn(rows: np.ndarray, terms: pl.Series, users: int, min_users: int) -> Terms:
        """From the user and the term of each occurrence, keeping the terms that enough have."""
        columns, distinct = encode(terms)
        counts = incidence(rows, columns, (users, len(distinct)))
        return Terms.select(distinct.to_frame("term"), counts, min_users)[0]

    @staticmethod
    def select(terms: pl.DataFrame, counts: csr_array, min_users: int) -> tuple[Terms, np.ndarray]:
        """The terms, a column of `counts` each, that enough users have; and those columns."""
        users = np.bincount(counts.indices, minlength=len(terms))
        kept = np.flatnonzero(users >= min_users)
        idf = 1 + np.log(len(counts.indptr) / (1 + users[kept]))
        return Terms(terms[kept].with_columns(idf=pl.Series(idf, dtype=pl.Float32))), kept

    def __len__(self) -> int:
        return self.table.height

    @property
    def terms(self) -> pl.Series:
        return self.table["term"]

    def count(self, rows: np.ndarray, terms: pl.Series, height: int) -> csr_array:
        """Rows × known terms, from the row and the term of each occurrence."""
        return incidence(rows, positions(terms, self.terms), (height, len(self)))

    def weigh(self, counts: csr_array) -> csr_array:
        """Sublinear TF-IDF, in rows of unit length."""
        weights = np.log(counts.data, dtype=np.float32)
        weights += 1
        weights *= self.table["idf"].to_numpy()[counts.indices]
        return unit_rows(csr_array((weights, counts.indices, counts.indptr), shape=counts.shape))


def character_ngrams(texts: pl.Series, sizes: Iterable[int]) -> tuple[np.ndarray, pl.Series]:
    """Every n-gram of each text, padded with a space at both ends, and the row that it is from."""
    padded = (" " + texts).to_frame("text").select(pl.col("text") + " ").with_row_index("row")
    starts = (
        padded.with_columns(left=pl.int_ranges(pl.col("text").str.len_chars(), 0, step=-1))
        .explode("left")
        .select("row", "left", tail=pl.col("text").str.tail(pl.col("left")))
    )
    grams = pl.concat(
        starts.filter(pl.col("left") >= size).select("row", gram=pl.col("tail").str.head(size))
        for size in sizes
    )
    return grams["row"].to_numpy(), grams["gram"]


def token_ngrams(text: Text, tokens: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The n-grams of the tokens that these users wrote, and how many each token has."""
    used = np.flatnonzero(np.bincount(text.counts.indices))
    lengths = np.zeros(len(tokens), np.int64)
    grams, lengths[used] = packed_ngrams(tokens.gather(used).str.head(_LONGEST_TOKEN))
    return grams, lengths


def packed_ngrams(tokens: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The 2-grams and 4-grams of tokens with a space at each end, and how many each token has.

    Integers are much quicker to count than strings. Four UTF-16 units are exactly one 64-bit
    number, so the n-grams are a sliding view of the text's bytes. Adding 3-grams and 5-grams
    doubled the work, and gained nothing in cross-validation.
    """
    joined = "".join([" ", (tokens + " ").str.join("").item(), "   "]).encode(_ENCODING)
    spaces = np.frombuffer(joined, "<u2") == ord(" ")
    size = len(spaces) - 4
    grams = np.empty((size, 2), np.uint64)
    grams[:, 0] = np.ndarray(size, "<u4", joined, strides=2)
    grams[:, 1] = np.ndarray(size, "<u8", joined, strides=2)
    within_a_token = np.ones((size, 2), bool)
    within_a_token[:, 1] = ~(spaces[1:-3] | spaces[2:-2])
    units = np.diff(np.flatnonzero(spaces[:-3])) - 1
    return pl.Series(grams[within_a_token]), (units + 1) + (units - 1)


def unpacked(gram: int) -> str:
    """Such as "[␣omg]". Half of an emoji shows as an escape."""
    text = gram.to_bytes(8, "little").decode(_ENCODING, "surrogatepass").rstrip("\0")
    return f"[{text.replace(' ', '␣').encode(errors='backslashreplace').decode()}]"


def as_text(fields: pl.Series) -> Text:
    """Each user's field, tokenised as if it were their only post."""
    posts = pl.DataFrame({"text": fields.str.head(_LONGEST_FIELD)})
    posts = posts.with_columns(is_repost=False, created_at=None)
    return Text.read(posts, np.ones(len(fields), np.int64))


def without_addresses(bios: pl.Series) -> pl.Series:
    """With "@" for a handle and "🔗" for a link, so that no model can come to hold one."""
    return (
        unstyled(bios)
        .str.replace_all(LINK, " 🔗 ")
        .str.replace_all(HANDLE, " @ ")
        .str.replace_all(DOMAIN, " 🔗 ")
        .str.replace_all(EMOJI_VARIANT, "")
    )


def words_of_tokens(text: Text) -> tuple[np.ndarray, pl.Series]:
    """Each token's place among the distinct words, and those words. "#Runner" is "runner"."""
    return encode(text.vocabulary.tokens.str.to_lowercase().str.strip_prefix("#"))


def word_counts(text: Text) -> TermCounts:
    places, words = words_of_tokens(text)
    return text.counts @ renumbering(places, len(words)), words


def character_counts(text: Text) -> TermCounts:
    grams, lengths = token_ngrams(text, text.vocabulary.tokens)
    columns, distinct = encode(grams)
    return text.count_through(links(columns, lengths, len(distinct))), distinct


def learn_terms(parts: Mapping[str, TermCounts], min_users: int) -> dict[str, Terms]:
    """Of each part, the terms that enough users have."""
    return {
        part: Terms.select(terms.to_frame("term"), counts, min_users)[0]
        for part, (counts, terms) in parts.items()
    }


def known_counts(counted: TermCounts, known: Terms) -> csr_array:
    """Users × the learned terms."""
    counts, terms = counted
    return counts @ renumbering(positions(terms, known.terms), len(known))
