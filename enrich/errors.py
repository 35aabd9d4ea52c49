"""The failures that end a run."""


class EnrichError(RuntimeError):
    """A run cannot go on. What it had finished is kept; the message gives the cause and the fix."""
