"""The one parser of a choice among names, for options, filters and corrections alike."""

import re
from collections.abc import Iterable, Mapping

from .attributes import FamousFor, Kind
from .errors import InputError

type Several = str | Iterable[str] | None
"""One value, several between commas, or a list."""


_SYNONYMS = {
    "age": "age_bucket",
    "category": "famous_for",
    "organization": Kind.ORGANISATION,
    "science": FamousFor.SCIENCE,
    "scienceandtechnology": FamousFor.SCIENCE,
}


def choose[Name: str](
    text: str, choices: Iterable[Name], what: str, synonyms: Mapping[str, str] = _SYNONYMS
) -> Name:
    """The choice that the text names, whatever its case, spaces and punctuation."""
    named = {_squeezed(choice): choice for choice in choices}
    wanted = _squeezed(text)
    if found := named.get(wanted) or named.get(_squeezed(synonyms.get(wanted, wanted))):
        return found
    raise InputError(f"Unknown {what} {text!r}. Use one of {', '.join(named.values())}.")


def listed(several: Several) -> list[str]:
    """Each value once, in order."""
    texts = [several] if isinstance(several, str) else several or ()
    parts = (part.strip() for text in texts for part in text.split(","))
    return list(dict.fromkeys(filter(None, parts)))


def _squeezed(text: str) -> str:
    # A "+" typed into a URL arrives as a space, so "50+" has to compare without it.
    return re.sub(r"[^\w<>]|_", "", text.casefold())
