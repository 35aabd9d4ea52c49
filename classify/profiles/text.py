"""The text of profiles made plain, and the word lists that are looked for in it."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import polars as pl
from anyascii import anyascii

from ...core.folding import PLAIN_LETTERS
from ..wordlists import read_sections

LETTERS = "a-zß-öø-ɏͰ-ӿ"
"""Of the alphabets that the word lists are in, for a character class. Patterns say where a word
ends with these, because Rust leaves its fast engine when ``\\b`` meets a letter outside ASCII."""
START, END = f"(?:^|[^{LETTERS}])", f"(?:[^{LETTERS}]|$)"

LINK = r"(?i:https?://|www\.)\S+"
HANDLE = r"[\w.+-]*@\w+(?:[@.-]\w+)*"
"""Also an e-mail address."""
DOMAIN = r"[\w.-]+\.(?:(?i-u:com|org|net|edu|gov|co\.uk|social)(?-u:\b)\S*|[a-z]{2,4}/\S+)"

_ORNAMENTS = ((0x250, 0x2AF), (0x1D00, 0x1D2B), (0xA730, 0xA7AF), (0x1F150, 0x1F189))
_ORNAMENTAL_LETTER = re.compile(r"(?:LATIN LETTER SMALL CAPITAL|NEGATIVE .* LETTER) ([A-Z])")
_STYLED = (
    r"[\xA0ªº\x{250}-\x{36F}\x{1D00}-\x{1DBF}\x{2000}-\x{200A}\x{202F}\x{2070}-\x{214F}"
    r"\x{249C}-\x{24E9}\x{3000}\x{A730}-\x{A7AF}\x{FF01}-\x{FF5E}\x{1D400}-\x{1D7FF}"
    r"\x{1F110}-\x{1F189}]"
)


def unstyled(texts: pl.Series) -> pl.Series:
    """With fancy fonts, small capitals and boxed letters as ordinary letters."""
    styled = texts.str.contains(_STYLED).arg_true()
    plain = texts.gather(styled).str.normalize("NFKC").str.replace_many(_ornamental_letters())
    return texts.clone().scatter(styled, plain)


def folded(names: pl.Expr) -> pl.Expr:
    """Lower case, without accents or fancy fonts, and Cyrillic in Latin letters."""
    return _bare(names).str.to_lowercase().str.replace_many(PLAIN_LETTERS)


def pieces(names: pl.Expr) -> pl.Expr:
    """The folded runs of letters, also cut at capitals: "JSmith_x" has three."""
    return folded(spaced_at_capitals(_bare(names))).str.extract_all(r"\p{L}+")


def spaced_at_capitals(names: pl.Expr) -> pl.Expr:
    """With a space wherever a capital starts a word, except after Mc and Mac."""
    return (
        names.str.replace_all(r"(\p{Lu}\p{Ll})", " $1")
        .str.replace_all(r"(\p{Ll})(\p{Lu})", "$1 $2")
        .str.replace_all(r"(?-u:\b)(Ma?c) +", "$1")
    )


def romanised(words: pl.Series) -> pl.Series:
    """Lower-case words of any script in the letters a to z. One with no such form is "x"."""
    foreign = (words.str.len_bytes() > words.str.len_chars()).arg_true()
    latin = pl.Series(map(anyascii, words.gather(foreign)), dtype=pl.String).str.to_lowercase()
    return words.clone().scatter(foreign, latin.str.replace_all("[^a-z]", "").replace("", "x"))


def spelt(words: pl.Series) -> pl.Series:
    """As the name model knows them: other scripts as they are, and Latin in the letters a to z."""
    lower = words.str.to_lowercase()
    latin = lower.str.contains(r"\p{Latin}").arg_true()
    return lower.scatter(latin, romanised(lower.gather(latin)))


@cache
def word_lists(name: str) -> dict[str, list[str]]:
    """The entries of a data file, by heading. An underscore in an entry stands for a space."""
    sections = read_sections(Path(__file__).with_name("data") / f"{name}.txt")
    return {
        heading: [entry.replace("_", " ") for entry in entries]
        for heading, entries in sections.items()
    }


def any_of(entries: Iterable[str]) -> str:
    """A pattern for any of these, which prefers the longest."""
    ordered = sorted(set(entries), key=lambda entry: (-len(entry), entry))
    return f"(?:{'|'.join(pl.escape_regex(entry) for entry in ordered)})"


@cache
def _ornamental_letters() -> dict[str, str]:
    """Those that Unicode's own normalisation leaves as they are."""
    signs = (chr(code) for first, last in _ORNAMENTS for code in range(first, last + 1))
    named = {sign: _ORNAMENTAL_LETTER.fullmatch(unicodedata.name(sign, "")) for sign in signs}
    return {sign: letter[1].lower() for sign, letter in named.items() if letter}


def _bare(names: pl.Expr) -> pl.Expr:
    return names.str.normalize("NFKD").str.replace_all(r"\p{Mn}", "")
