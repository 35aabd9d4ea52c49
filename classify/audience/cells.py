"""Which cell of a breakdown each user is in: by columns of the users or of their posts."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from ...core.choices import Several, listed
from ...core.collection import AUDIENCE, BETWEEN_AUDIENCES
from ...core.errors import InputError, option
from ...corpus.tables import Corpus
from ..statistics import SMALLEST_CELL

_PERIODS = {"day": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}
_SYNONYMS = {"language": "lang", "lang": "language"}
_MOST_NUMBERS = 12
"""A column with more distinct numbers than this is put in bands."""
_BANDS = 5


@dataclass(frozen=True)
class Cells:
    values: pl.Series
    """One for each user, or null. The series is named after the columns."""
    order: list[str]
    """Of the values, where they have one of their own, as bands and months do."""
    separator: str | None = None
    """Between the values of a user who is in several cells."""


def cells_by(corpus: Corpus, by: Several) -> Cells | None:
    """Each of `by` is a column's name, and then any edges of its bands, as in `age:18:30`."""
    given = [by] if isinstance(by, str) else by or ()
    names = [n for text in given for n in ([text] if _find(corpus.users, text) else listed(text))]
    parts = [_cells(corpus, name) for name in dict.fromkeys(names)]
    if len(parts) < 2:
        return next(iter(parts), None)
    values = pl.concat_str((part.values.fill_null("(blank)") for part in parts), separator=", ")
    name = " and ".join(part.values.name for part in parts)
    return Cells(pl.select(values.alias(name)).to_series(), [])


def without_small_overlaps(cells: pl.Series, counted: np.ndarray) -> pl.Series:
    """Each user's list of cells, cut to one of them where subtraction would single out a few.

    Adding and subtracting cells and the whole can isolate the users who are in exactly the same
    cells. So each such group of a cell that overlaps another needs enough `counted` users.
    """
    groups = defaultdict[tuple[str, ...], list[int]](list)
    for row, names in enumerate(cells.to_list()):
        groups[tuple(sorted(names or ()))].append(row)

    def lacking(names: tuple[str, ...]) -> int:
        rows = groups.get(names)
        return max(SMALLEST_CELL - int(counted[rows].sum()), 0) if rows else 0

    while overlaps := [names for names in groups if len(names) > 1]:
        if small := list(filter(lacking, overlaps)):
            for names in small:
                for row in groups.pop(names):
                    groups[(names[row % len(names)],)].append(row)
        elif short := [(name, names) for names in overlaps for name in names if lacking((name,))]:
            name, names = short[0]
            moved = [row for row in groups[names] if counted[row]][: lacking((name,))]
            groups[names] = [row for row in groups[names] if row not in moved]
            groups[(name,)] += moved
        else:
            break
    kept = {row: list(names) or None for names, rows in groups.items() for row in rows}
    return pl.Series(cells.name, [kept[row] for row in range(len(cells))], cells.dtype)


def _cells(corpus: Corpus, text: str) -> Cells:
    name, *edges = [text] if _find(corpus.users, text) else text.split(":")
    column = _column(corpus, name).cast(pl.String).str.strip_chars().replace("", None).rename(name)
    if corpus.collections and name.casefold() == AUDIENCE:
        return Cells(column, [], BETWEEN_AUDIENCES)
    numbers = column.cast(pl.Float64, strict=False).replace([np.nan, np.inf, -np.inf], None)
    if edges:
        return _banded(numbers, _given_edges(text, edges, numbers))
    distinct = column.drop_nulls().unique()
    # A few cells such as "n/a" do not stop a column from being one of numbers.
    if numbers.count() < 0.95 * column.count():
        return Cells(column, distinct.sort().to_list() if name.casefold() in _PERIODS else [])
    if len(distinct) > _MOST_NUMBERS:
        return _banded(numbers, _round_quantiles(numbers.drop_nulls().to_numpy()))
    order = distinct.cast(pl.Float64, strict=False).arg_sort(nulls_last=True)
    return Cells(column, distinct.gather(order).to_list())


def _column(corpus: Corpus, name: str) -> pl.Series:
    users, posts = corpus.users, corpus.posts
    for spelling in name, _SYNONYMS.get(name.casefold(), name):
        if found := _find(users, spelling):
            return users[found]
        if found := _find(posts, spelling):
            return _commonest(corpus, pl.col(found))
    if period := _PERIODS.get(name.casefold()):
        values = _commonest(corpus, pl.col("created_at").dt.strftime(period))
        if not values.count():
            raise InputError(f"{option('by', name)} needs posts with dates, and there are none.")
        return values
    filled = ", ".join(each.name for each in users if each.count())
    of_posts = [each for each in posts.collect_schema() if each not in ("user", "text", "id")]
    raise InputError(
        f"{option('by')}: there is no column {name!r}. The users have {filled}, and the posts have "
        f"{', '.join([*of_posts, *_PERIODS])}."
    )


def _find(table: pl.DataFrame | pl.LazyFrame, name: str) -> str | None:
    columns = sorted(table.collect_schema(), key=lambda column: column != name)
    return next((each for each in columns if each.casefold() == name.strip().casefold()), None)


def _commonest(corpus: Corpus, value: pl.Expr) -> pl.Series:
    """Each user's, among their posts. One cell a user is what keeps subtraction harmless."""
    counts = corpus.posts.select("user", value=value.cast(pl.String)).drop_nulls()
    counts = counts.group_by("user", "value").len().collect(engine="streaming")
    # A tie is broken by lot, so that it favours no value.
    lot = pl.struct("user", "value").hash()
    best = counts.sort("len", lot, descending=True).unique("user", keep="first")
    return corpus.users.select("user").join(best, "user", "left", maintain_order="left")["value"]


def _given_edges(text: str, edges: list[str], numbers: pl.Series) -> list[float]:
    given = pl.Series(edges).str.strip_chars().cast(pl.Float64, strict=False)
    if not given.is_finite().fill_null(False).all() or not numbers.count():
        raise InputError(
            f"{option('by', text)}: bands need a column of numbers, and numbers for their edges, "
            f"such as {option('by', 'followers:100:1000')}."
        )
    return given.unique().sort().to_list()


def _round_quantiles(numbers: np.ndarray) -> list[float]:
    """Edges of bands of about one size, each as round as its neighbours allow."""
    marks = np.unique(np.quantile(numbers, np.linspace(0, 1, _BANDS + 1), method="nearest"))
    if len(marks) < 3:
        return [float(numbers[numbers > marks[0]].min(initial=marks[-1]))]
    gaps = np.diff(marks)
    digits = -np.floor(np.log10(np.minimum(gaps[:-1], gaps[1:]))).astype(int)
    return sorted({round(float(m), int(d)) for m, d in zip(marks[1:-1], digits, strict=True)})


def _banded(numbers: pl.Series, edges: list[float]) -> Cells:
    spelt = [np.format_float_positional(edge, trim="-") for edge in edges]
    between = (f"{low} to under {high}" for low, high in pairwise(spelt))
    labels = [f"under {spelt[0]}", *between, f"{spelt[-1]} or more"]
    places = pl.Series(np.searchsorted(edges, numbers.to_numpy(), side="right"))
    return Cells(
        pl.Series(numbers.name, labels).gather(places.set(numbers.is_null(), None)), labels
    )
