"""Telling which table some rows are, and what each of their columns holds."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from ...core.errors import NO_DISPLAY_NAMES, InputError, NotATableError, option
from ..io.chunks import Chunk
from ..options import ReadOptions, Table, column_option, table_option
from ..values.cells import given
from .columns import ACCOUNT, FOLLOW_EDGES, FOLLOWED, POSTS, PROFILE, USERS, fold, match
from .file_names import names_an_audience, table_named

_IDS_AND_HANDLES = [*PROFILE["id"], *PROFILE["handle"]]
_COUNT_OR_FLAG = r"(?i)^\s*([\d.,]+[km]?|true|false|n/?a)?\s*$"
_PROFILE_URL = r"(?i)(twitter|x|instagram)\.com/|bsky\.app/|last\.fm/|/@"


@dataclass(frozen=True)
class Layout:
    table: Table
    columns: Mapping[str, str]
    """Our name for a column, then the file's."""
    undecided: bool = False
    """It could be users or accounts, and the command decided."""


@dataclass(frozen=True)
class ReadPlan:
    """What bears on a table's layout, other than the table."""

    options: ReadOptions
    either: tuple[Table, ...]
    """What a table that could be users or accounts is read as."""
    lone: bool
    """Whether the table is all that was given."""


def holds_predictions(chunk: Chunk) -> bool:
    return {"p_female", "basis"} <= set(chunk.cells.columns)


def layout_of(chunk: Chunk, plan: ReadPlan) -> Layout:
    header = chunk.cells.columns
    chosen = {} if chunk.origin.native else plan.options.columns
    if holds_predictions(chunk) and not plan.lone:
        raise NotATableError(f"{chunk.origin.name} holds predictions, which are not labels.")
    told = _table(chunk, plan, chosen)
    table = told or plan.either[0]
    match table:
        case Table.POSTS:
            found = match(header, POSTS, chosen)
        case Table.FOLLOWS:
            found = follow_columns(chunk, chosen)
        case Table.USERS:
            found = match(header, USERS, chosen)
        case Table.ACCOUNTS:
            handles = [*PROFILE["handle"], "user"]
            names = {**ACCOUNT, "handle": handles, "wikidata": PROFILE["wikidata"]}
            found = match(header, names, chosen)
    is_a_list = table is Table.ACCOUNTS and plan.lone
    has_handles = table in (Table.ACCOUNTS, Table.FOLLOWS) and "handle" in found
    has_own_ids = "id" in found.keys() - chosen.keys() and not chunk.origin.native
    if (is_a_list or has_handles) and has_own_ids and _numbers_the_rows(chunk, found):
        found["row_number"] = found.pop("id")
    layout = Layout(table, _without_false_friends(found, chunk.cells, chosen), told is None)
    _check(layout, chunk, plan)
    return layout


def _table(chunk: Chunk, plan: ReadPlan, chosen: Mapping[str, str]) -> Table | None:
    origin, header = chunk.origin, chunk.cells.columns
    named = table_named(origin.path)
    by_its_own_name = not plan.lone and origin.path.stem.lower() in tuple(Table)
    if origin.table in (Table.POSTS, Table.USERS, Table.ACCOUNTS):
        return Table(origin.table)
    if plan.options.table and not by_its_own_name:
        return Table(plan.options.table)
    if _has_posts(chunk, chosen):
        return Table.POSTS
    if has_two_parties(chunk, chosen):
        return Table.FOLLOWS
    if names_an_audience(origin.path) and (origin.table or origin.path.stem.lower() == "followers"):
        return Table.USERS
    if Table.FOLLOWS in (origin.table, named) or "showboosts" in map(fold, header):
        return Table.FOLLOWS
    return _users_or_accounts(match(header, USERS, chosen), named, plan)


def _has_posts(chunk: Chunk, chosen: Mapping[str, str]) -> bool:
    stem = chunk.origin.path.stem.lower()
    if chunk.origin.native or chunk.origin.table or stem in ("accounts", "follows"):
        return False
    return stem in ("posts", "tweets") or "text" in match(chunk.cells.columns, POSTS, chosen)


