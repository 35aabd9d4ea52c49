"""How names compare in a search."""

import unicodedata


def name_key(name: str) -> str:
    """Without case or accents, so that "beyonce" finds "Beyoncé"."""
    if name.isascii():
        return name.lower()
    decomposed = unicodedata.normalize("NFKD", name.casefold())
    return "".join(letter for letter in decomposed if not unicodedata.combining(letter)).lower()
