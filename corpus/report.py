"""What a read understood of each file, and what it left out."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..core.collection import Collection
from ..core.errors import InputError

NOT_A_TABLE = "files that hold no table of a corpus"
DELETED = "deleted posts and follows"
OPTED_OUT = "users who asked not to be shown to logged-out viewers"
PRIVATE = "private messages and followers-only posts"
UNKNOWN_KIND = "records of an unknown kind"
_ENOUGH_TO_JUDGE = 10_000


@dataclass(frozen=True)
class TableRead:
    """The rows of one table that one file gave."""

    file: str
    format: str
    table: str
    rows: int
    columns: Mapping[str, str]
    """Our name for a column, then the file's. Empty for a platform's own format."""
    labels: tuple[str, ...]
    """The file's own columns that are kept with its users or posts."""
    unused_columns: tuple[str, ...]


@dataclass(frozen=True)
class Skipped:
    """Rows, values or files that were left out for one reason."""

    reason: str
    count: int
    first: str | None
    """Where the first of them is."""

    def __str__(self) -> str:
        return f"{self.reason}: {self.count:,}" + (f" (first: {self.first})" if self.first else "")


@dataclass(frozen=True)
class ReadReport:
    tables: tuple[TableRead, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    assumed: tuple[str, ...] = ()
    collections: tuple[Collection, ...] = ()


@dataclass
class _Tally:
    """How much of one column could not be read."""

    table: str
    filled: int = 0
    wrong: int = 0
    message: str = ""

    def check(self) -> None:
        if 2 * self.wrong > self.filled:
            more = f" {self.wrong:,} of its {self.filled:,} values cannot be read."
            raise InputError(self.message + (more if self.wrong > 1 else ""))


@dataclass
class Notes:
    """A report in the making."""

    collections: list[Collection] = field(default_factory=list)
    _tables: dict[tuple[str, str, str], TableRead] = field(default_factory=dict)
    _skipped: dict[str, Skipped] = field(default_factory=dict)
    _assumed: dict[str, None] = field(default_factory=dict)
    _tallies: dict[tuple[str, str], _Tally] = field(default_factory=dict)

    def read(self, table: TableRead) -> None:
        key = (table.file, table.format, table.table)
        earlier = self._tables[key].rows if key in self._tables else 0
        self._tables[key] = replace(table, rows=earlier + table.rows)

    def skip(self, reason: str, first: str | None = None, count: int = 1) -> None:
        if count:
            earlier = self._skipped.get(reason, Skipped(reason, 0, first))
            self._skipped[reason] = replace(earlier, count=earlier.count + count)

    def tally(
        self, column: tuple[str, str], table: str, filled: int, odd: Skipped, problem: str
    ) -> None:
        """Count a file's odd cells in one column. If they are most of it, the read fails."""
        tally = self._tallies.setdefault(column, _Tally(table))
        if tally.table != table:  # The same rows, read as users and again as accounts.
            return
        self.skip(odd.reason, odd.first, odd.count)
        tally.filled, tally.wrong = tally.filled + filled, tally.wrong + odd.count
        if odd.count and not tally.message:
            tally.message = f"{odd.first} in column {column[1]!r} {problem}"
        if tally.wrong > _ENOUGH_TO_JUDGE:
            tally.check()

    def assume(self, sentence: str) -> None:
        self._assumed[sentence] = None

    def report(self) -> ReadReport:
        for tally in self._tallies.values():
            tally.check()
        parts = self._tables.values(), self._skipped.values(), self._assumed, self.collections
        return ReadReport(*map(tuple[Any, ...], parts))