def _users_or_accounts(
    found: Mapping[str, str], named: Table | None, plan: ReadPlan
) -> Table | None:
    if not found.keys() & {"user", "handle", "id"} and "wikidata" in found:
        return Table.ACCOUNTS
    if not plan.lone:
        if named in (Table.USERS, Table.ACCOUNTS):
            return named
        if "wikidata" in found:
            return Table.ACCOUNTS
    # Labelled people are the subjects of a study, and must not reach the store as accounts.
    keyed = "user" in found and len(found.keys() & {"handle", "id", "gender"}) > 0
    labelled = "gender" in found and (named is Table.USERS or not plan.lone)
    return Table.USERS if keyed or labelled else None


def _numbers_the_rows(chunk: Chunk, found: Mapping[str, str]) -> bool:
    """Taken for a platform's ids, 1, 2, 3 would be other people's accounts."""
    numbers = chunk.cells[found["id"]].cast(pl.String).cast(pl.Int64, strict=False)
    only_names = "handle" not in found and "name" in match(chunk.cells.columns, PROFILE, {})
    fewest = 1 if only_names else 3 if fold(found["id"]) == "id" else 5
    if len(numbers) < fewest or numbers.has_nulls():
        return False
    # The sheet may have been sorted since, and lost some rows.
    return numbers.is_unique().all() and numbers.is_between(0, 2 * len(numbers)).all()


def _without_false_friends(
    found: dict[str, str], cells: pl.DataFrame, chosen: Mapping[str, str]
) -> dict[str, str]:
    """Drop the columns whose values show that a known name means something else here."""

    def all_match(ours: str, pattern: str) -> bool:
        if ours not in found or ours in chosen:
            return False
        values = cells[found[ours]].cast(pl.String).drop_nulls()
        return len(values) > 0 and values.str.contains(pattern).all()

    # X's API has a flag called "following", for whether the caller follows the account.
    if all_match("following", r"(?i)^(true|false|)$"):
        del found["following"]
    # A column called "retweet" can count them.
    if all_match("is_repost", r"^\d*$") and not all_match("is_repost", r"^[01]?$"):
        del found["is_repost"]
    # Beside an id, a bare "url" is a profile's home page.
    is_a_url = "id" in found and fold(found.get("handle", "")) in ("url", "link")
    if is_a_url and "handle" not in chosen and not all_match("handle", _PROFILE_URL):
        del found["handle"]
    return found


def _check(layout: Layout, chunk: Chunk, plan: ReadPlan) -> None:
    found, origin = layout.columns.keys(), chunk.origin
    listed = f"Its columns are {', '.join(map(repr, chunk.cells.columns[:30]))}."
    if layout.table is Table.POSTS:
        if "text" not in found:
            raise InputError(
                f"{origin.name} has no column of text. {listed} Use {column_option('text')}."
            )
        if not (
            found & {"user", "author_id", "handle"}
            or origin.native
            or plan.options.table is Table.POSTS
        ):
            raise InputError(
                f"{origin.name} has no column for the author. {listed} "
                f"Use {column_option('user')}, or {table_option('posts')} if each file is one "
                "user's and is named after them."
            )
    elif layout.table is Table.FOLLOWS and (other := unnamed_party(chunk, layout.columns)):
        if "handle" not in plan.options.columns:
            raise InputError(
                f"{origin.name} does not say who follows whom: {layout.columns['handle']!r} and "
                f"{other!r} both hold handles. "
                f"Use {option('columns', {'user': 'NAME', 'handle': 'NAME'}, flag='--column')}."
            )
    elif not found & {"handle", "id", "account", "wikidata"}:
        if layout.table is Table.USERS and "user" in found:
            return
        profile = match(chunk.cells.columns, PROFILE, {})
        ours = "user" if layout.table is Table.USERS else "handle"
        problem = (
            f"{origin.name} has no column of handles or ids. {listed} Use {column_option(ours)}."
        )
        if "name" in profile:
            problem += f" {NO_DISPLAY_NAMES}"
        raise (InputError if "gender" in profile else NotATableError)(problem)


