"""What `audience` and `compare` return."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import polars as pl

from ...core.collection import Collection
from ..model.model import Provenance
from ..statistics import DECIMALS, Z


@dataclass(frozen=True)
class Share:
    """A share from 0 to 1 with its 95% interval. All three are None where it is withheld."""

    estimate: float | None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Difference:
    """One group's share minus another's, with its 95% interval. None where either is withheld."""

    estimate: float | None
    low: float | None = None
    high: float | None = None

    @staticmethod
    def between(a: Share, b: Share, people: tuple[int, int]) -> Difference:
        """The intervals are squared and added (Zou and Donner, 2008).

        Two samples of one audience differ by chance, so the interval allows for that too.
        """
        match (a.estimate, a.low, a.high, b.estimate, b.low, b.high):
            case float(x), float(x_low), float(x_high), float(y), float(y_low), float(y_high):
                both = (x * people[0] + y * people[1]) / sum(people)
                chance = Z * math.sqrt(both * (1 - both) * (1 / people[0] + 1 / people[1]))
                low = max(x - y - math.hypot(x - x_low, y_high - y, chance), -1.0)
                high = min(x - y + math.hypot(x_high - x, y - y_low, chance), 1.0)
                return Difference(*(round(each, DECIMALS) for each in (x - y, low, high)))
            case _:
                return Difference(None)

    @property
    def clear(self) -> bool:
        """Whether the interval leaves out zero."""
        return (self.low or 0) > 0 or (self.high or 0) < 0


@dataclass(frozen=True)
class Counts:
    """The users read are the sum of the other four."""

    read: int
    left_out: int
    """Bots and organisations."""
    declared: int
    modelled: int
    unknown: int


@dataclass(frozen=True)
class Audience:
    corpus: str
    target: str
    shares: dict[str, Share]
    counts: Counts
    withheld: str | None
    """Why there are no shares."""
    validated: bool
    validation_users: int
    method: str
    training: Provenance
    links: str
    """What the interests rest on: "follow", "mention", or "follow or mention"."""
    interests: pl.DataFrame
    """`facet`, `value`, `users`, `share`: the commonest of each facet. It can be empty.

    The facets are `celebrity`, `account` (one that the store does not know), `occupation`, `genre`,
    `sport`, `country`, `party`, `office` and `famous_for`. A share is of the people who follow
    anybody.
    """
    followed: pl.DataFrame
    """`facet` (`famous_for`, `age_bucket`, `gender`), `value`, `follows`, and their `share`."""
    by: str | None
    breakdown: pl.DataFrame | None
    """A row a cell and class: `value`, `users`, `class`, `estimate`, `low`, `high` and `note`.

    `difference`, `difference_low` and `difference_high` are the cell's share minus the rest's.
    """
    distinctive: pl.DataFrame | None
    """What sets each cell apart from the rest, laid out as in a `Comparison`."""
    notices: tuple[str, ...]
    collections: tuple[Collection, ...] = ()
    """The source, date and sampling of a corpus that `collect` wrote."""

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON."""
        # `rough` marked a share with no interval. None is given, but programs still read the key.
        shares = {name: asdict(share) | {"rough": False} for name, share in self.shares.items()}
        return _plain(self) | {
            "shares": shares,
            "counts": asdict(self.counts),
            "training": self.training.to_dict(),
            "collections": [asdict(each) for each in self.collections],
        }


@dataclass(frozen=True)
class Overlap:
    """The people who are in both audiences. All three are None if there are from 1 to 9."""

    users: int | None
    share_of_a: float | None = None
    share_of_b: float | None = None


@dataclass(frozen=True)
class Comparison:
    a: Audience
    b: Audience
    difference: dict[str, Difference]
    """A minus B, for each class that both show."""
    overlap: Overlap
    distinctive: pl.DataFrame
    """`group` ("a" or "b"), `facet`, `value`, `users`, `share` and `other_share`, strongest first.

    Only what chance does not explain is listed. `other_share` is null if it is of 1 to 9 people.
    """
    notices: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON."""
        differences = self.difference.items()
        return _plain(self) | {
            "a": self.a.to_dict(),
            "b": self.b.to_dict(),
            "difference": {
                name: asdict(each) | {"clear": each.clear} for name, each in differences
            },
            "overlap": asdict(self.overlap),
        }


def _plain(result: Audience | Comparison) -> dict[str, Any]:
    return {
        name: value.to_dicts() if isinstance(value, pl.DataFrame) else value
        for name, value in vars(result).items()
    }
