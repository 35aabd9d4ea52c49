"""The ways in which a run ends early. What it had finished is always kept."""


class EnrichError(RuntimeError):
    """A run cannot go on. The message gives the cause and the fix."""


class TimeIsUp(Exception):
    """The run reached the bound that the user set, which is no failure."""
