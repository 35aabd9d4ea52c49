"""Character 2-grams and 4-grams as integers, which are much quicker to count than strings.

Four UTF-16 units are exactly one 64-bit number, so the n-grams are a sliding view of the text's
bytes. Adding 3-grams and 5-grams doubled the work, and gained nothing in cross-validation.
"""

import numpy as np
import polars as pl

_ENCODING = "utf-16-le"


def packed_ngrams(tokens: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The n-grams of tokens with a space at each end, token after token, and each one's number."""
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
