"""Finding a table's header below any title, and the rows of data below it."""

from collections.abc import Mapping, Sequence

import polars as pl

from ...core.errors import InputError
from ...core.platforms import PLATFORM_NAMES
from .. import limits
from ..chunks import Chunk, Origin, literal_name
from ..columns import count_known, fold

TOP_ROWS = 30
"""How far down a header is looked for."""
_FAMOUS_HANDLES = {*PLATFORM_NAMES, "time"}
Row = Sequence[str | None]


def filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell and cell.strip()]


def find_header(rows: Sequence[Row], chosen: Mapping[str, str]) -> int | None:
    """The position of the row with the most known names. None for a list with no header."""
    width = max((len(filled(row)) for row in rows), default=0)
    # A title can be a known name too, but it is narrower than its table.
    scores = [(count_known(row, chosen), len(filled(row))) for row in rows]
    best = max(range(len(rows)), key=lambda n: (scores[n][0] > 0, sum(scores[n])), default=None)
    if best is None or scores[best][0] == 0:
        return None
    if width > 1 or count_known(rows[best], {}) == 0:
        return best
    # In a list, "twitter" or "name" can be one of the handles.
    above = [cell for row in rows[:best] for cell in filled(row)]
    only_titles = all(" " in cell or cell.startswith("#") for cell in above)
    name = fold(filled(rows[best])[0])
    is_unmistakable = best < 3 and name in ("handle", "screenname", "username")
    below = [cell for row in rows[best + 1 :] for cell in filled(row)]
    stands_out = bool(below) and all(cell.startswith(("@", "http")) for cell in below)
    is_a_handle = name in _FAMOUS_HANDLES and not (stands_out and name in PLATFORM_NAMES)
    return best if is_unmistakable or (only_titles and not is_a_handle) else None


def column_names(header: Row, origin: Origin) -> list[str]:
    """Blank and repeated names are replaced, unless a repeat makes a column ambiguous."""
    limits.check_columns(origin.name, len(header))
    names: dict[str, None] = {}
    for position, cell in enumerate(header, start=1):
        name = literal_name((cell or "").strip())
        if name in names and fold(name) in ("user", "handle", "text", "gender", "followers"):
            raise InputError(f"{origin.name} has two columns called {name!r}. Rename one.")
        while not name or name in names:
            name = f"_{name}{position}"
        names[name] = None
    return list(names)


def data_rows(chunk: Chunk) -> Chunk:
    """Without empty rows, ruled lines, a row of totals, or the header again in joined files."""
    first = chunk.cells.to_series().cast(pl.String)
    suspect = first.str.contains(r"^[\s=`-]*$").fill_null(True) | (first == first.name)
    if suspect.any():
        texts = [column.cast(pl.String).str.strip_chars().fill_null("") for column in chunk.cells]
        empty = pl.all_horizontal(text.str.contains(r"^(?:[=`-]{3,})?$") for text in texts)
        header = pl.all_horizontal(
            (text == text.name) | text.name.startswith("_") for text in texts
        )
        chunk = chunk.filter(pl.select(~(empty | header)).to_series())
    return chunk.filter(chunk.lines < chunk.lines[-1]) if _ends_in_totals(chunk.cells) else chunk


def _ends_in_totals(cells: pl.DataFrame) -> bool:
    """@Total is a real account, so the row must also add up the rows above it."""
    if cells.height < 3 or fold(str(cells[-1, 0])[:20]) not in (
        "total",
        "totals",
        "grandtotal",
        "sum",
    ):
        return False
    digits = cells.select(pl.all().cast(pl.String).str.replace_all(r"[,\s]", ""))
    numbers = digits.cast(pl.Float64, strict=False)
    return any(column[-1] and column[-1] == column[:-1].sum() for column in numbers)
