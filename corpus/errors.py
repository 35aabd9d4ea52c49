"""The error for anything that the user can put right in their files or options."""


class InputError(ValueError):
    """Bad input or usage. The message names the place, the cause and the fix."""
