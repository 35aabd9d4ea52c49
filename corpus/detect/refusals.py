"""Tables that could only be read by a guess, and the option that would settle each."""

import re
from collections.abc import Mapping

from ...core.errors import NO_DISPLAY_NAMES, InputError, NotATableError, option
from ...core.platforms import CHANNEL_ID
from ..io.chunks import Chunk
from ..options import ReadOptions, Table, column_option, table_option
from .columns import PROFILE, fold, match
from .contents import HANDLE, NESTED, PROSE, first_with, has_several, share
from .file_names import names_an_audience, table_named

_Found = Mapping[str, str]
WHO = re.compile(
    r"(?i)user|(?<!type)name|author|handle|account|channel|profile|insta|twit|who|nick"
)
"""Words that make a column worth suggesting. Flags and codes look like handles too."""


def check(chunk: Chunk, table: Table, found: _Found, options: ReadOptions, *, lone: bool) -> None:
    """``found`` has our name for a column, then the file's."""
    origin = chunk.origin
    if table is Table.POSTS:
        _check_posts(chunk, found, options)
        return
    is_said = bool(options.table or origin.table or origin.path.stem.lower() in tuple(Table))
    if not (table is Table.USERS and "user" in found):
        _check_key(
            chunk, table, found, is_said or table is Table.FOLLOWS or "id" in options.columns
        )
    if table is Table.FOLLOWS:
        is_said = "user" in found or "handle" in options.columns
    if not is_said:
        _check_one_a_row(chunk, table, found)
    are_labels = "gender" in found and not lone
    if table is Table.USERS and not (is_said or are_labels) and (text := unread_text(chunk, found)):
        raise InputError(
            f"{origin.name} has text in column {text!r}, but would give no posts. If it holds "
            f"posts, use {column_option('text', text)}. If not, use {table_option('users')} or "
            f"{table_option('accounts')}."
        )


def unread_text(chunk: Chunk, found: _Found) -> str | None:
    """A column of sentences, in a table that does not show itself to be one of profiles."""
    path, header = chunk.origin.path, chunk.cells.columns
    profile = match(header, {**PROFILE, "notes": ["notes", "remarks"], "basis": ["basis"]}, {})
    is_named = table_named(path) in (Table.USERS, Table.ACCOUNTS) or names_an_audience(path)
    if is_named or profile.keys() & {"bio", "wikidata", "basis"}:
        return None
    return first_with(chunk.cells, PROSE, [*found.values(), *profile.values()])


def _check_posts(chunk: Chunk, found: _Found, options: ReadOptions) -> None:
    name = chunk.origin.name
    is_blank = "text" in found and not chunk.cells[found["text"]].count()
    if "text" not in found or (is_blank and first_with(chunk.cells, PROSE, found.values())):
        raise InputError(f"{name} has no column of text. {_use('text', chunk, found)}")
    if not found.keys() & {"user", "author_id", "handle", "link"} and options.table != Table.POSTS:
        raise InputError(
            f"{name} has no column for the author. {_use('user', chunk, found)} If each file is "
            f"one user's and is named after them, use {table_option('posts')}."
        )


def _check_key(chunk: Chunk, table: Table, found: _Found, is_said: bool) -> None:
    """A table of users, accounts or follows must say whom each row is about."""
    cells, origin, profile = chunk.cells, chunk.origin, match(chunk.cells.columns, PROFILE, {})
    keys = found.keys() & {"handle", "id", "account", "wikidata"}
    # Videos, places and products have these too.
    weak = {"location", "bio"} if "title" in map(fold, cells.columns) else {"location"}
    if not keys:
        fix = _use("handle", chunk, {**profile, **found}, table)
        problem = f"has no column of handles or ids. {fix}"
        problem += f" {NO_DISPLAY_NAMES}" if "name" in {*profile, *found} else ""
    elif keys == profile.keys() - weak == {"id"} and fold(found["id"]) == "id" and not is_said:
        is_a_list = cells.width == 1 and not origin.format.startswith("JSON")
        if is_a_list or share(cells[found["id"]], f"^did:|^{CHANNEL_ID}$"):
            return
        problem = "has an id, but nothing shows that it is an account's. "
        problem += f"{_use('handle', chunk, found)} If it is, use {table_option(table)}."
    else:
        return
    raise (InputError if "gender" in profile else NotATableError)(f"{origin.name} {problem}")


def _check_one_a_row(chunk: Chunk, table: Table, found: _Found) -> None:
    """Rows taken for one account each may be posts or follows, under names that are not known."""
    cells, profile = chunk.cells, match(chunk.cells.columns, PROFILE, {})
    keys = [found[ours] for ours in ("user", "id", "handle") if ours in found]
    known = {*found.values(), *profile.values()} - {*keys[1:], profile.get("bio")}
    for other in cells.drop(known) if keys and cells[keys[0]].is_duplicated().any() else ():
        has_words = other.name in keys or fold(other.name).endswith("id") or share(other, r"^\D")
        if has_words and has_several(cells[keys[0]], other):
            account = "id" if share(other, r"^x?\d+$") == 1 else "handle"
            parties = option("columns", {"user": keys[0], account: other.name}, flag="--column")
            fixes = [
                f"If they are follows, say who follows whom: {table_option('follows')} {parties}.",
                f"If they are posts, use {column_option('text', other.name)}.",
                f"If each is one account, use {table_option(table)}.",
            ]
            fixes = fixes[:1] if table is Table.FOLLOWS else fixes[share(other, r"\s") > 0.5 :]
            rows = f"several rows for one {keys[0]!r}, which differ in {other.name!r}"
            raise InputError(f"{chunk.origin.name} has {rows}. {' '.join(fixes)}")


def _use(ours: str, chunk: Chunk, found: _Found, table: Table = Table.POSTS) -> str:
    """The option that names a column, with the likeliest column in it."""
    taken = {name for each, name in found.items() if (ours, each) != ("user", "name")}
    taken |= {name for name in chunk.cells.columns if ours != "text" and not WHO.search(name)}
    likely = first_with(chunk.cells, r"\s" if ours == "text" else HANDLE, taken)
    if ours != "text" and (nested := first_with(chunk.cells, NESTED)) and not likely:
        return f"Column {nested!r} holds whole records. Give each of their fields a column."
    listed = ", ".join(map(repr, chunk.cells.columns[:30]))
    if not likely and table is Table.USERS and found.keys() & {"gender", "name"}:
        ours, likely = "user", found.get("name")
    return f"Its columns are {listed}. Use {column_option(ours, likely or 'NAME')}."
