"""What people call themselves in a bio: "mum of 3", "Husband. Father.", "Studentin".

Each word of a bio becomes one letter for its part in the sentence, and the grammar that tells "wife
of Tom" from "love my wife" is then a few patterns over those letters.
"""

import re
from functools import cache

import numpy as np
import polars as pl

from .text import HANDLE, LETTERS, LINK, unstyled, word_lists

_CODES = {
    "female_role": "F",
    "male_role": "M",
    "female_partner": "W",
    "male_partner": "H",
    "female_word": "f",
    "male_word": "m",
    "female_if_alone": "x",
    "male_if_alone": "y",
    "my": "P",
    "possessive": "Q",
    "of": "O",
    "preposition": "V",
    "article": "A",
    "and": "&",
    "self": "I",
    "idiom": "w",
}
"""Besides these: "w" for any other word, "S" for "'s", "," and "." for any other mark."""
_CHILD_CODES = {"f": "g", "m": "b"}
_ROLE = "[FMWHfmgbxy]"
_TOKEN = rf"'s(?-u:\b)|[{LETTERS}0-9_]+(?:-[{LETTERS}]+|'[a-rt-z][a-z]*)*|[^ {LETTERS}0-9]"

_REWRITES = (
    # "Daddy's girl", "girl dad".
    (rf"{_ROLE}S|[gb]([FM])", "w$1"),
    # "Father of two" is a role even after "and", unlike the daughter in "my wife and daughter".
    (rf"([&,]A?w?)({_ROLE}O)", "$1.$2"),
    (rf"[PQ]w{{0,2}}{_ROLE}+(?:(?:,w?{_ROLE})*,?&[PA]?w?{_ROLE}+)?", "w"),
    (rf"(^|[^w])([OV])(?:Aw{{0,2}}|w)?{_ROLE}+(?:&A?w?{_ROLE}+)?", "$1${2}w"),
    (rf"w[OV](?:Aw{{0,2}})?{_ROLE}+(?:&A?w?{_ROLE}+)?", "w"),
    (r"((?:^|[.,&I])A?)x([.,&O]|$)", "${1}F$2"),
    (r"((?:^|[.,&I])A?)y([.,&O]|$)", "${1}M$2"),
)
"""In order, they strike out the roles that are other people's, and settle the doubtful ones."""
_OWN = {"female_role": "[FW]", "male_role": "[MH]", "female_word": "[fg]", "male_word": "[mb]"}
_EMOJI = {"female_emoji": "[♀👩👸👰💃👧👵🤰🤱👯💁]", "male_emoji": "[♂👨🤴🕺👦👴🧔]"}
_PARTNERS = {"has_husband": "Pw{0,2}H", "has_wife": "Pw{0,2}W"}

DESCRIPTIONS = (*_OWN, *_PARTNERS, *_EMOJI)
"""A role is a place in a family, and nearly certain. A word is a job, "girl" or the like."""


def self_descriptions(bios: pl.Series) -> np.ndarray:
    """Users × `DESCRIPTIONS`, with a one where the bio has such a description of its writer."""
    texts = unstyled(bios.cast(pl.String)).str.to_lowercase()
    rows = texts.str.contains_any(_roles()).arg_true()
    written = _coded(texts.gather(rows))
    own = written
    for pattern, replacement in _REWRITES:
        own = own.str.replace_all(pattern, replacement)
    found = np.zeros((len(bios), len(_OWN) + len(_PARTNERS)), np.float32)
    found[rows.to_numpy()] = np.column_stack(
        [own.str.contains(pattern) for pattern in _OWN.values()]
        + [written.str.contains(pattern) for pattern in _PARTNERS.values()]
    )
    pictured = [texts.str.contains(emoji).fill_null(False) for emoji in _EMOJI.values()]
    return np.column_stack([found, *pictured])


def _coded(texts: pl.Series) -> pl.Series:
    """Such as "FOw.VPH" for "mum of 3. love my husband"."""
    longest_first = sorted(_codes_of_entries(), key=len, reverse=True)
    phrases = {entry: _joined(entry) for entry in longest_first if _joined(entry) != entry}
    tokens = (
        texts.str.replace_all(f"{LINK}|{HANDLE}", "w")
        .str.replace_all("’", "'", literal=True)
        .str.replace_many(phrases, leftmost=True)
        .str.extract_all(_TOKEN)
    )
    codes = {_joined(entry): code for entry, code in _codes_of_entries().items()}
    codes |= {"'s": "S", ",": ",", "&": "&", "+": "&"}
    token = pl.element()
    other = (
        pl.when(token.str.contains(rf"^[{LETTERS}0-9]")).then(pl.lit("w")).otherwise(pl.lit("."))
    )
    return tokens.list.eval(token.replace_strict(codes, default=other)).list.join("")


def _joined(phrase: str) -> str:
    """As one token."""
    return re.sub("[ .']", "_", phrase)


@cache
def _codes_of_entries() -> dict[str, str]:
    lists = word_lists("descriptions")
    codes = {entry: code for heading, code in _CODES.items() for entry in lists[heading]}
    return codes | {entry: _CHILD_CODES[codes[entry]] for entry in lists["child"]}


@cache
def _roles() -> list[str]:
    return [entry for entry, code in _codes_of_entries().items() if code in _ROLE]
