"""Names reduced to plain letters, and how they compare in a search."""

import re
import unicodedata

_SPELT_OUT = """
    ß=ss æ=ae ø=o œ=oe ł=l đ=d ð=d þ=th ı=i ħ=h
    а=a б=b в=v г=g д=d е=e є=e ж=zh з=z и=i і=i ј=j к=k л=l м=m н=n о=o п=p р=r с=s т=t у=u ф=f
    х=kh ц=ts ч=ch ш=sh щ=shch ъ= ы=y ь= э=e ю=yu я=ya
"""
PLAIN_LETTERS = {pair[0]: pair[2:] for pair in _SPELT_OUT.split()}
"""For the letters that are more than a plain one with an accent."""

_PLAIN = str.maketrans(PLAIN_LETTERS)
# Apostrophes and hyphens have several forms, and a phone's keyboard picks its own.
_HYPHENS = "\u2010-\u2014-"
_PUNCTUATION = re.compile(f"[.,/!?\"'`\u02bb\u02bc\u2018\u2019\u201c\u201d{_HYPHENS}]")
_BETWEEN_INITIALS = re.compile(r"(?<=\b[a-z]) (?=[a-z]\b)")
_BETWEEN_WORDS = re.compile(rf"[\s,./{_HYPHENS}]")


def name_key(name: str) -> str:
    """Without case, accents or punctuation, and with initials joined: "jk rowling", "obrien".

    The store keeps these keys, and makes them anew when it is migrated. So a change here needs a
    revision in migrations/, even an empty one.
    """
    plain = _plain(name)
    words = _PUNCTUATION.sub("", plain).split()
    return _BETWEEN_INITIALS.sub("", " ".join(words)) or plain


def search_words(text: str) -> list[str]:
    """What a name's key must contain, in any order, for this text to find it."""
    words = (_PUNCTUATION.sub("", word) for word in _BETWEEN_WORDS.split(_plain(text)))
    return [word for word in words if word] or [name_key(text) or text]


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    # NFKD would make a space of the acute accent, which some keyboards give for an apostrophe.
    decomposed = unicodedata.normalize("NFKD", text.replace("\u00b4", "'")).casefold()
    return "".join(each for each in decomposed if not unicodedata.combining(each)).translate(_PLAIN)
