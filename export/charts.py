"""The geometry of the charts. `templates/charts.html` draws them as tables and inline SVG."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..core.attributes import UNKNOWN


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    share: float
    length: float
    """As a part of the full width."""
    url: str | None = None


def bars(counts: Mapping[str, int], url: Callable[[str], str] | None = None) -> list[Bar]:
    """Each count as a share of their sum, with the longest bar at full width."""
    total, longest = sum(counts.values()) or 1, max(counts.values(), default=0) or 1
    return [
        Bar(label, count, count / total, count / longest, url(label) if url else None)
        for label, count in counts.items()
    ]


def part_bar(label: str, count: int, whole: int) -> Bar:
    """A count on a scale where the full width is its whole."""
    share = count / whole if whole else 0.0
    return Bar(label, count, share, share)


def largest_first(counts: Mapping[str, int]) -> dict[str, int]:
    """Without the empty ones, and with the unknown last whatever its size."""
    ranked = sorted(counts.items(), key=lambda pair: (pair[0] == UNKNOWN, -pair[1]))
    return {label: count for label, count in ranked if count}


def grouped(rows: Iterable[Mapping[str, Any]], column: str) -> dict[Any, list[Mapping[str, Any]]]:
    """Rows by their value in a column, in order of appearance, which Jinja's groupby loses."""
    groups: dict[Any, list[Mapping[str, Any]]] = {}
    for row in rows:
        groups.setdefault(row[column], []).append(row)
    return groups


def counts_of(rows: Iterable[Mapping[str, Any]], label: str, count: str) -> dict[str, int]:
    return {UNKNOWN if row[label] is None else row[label]: row[count] for row in rows}


def shares_of_users(rows: Iterable[Mapping[str, Any]]) -> list[Bar]:
    """Rows of `value`, `users` and `share`, on a scale where the full width is everybody."""
    return [Bar(row["value"], row["users"], row["share"], row["share"]) for row in rows]


def axis_start(shares: Iterable[float]) -> float:
    """Where a scale that ends at 100% starts: at a half, unless something lies below that."""
    return 0.5 if min(shares, default=0) >= 0.5 else 0.0
