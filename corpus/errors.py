"""The error for anything that the user can put right in their files or options."""


class InputError(ValueError):
    """Bad input or usage. The message names the place, the cause and the fix."""


class NotATableError(InputError):
    """A file that holds none of a corpus's tables. In a folder, it is passed over."""
