"""From values to their places among the distinct ones, which is most of the work on a large corpus.

A hash table in NumPy does this three times as fast as polars' joins and categoricals. Values are
told apart by their 64-bit hashes: among ten million, the odds that any two share one are 1 in
370,000. The hashes change with polars' version, so none may be saved.
"""

import numpy as np
import polars as pl

Values = pl.Series | pl.DataFrame
"""A frame's values are its rows."""

ABSENT = -1
_SLOTS_A_VALUE = 4


class Numbering:
    """Numbers the distinct values of some series of one type, in the order in which they come."""

    def __init__(self) -> None:
        self._hashes = np.empty(0, np.uint64)
        self._slots = np.full(1, ABSENT, np.int32)

    def add(self, values: Values) -> tuple[np.ndarray, np.ndarray]:
        """Each value's number, and the row at which each new value first comes."""
        hashes = _hashes(values)
        changes = hashes[1:] != hashes[:-1]
        if 4 * np.count_nonzero(changes) >= len(changes):
            return self._add(hashes)
        # Such as the users of a table of follows: each run of one value is looked up once.
        starts = np.r_[0, np.flatnonzero(changes) + 1]
        numbers, first = self._add(hashes[starts])
        return np.repeat(numbers, np.diff(starts, append=len(hashes))), starts[first]

    def _add(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        numbers = self._find(hashes)
        unseen = np.flatnonzero(numbers == ABSENT)
        hashes = hashes[unseen]
        first = pl.Series(hashes).arg_unique().to_numpy()
        known = len(self._hashes)
        self._insert(hashes[first])
        repeats = len(first) < len(unseen)
        numbers[unseen] = self._find(hashes) if repeats else known + np.arange(len(first))
        return numbers, unseen[first]

    def _find(self, hashes: np.ndarray) -> np.ndarray:
        if not len(self._hashes):
            return np.full(len(hashes), ABSENT, np.int32)
        slots = hashes.view(np.int64) & (len(self._slots) - 1)
        numbers = self._slots.take(slots)
        rows = np.flatnonzero((self._hashes.take(numbers) != hashes) & (numbers != ABSENT))
        while len(rows):
            slots[rows] += 1
            numbers[rows] = found = self._slots.take(slots[rows], mode="wrap")
            rows = rows[(self._hashes.take(found) != hashes[rows]) & (found != ABSENT)]
        return numbers

    def _insert(self, hashes: np.ndarray) -> None:
        placed, self._hashes = len(self._hashes), np.concatenate([self._hashes, hashes])
        if (needed := _SLOTS_A_VALUE * len(self._hashes)) > len(self._slots):
            placed, self._slots = 0, np.full(1 << needed.bit_length(), ABSENT, np.int32)
        numbers = np.arange(placed, len(self._hashes), dtype=np.int32)
        slots = self._hashes[placed:].view(np.int64)
        while len(numbers):
            slots = slots & (len(self._slots) - 1)
            free = self._slots.take(slots) == ABSENT
            self._slots[slots[free]] = numbers[free]
            lost = np.flatnonzero(self._slots.take(slots) != numbers)
            numbers, slots = numbers[lost], slots[lost] + 1


def positions(values: Values, among: Values) -> np.ndarray:
    """Where each value stands among some distinct ones, or ABSENT."""
    if among.is_empty() or values.is_empty():
        return np.full(len(values), ABSENT, np.int32)
    numbering = Numbering()
    numbering._insert(_hashes(among))
    if isinstance(values, pl.Series) and isinstance(among, pl.Series):
        values = values.cast(among.dtype)
    return numbering._find(_hashes(values))


def encode_unordered(values: pl.Series) -> tuple[np.ndarray, pl.Series]:
    """Each value as its place among the distinct values, and those as they first come."""
    places, first = Numbering().add(values)
    return places, values.gather(first)


def encode(values: pl.Series) -> tuple[np.ndarray, pl.Series]:
    """As `encode_unordered`, but the distinct values are sorted, and a null is ABSENT.

    The order makes a user's sums add up the same way whoever else is in the batch.
    """
    codes, distinct = encode_unordered(values)
    order = distinct.arg_sort().to_numpy()[distinct.null_count() :]
    places = np.full(len(distinct), ABSENT, np.int32)
    places[order] = np.arange(len(order))
    return places.take(codes), distinct.gather(order)


def distinct_rows(rows: pl.DataFrame) -> tuple[pl.DataFrame, np.ndarray]:
    """In the order in which they first come, and each row's position among them."""
    if all_differ(rows):
        return rows, np.arange(rows.height, dtype=np.int32)
    places, first = Numbering().add(rows)
    return rows[first], places


def all_differ(values: Values) -> bool:
    hashes = np.sort(_hashes(values))
    return bool((hashes[1:] != hashes[:-1]).all())


def _hashes(values: Values) -> np.ndarray:
    return (values.hash() if isinstance(values, pl.Series) else values.hash_rows()).to_numpy()
