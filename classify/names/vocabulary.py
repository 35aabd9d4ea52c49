"""What one word says: weights for hashed words, and for the runs of letters of unknown ones."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ..profiles.text import romanised

STEPS = 8
"""Weights are stored as whole numbers of eighths."""
NGRAM_BITS = 18
WORD_WEIGHTS = ("lean", "given", "surname", "english")
"""The log-odds that a bearer is a woman, and the log of the word's frequency in each role."""
NGRAM_WEIGHTS = ("letters_lean", "surname_lean", "like_given")
"""Log-odds: of a woman if it is a first name, or if it is a surname, and of being a first name."""

_BASE, _MIXER = np.uint64(0x100000001B3), np.uint64(0x9E3779B97F4A7C15)
_LONGEST_NGRAM, _LONGEST_PIECE = 5, 14
_INDEX_SHIFT = 12
_BATCH = 4_096
_LOG_TOTALS = (20.0, 13.0, 20.5)
"""Turn the three frequencies into log shares of the pieces of handles."""
_UNKNOWN_PIECE, _UNKNOWN_LETTER = 4.5, 2.7
"""Minus the log share of a piece that is not known."""


@dataclass(frozen=True, eq=False)
class NameVocabulary:
    keys: np.ndarray
    """The sorted 32-bit hashes of the known words."""
    words: np.ndarray
    """`WORD_WEIGHTS` × keys, and a last column of zeros for every other word."""
    ngrams: np.ndarray
    """`NGRAM_WEIGHTS` × buckets."""

    def look_up(self, hashed: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(WORD_WEIGHTS, self.words[:, self._find(hashed)] / STEPS, strict=True))

    def has_bearers(self, words: pl.Series, people: int) -> np.ndarray:
        """Whether each lower-case word is the first name of at least so many listed people."""
        return self.look_up(hashes(words))["given"] >= np.log(people)

    def describe(self, words: pl.Series) -> pl.DataFrame:
        """All the weights of each word, and its ``hash``. An unknown word leans as its letters."""
        rows, buckets = ngram_buckets(words)
        spelling = {
            name: np.bincount(rows, weights[buckets], len(words)) / (STEPS * STEPS)
            for name, weights in zip(NGRAM_WEIGHTS, self.ngrams, strict=True)
        }
        hashed, latin_hash = hashes(words), hashes(romanised(words))
        known, latin = self.look_up(hashed), self.look_up(latin_hash)
        # Lists in other scripts are short, so the same name in Latin letters has a say.
        says = np.array([known["given"], (latin["given"] / 4).clip(0, 1), known["given"] == 0])
        leans = np.array([known["lean"], latin["lean"], spelling["letters_lean"]])
        lean = (says * leans).sum(axis=0) / says.sum(axis=0)
        extra = {"lean": lean, "romanised": latin["given"], "hash": hashed}
        return pl.DataFrame(spelling | known | extra)

    def segment(self, runs: pl.Series) -> pl.Series:
        """Each run of letters with spaces between its likeliest words."""
        batches = (self._viterbi(runs[at : at + _BATCH]) for at in range(0, len(runs), _BATCH))
        return pl.Series("".join(batches).splitlines(), dtype=pl.String)

    def _viterbi(self, runs: pl.Series) -> str:
        codes, starts, sizes = _code_points(runs + "\n")
        cost, last_piece = np.zeros(len(codes), np.float32), np.zeros(len(codes), np.int64)
        going, tails = np.arange(len(runs)), np.zeros((0, len(runs)), np.uint64)
        for read in range(1, sizes.max()):
            longer = sizes[going] > read
            going, end = going[longer], starts[going[longer]] + read
            # The hashes of the last letter, of the last two, and so on.
            tails = np.pad(tails[: _LONGEST_PIECE - 1, longer], ((1, 0), (0, 0))) * _BASE
            tails += codes[end - 1]
            size = np.arange(1, len(tails) + 1)[:, None]
            unknown = (_UNKNOWN_PIECE + _UNKNOWN_LETTER * size).astype(np.float32)
            total = cost[end - size] + np.minimum(self._costs[self._find(tails)], unknown)
            cost[end], last_piece[end] = total.min(axis=0), total.argmin(axis=0) + 1
        cuts, end = [], starts + sizes - 1
        while len(end):
            start = end - last_piece[end]
            cuts.append(end := start[last_piece[start] > 0])
        spaced = np.insert(codes, np.concatenate(cuts), ord(" "))
        return spaced.astype("<u4").tobytes().decode("utf-32-le")

    def _find(self, hashed: np.ndarray) -> np.ndarray:
        """The column of `words` for each hash."""
        wanted = keys_of(hashed).ravel()
        at = self._index.take(wanted >> _INDEX_SHIFT)
        early = np.flatnonzero(self.keys.take(at, mode="clip") < wanted)
        while len(early := early[at[early] < len(self.keys)]):
            at[early] += 1
            early = early[self.keys.take(at[early], mode="clip") < wanted[early]]
        found = self.keys.take(at, mode="clip") == wanted
        return np.where(found, at, len(self.keys)).reshape(hashed.shape)

    @cached_property
    def _index(self) -> np.ndarray:
        """Where the keys with each prefix start. Going on from there beats a binary search."""
        counts = np.bincount(self.keys >> _INDEX_SHIFT, minlength=1 << (32 - _INDEX_SHIFT))
        return (counts.cumsum() - counts).astype(np.int32)

    @cached_property
    def _costs(self) -> np.ndarray:
        costs = np.array(_LOG_TOTALS, np.float32)[:, None] - self.words[1:] / np.float32(STEPS)
        return np.where(self.words[1:], costs, np.inf).min(axis=0)


