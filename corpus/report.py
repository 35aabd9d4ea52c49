"""What a read understood of each file, and what it left out."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ..core.collection import Collection

NOT_A_TABLE = "files that hold no table of a corpus"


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
class Notes:
    """A report in the making."""

    collections: list[Collection] = field(default_factory=list)
    _tables: dict[tuple[str, str, str], TableRead] = field(default_factory=dict)
    _skipped: dict[str, Skipped] = field(default_factory=dict)
    _assumed: dict[str, None] = field(default_factory=dict)

    def read(self, table: TableRead) -> None:
        key = (table.file, table.format, table.table)
        earlier = self._tables[key].rows if key in self._tables else 0
        self._tables[key] = replace(table, rows=earlier + table.rows)

    def skip(self, reason: str, first: str | None = None, count: int = 1) -> None:
        if count:
            earlier = self._skipped.get(reason, Skipped(reason, 0, first))
            self._skipped[reason] = replace(earlier, count=earlier.count + count)

    def assume(self, sentence: str) -> None:
        self._assumed[sentence] = None

    def report(self) -> ReadReport:
        return ReadReport(
            tuple(self._tables.values()),
            tuple(self._skipped.values()),
            tuple(self._assumed),
            tuple(self.collections),
        )
