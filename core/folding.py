"""How names compare in a search."""

import unicodedata

# Unicode does not count a stroke as an accent.
_STROKED = str.maketrans("łøđħı", "lodhi")


def name_key(name: str) -> str:
    """Without case or accents, so that "beyonce" finds "Beyoncé"."""
    if name.isascii():
        return name.lower()
    decomposed = unicodedata.normalize("NFKD", name.casefold()).translate(_STROKED)
    return "".join(letter for letter in decomposed if not unicodedata.combining(letter)).lower()
