"""The errors for a store that cannot be used."""

from ..corpus.errors import InputError


class StoreError(RuntimeError):
    """The database is unreachable, damaged or too new. The message says which."""


class NoStoreError(InputError):
    def __init__(self, location: str) -> None:
        self.location = location
        super().__init__(
            f"There is no store at {location}. Create one with `entourage enrich PATH`, "
            "or name another with --db."
        )
