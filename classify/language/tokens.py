"""What a token is. The patterns are for polars, whose regular expressions are Rust's."""

import re
from string import ascii_lowercase

import polars as pl

_URL = r"(?i:https?://|www\.)\S*[\w/]"
_HOST = r"[a-z0-9-]*(?:\.[a-z0-9-]*[a-z0-9])+"
# Bluesky's handles are host names, and Mastodon's end in one.
_HANDLE = rf"@\w+(?:@?{_HOST})?"
_HASHTAG = r"#\w+"

_PICTURE = r"\p{Extended_Pictographic}[\x{FE0E}\x{FE0F}\p{Emoji_Modifier}\x{E0020}-\x{E007F}]*"
_FLAG = r"\p{Regional_Indicator}{2}"
_KEYCAP = r"[0-9#*]\x{FE0F}?\x{20E3}"
EMOJI = rf"{_KEYCAP}|{_FLAG}|{_PICTURE}(?:\x{{200D}}{_PICTURE})*"
EMOJI_VARIANT = r"[\x{FE0E}\x{FE0F}\p{Emoji_Modifier}]"
"""A skin tone or a style, which leaves an emoji's meaning as it is."""

# These expressions have no back-references, so each letter's run is spelt out.
DOUBLED, TRIPLED = ("|".join(letter * n for letter in ascii_lowercase) for n in (2, 3))

_END = r"(?-u:\b)"
_FACE = rf">?[:;=]['’]?[-^]?(?:\)+|\(+|[\]\[/\\|*]|(?:[Dd]+|[Pp]+|[Oo]+|[Ss3]){_END})"
_MIRRORED_FACE = r"^\(+-?[:;]$"
_UPRIGHT_FACE = r"\^[_.-]*\^|-[_.]+-|>[_.]*<|;[_-];|\*[_-]\*|\\[om]/"
_HEART = rf"</?3+{_END}"
EMOTICON = f"{_FACE}|{_MIRRORED_FACE}|{_UPRIGHT_FACE}|{_HEART}"

_NUMBER = r"[0-9]+(?:[.,:/][0-9]+)+"
# Not \w, which would take an emoji's joiner or variation selector for a letter.
_LETTERS = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}_--\p{Variation_Selector}]*"
_WORD = rf"{_LETTERS}(?:['’]{_LETTERS})*"
_PUNCTUATION = r"[.!?…]+|,+|[-–—]+|_+|\*+|~+|>+|\$+|\++"

TOKEN_PATTERN = "|".join(
    (_URL, EMOJI, _HANDLE, _HASHTAG, EMOTICON, _NUMBER, _WORD, _PUNCTUATION, r"\S")
)
"""For ``str.extract_all`` on text without white space. Every character falls in one token."""
_MOST_LISTED = 2_000


def tokens_of(chunks: pl.Series) -> pl.Series:
    """The list of tokens in each text without white space.

    Most of the time would go to building an automaton for all of Unicode's letters, so the
    pattern's large classes are first narrowed to the characters that these texts have.
    """
    others = chunks.filter(chunks.str.len_bytes() > chunks.str.len_chars()).str.join().item()
    present = "".join(sorted(each for each in set(others) if not each.isascii()))
    pattern = TOKEN_PATTERN
    if len(present) <= _MOST_LISTED:
        pattern = re.sub(
            r"\\w|\\p\{[LMN]\}", lambda all_: f"[{all_[0]}&&[[:ascii:]{present}]]", pattern
        )
    return chunks.str.extract_all(pattern)
