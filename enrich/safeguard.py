"""Telling ordinary edits from a wrong or half-loaded endpoint."""

from dataclasses import dataclass

from ..core.errors import EnrichError

_ORDINARY = 2
"""So few losses are no sign of anything, even in a small store, unless they are all that it has."""


@dataclass(frozen=True)
class Safeguard:
    source: str
    max_percent: float

    def allows(self, lost: int, of: int) -> bool:
        return lost * 100 <= self.max_percent * of or not (lost > _ORDINARY or lost == of > 1)

    def check(self, lost: int, of: int, what: str) -> None:
        if not self.allows(lost, of):
            raise EnrichError(
                f"{self.source} lacks {lost:,} of {of:,} {what}, so it may be the wrong endpoint "
                "or only half loaded. None of them was changed. Check --sparql-endpoint; if the "
                "loss is real, allow it with --max-unmatch 100."
            )