def follow_columns(chunk: Chunk, chosen: Mapping[str, str]) -> dict[str, str]:
    """The columns if these rows are follows. A list that names no owner has no ``user``."""
    header = chunk.cells.columns
    edge = match(header, FOLLOW_EDGES, chosen)
    # "user" is the followed account only where another column is the follower, and none says more.
    if fold(edge.get("account", "")) == "user" and (len(edge) > 2 or not _names_a_follower(edge)):
        del edge["account"]
    rest = [name for name in header if name not in edge.values()]
    if "account" in edge and _is_a_profiles_count(chunk, edge, rest):
        del edge["account"]
    if "user" not in edge and (owner := _owner(chunk, rest, has_target=bool(edge))):
        edge["user"] = owner
        rest.remove(owner)
    found = match(rest, FOLLOWED, chosen)
    # Beside a column such as "target", a plain handle or id is the follower's or the row's.
    if edge.keys() - {"user"} - chosen.keys():
        found = {ours: name for ours, name in found.items() if ours not in ("handle", "id")}
    return found | edge


def has_two_parties(chunk: Chunk, chosen: Mapping[str, str]) -> bool:
    """Whether each row names a user and another account, and not one person twice."""
    found = follow_columns(chunk, chosen)
    user, account = (
        found.get("user"),
        found.get("account") or found.get("handle") or found.get("id"),
    )
    if not (user and account) or chunk.origin.path.stem.lower() in ("users", "accounts"):
        return False
    is_called_a_target = fold(account) not in _IDS_AND_HANDLES and account not in chosen.values()
    if is_called_a_target or repeats(chunk.cells, user, account):
        return True
    has_our_names = fold(user) == "user" and fold(account) in ("handle", "id")
    has_a_profile = match(chunk.cells.columns, PROFILE, chosen).keys() & {"gender", "bio", "name"}
    is_called_users = table_named(chunk.origin.path) is Table.USERS
    return (has_our_names or {"user", "handle"} <= chosen.keys()) and not (
        has_a_profile or is_called_users
    )


def unnamed_party(chunk: Chunk, found: Mapping[str, str]) -> str | None:
    """In what looks like one user's list, a column of handles with several to each account."""
    if "user" in found or "handle" not in found or chunk.origin.native:
        return None
    for column in chunk.cells.drop(*set(found.values())):
        are_handles = column.cast(pl.String).str.contains(r"^@?[A-Za-z_][\w.@-]*$").all()
        if are_handles and repeats(chunk.cells, found["handle"], column.name):
            return column.name
    return None


def _names_a_follower(edge: Mapping[str, str]) -> bool:
    return fold(edge.get("user", "")).startswith("follower")


def _is_a_profiles_count(chunk: Chunk, edge: Mapping[str, str], rest: list[str]) -> bool:
    """A column called "following" can hold whom a user follows, or how many."""
    if fold(edge["account"]) not in PROFILE["following"]:
        return False
    if len(match(rest, PROFILE, {})) + ("user" in edge) > 1:
        return True
    if _names_a_follower(edge):
        return False
    values = chunk.cells[edge["account"]].cast(pl.String)
    is_called_follows = table_named(chunk.origin.path) is Table.FOLLOWS
    return values.str.contains(_COUNT_OR_FLAG).all() and not is_called_follows


def _owner(chunk: Chunk, names: list[str], *, has_target: bool) -> str | None:
    """A column such as user_id, if it holds the follower and not the followed account."""
    user = match(names, {"user": _IDS_AND_HANDLES}, {}).get("user")
    if user is None or has_target:
        return user
    beside = match([name for name in names if name != user], ACCOUNT, {})
    account = beside.get("handle") or beside.get("id")
    is_documented = chunk.origin.path.stem.lower() == "follows" and fold(user) == "userid"
    return user if account and (is_documented or repeats(chunk.cells, user, account)) else None


def repeats(cells: pl.DataFrame, user: str, account: str) -> bool:
    """More often than renamed accounts would in a list of profiles."""
    pairs = pl.DataFrame(
        {"user": given(cells[user]), "account": given(cells[account])}
    ).drop_nulls()
    return pairs.height > 0 and pairs.n_unique() >= 1.5 * pairs["user"].n_unique()
