"""Finding a table's header, and knowing its columns by the names that people give them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import polars as pl

from ...core.errors import InputError
from ...core.platforms import PLATFORM_NAMES
from ..data import load
from ..io import limits
from ..io.chunks import Chunk, Origin, literal_name

Names = Mapping[str, Sequence[str]]
"""For each of our columns, the folded names that it goes by, the most trusted first."""
TOP_ROWS = 30
"""How far down a header is looked for."""
_FAMOUS_HANDLES = {*PLATFORM_NAMES, "time"}
Row = Sequence[str | None]


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _spellings(name: str, parts: Names) -> list[str]:
    part = re.search(r"\{(\w+)\}", name)
    names = [name.replace(part[0], each) for each in parts[part[1]]] if part else [name]
    # A bare "x" is as likely to be a coordinate, or R's row names.
    return [fold(each) for each in names if each != "x"]


def _load() -> dict[str, Names]:
    sections = load("columns")
    parts = sections.pop("parts") | {"platform": list(PLATFORM_NAMES)}
    return {
        section: {
            ours: [each for name in theirs for each in _spellings(name, parts)]
            for ours, theirs in names.items()
        }
        for section, names in sections.items()
    }


def _author_names(profile: Names) -> Names:
    """On a post's row, a bare id or URL is the post's."""
    of_the_post = {"id", "idstr", "url", "link", "note", "wikidata"}
    names = {
        f"author_{ours}" if ours == "id" else ours: [
            prefix + name
            for name in theirs
            for prefix in ("user", "author", "account", "")
            if name not in ("url", "link") and (prefix or name not in of_the_post)
        ]
        for ours, theirs in profile.items()
    }
    names["name"] = [*names["name"], "username"]
    return names


_SECTIONS = _load()
PROFILE = _SECTIONS["profile"]
ACCOUNT: Names = {
    ours: PROFILE[ours]
    for ours in ("handle", "id", "platform", "followers", "verified", "verified_type")
}
USERS: Names = {**_SECTIONS["users"], **PROFILE}
POSTS: Names = {**_SECTIONS["posts"], **_author_names(PROFILE)}
FOLLOWED: Names = {
    ours: [*_SECTIONS["followed"].get(ours, ()), *names] for ours, names in ACCOUNT.items()
}
LINKS = _SECTIONS["links"]["post"]
SIGNS = {name: platform for platform, names in _SECTIONS["signs"].items() for name in names}
FOLLOW_EDGES = _SECTIONS["follows"]
_KNOWN = {
    name for names in (USERS, POSTS, FOLLOW_EDGES) for each in names.values() for name in each
}


def platform_of(column: str) -> str | None:
    """The platform that a column of handles is named after, as "Instagram handle" is."""
    name = fold(column)
    if name in ("acct", "accountacct", "accountaddress"):
        return "mastodon"
    starts = (start for start in PLATFORM_NAMES if start != "x" or name in PROFILE["handle"])
    return next((PLATFORM_NAMES[start] for start in starts if name.startswith(start)), None)


def count_known(header: Iterable[str | None], chosen: Mapping[str, str]) -> int:
    """How much a row looks like a header."""
    names = {fold(name[:100]) for name in header if name and not name.startswith("@")}
    return len(names & _KNOWN | names & {fold(name) for name in chosen.values() if name})


def match(header: Iterable[str], names: Names, chosen: Mapping[str, str]) -> dict[str, str]:
    """Our name, then the file's. A column serves once, and the user's choice comes first."""
    free: dict[str, list[str]] = {}
    # Of "username" and "user_name", the first is the handle and the second the display name.
    for name in sorted(header, key=lambda name: len(name.strip())):
        free.setdefault(fold(name), []).append(name)
    found = {
        ours: free[fold(theirs)][0]
        for ours, theirs in chosen.items()
        if ours in names and theirs and fold(theirs) in free
    }
    for ours, name in found.items():
        # A name that is made the key is still a name.
        if ours != "user" or fold(name) not in PROFILE["name"] or "name" not in names:
            free.pop(fold(name), None)
    for ours, spellings in names.items():
        if (
            ours not in found
            and chosen.get(ours) != ""
            and (spelling := next(filter(free.get, spellings), None))
        ):
            found[ours] = free[spelling].pop(0)
    return found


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
    values = first.rle().struct["value"]
    if (values.str.contains(r"^[\s=`-]*$").fill_null(True) | (values == first.name)).any():
        texts = [column.cast(pl.String).str.strip_chars().fill_null("") for column in chunk.cells]
        empty = pl.all_horizontal(text.str.contains(r"^[=`-]*$") for text in texts)
        header = pl.all_horizontal(
            (text == text.name) | text.name.startswith("_") for text in texts
        )
        chunk = chunk.filter(pl.select(~(empty | header)).to_series())
    return chunk.filter(chunk.lines < chunk.lines[-1]) if _ends_in_totals(chunk.cells) else chunk


def _ends_in_totals(cells: pl.DataFrame) -> bool:
    """@Total is a real account, so the row must also add up the rows above it."""
    if cells.height < 3 or not re.fullmatch("(grand)?totals?|sum", fold(str(cells[-1, 0])[:20])):
        return False
    digits = cells.select(pl.all().cast(pl.String).str.replace_all(r"[,\s]", ""))
    numbers = digits.cast(pl.Float64, strict=False)
    return any(column[-1] and column[-1] == column[:-1].sum() for column in numbers)