def hashes(words: pl.Series) -> np.ndarray:
    """A polynomial in the code points, so it is the same everywhere, and can be `joined`."""
    codes, starts, sizes = _code_points(words)
    following = np.repeat(starts + sizes - 1, sizes) - np.arange(len(codes))
    return np.add.reduceat(codes * _BASE ** following.astype(np.uint64), starts)


def joined(first: np.ndarray, second: np.ndarray, second_size: np.ndarray | int) -> np.ndarray:
    """The hash of two words run together."""
    return first * np.power(_BASE, np.uint64(second_size)) + second


def keys_of(hashed: np.ndarray, bits: int = 32) -> np.ndarray:
    return ((hashed * _MIXER) >> np.uint64(64 - bits)).astype(np.uint32)


def ngram_buckets(words: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    """The word and the bucket of each run of letters, in the word's own script and in Latin."""
    latin = romanised(words)
    foreign = (latin != words).arg_true()
    rows, buckets = character_buckets(pl.concat([latin, words.gather(foreign)]), _LONGEST_NGRAM)
    return np.r_[: len(words), foreign.to_numpy()][rows], buckets


def character_buckets(texts: pl.Series, longest: int) -> tuple[np.ndarray, np.ndarray]:
    """The text and the bucket of each run of characters, the text's two ends included."""
    codes, _, sizes = _code_points(("<" + texts + ">").fill_null(""))
    owners = np.repeat(np.arange(len(sizes)), sizes)
    rows, buckets, grams = [], [], codes
    for size in range(1, longest + 1):
        last = owners[size - 1 :]
        inside = owners[: len(last)] == last
        rows.append(last[inside])
        buckets.append(keys_of(grams[inside], NGRAM_BITS))
        grams = grams[:-1] * _BASE + codes[size:]
    return np.concatenate(rows), np.concatenate(buckets)


def _code_points(words: pl.Series) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """All of them end to end, and each word's start and size."""
    codes = np.frombuffer(words.str.join().item().encode("utf-32-le"), "<u4")
    sizes = words.str.len_chars().to_numpy().astype(np.int64)
    return codes.astype(np.uint64), sizes.cumsum() - sizes, sizes
