"""The error for anything that the user can put right in their files or options."""

NO_DISPLAY_NAMES = (
    "Display names alone are never matched, because many people share one: add a column called "
    "wikidata with each one's item, such as Q42."
)


class InputError(ValueError):
    """Bad input or usage. The message names the place, the cause and the fix."""


class NotATableError(InputError):
    """A file that holds none of a corpus's tables. In a folder, it is passed over."""
