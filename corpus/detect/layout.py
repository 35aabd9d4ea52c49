"""Telling which table some rows are, and what each of their columns holds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import polars as pl

from ...core.errors import NotATableError
from ..io.chunks import Chunk
from ..options import ReadOptions, Table
from ..values.cells import platforms
from . import columns, contents, refusals
from .columns import ACCOUNT, FOLLOW_EDGES, FOLLOWED, POSTS, PROFILE, USERS, fold, match
from .file_names import names_an_audience, table_named

_Found = dict[str, str]
_ARTISTS = ("artist", "artistname")
_IDS_AND_HANDLES = [*PROFILE["id"], *PROFILE["handle"]]
_ACCOUNTS = {**ACCOUNT, "handle": [*PROFILE["handle"], "user"], "wikidata": PROFILE["wikidata"]}
_COUNT_OR_FLAG = r"(?i)^\s*([\d.,]+[km]?|true|false|n/?a)?\s*$"
_TAKEOUT = {"channelid", "channelurl", "channeltitle"}


@dataclass(frozen=True)
class Layout:
    table: Table
    columns: Mapping[str, str]
    """Our name for a column, then the file's."""
    undecided: bool = False
    """It could be users or accounts, and the command decided."""
    platform: str | None = None
    """As the format or the names of the columns tell it."""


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
    origin, header = chunk.origin, {fold(name) for name in chunk.cells.columns}
    chosen = {} if origin.native else plan.options.columns
    if holds_predictions(chunk) and not plan.lone:
        raise NotATableError(f"{origin.name} holds predictions, which are not labels.")
    trusted = header if origin.native else set(map(fold, chosen.values()))
    doubted = (each for each in chunk.cells if fold(each.name) not in trusted)
    false_friends = [each.name for each in doubted if contents.is_a_false_friend(each, header)]
    known = replace(chunk, cells=chunk.cells.drop(false_friends))
    told = _table(known, plan, chosen)
    table = told or plan.either[0]
    found = _columns(known, table, chosen)
    if not origin.native:
        found = _by_contents(known, table, found, plan)
        refusals.check(chunk, table, found, plan.options, lone=plan.lone)
    signs = (columns.SIGNS[name] for name in sorted(header & columns.SIGNS.keys()))
    platform = origin.platform or columns.platform_of(found.get("handle", "")) or next(signs, None)
    return Layout(table, found, told is None, platform)


def _columns(chunk: Chunk, table: Table, chosen: Mapping[str, str]) -> dict[str, str]:
    if table is Table.FOLLOWS:
        return _follow_columns(chunk, chosen)
    names = {Table.POSTS: POSTS, Table.USERS: USERS, Table.ACCOUNTS: _ACCOUNTS}[table]
    return match(chunk.cells.columns, names, chosen)


def _by_contents(chunk: Chunk, table: Table, found: _Found, plan: ReadPlan) -> _Found:
    """The columns that were found by name, put right by what their values can be."""
    cells, chosen = chunk.cells, plan.options.columns
    if table is not Table.FOLLOWS and "handle" not in chosen:
        found = _with_true_handles(chunk, table, found, plan.options)
    if (handle := fold(found.get("handle", ""))).endswith("acct"):
        # Mastodon's ids are one server's own, and its profile's URL names that server.
        found.pop("author_id" if table is Table.POSTS else "id", None)
        beside = {ours: [handle.removesuffix("acct") + ours] for ours in ("url", "fields")}
        found |= match(cells.columns, beside, {})
    if table is Table.POSTS:
        keys = [found[ours] for ours in ("id", "user", "handle") if ours in found]
        return found | ({"link": link} if (link := contents.own_link(cells, keys)) else {})
    is_a_list = table is Table.ACCOUNTS and plan.lone
    has_handles = table is not Table.USERS and "handle" in found
    if (is_a_list or has_handles) and "id" in found.keys() - chosen.keys():
        only_names = "handle" not in found and "name" in match(cells.columns, PROFILE, {})
        fewest = 1 if only_names else 3 if fold(found["id"]) == "id" else 5
        if contents.numbers_the_rows(cells[found["id"]], fewest):
            found["row_number"] = found.pop("id")
    return found


def _with_true_handles(chunk: Chunk, table: Table, found: _Found, options: ReadOptions) -> _Found:
    """A column called user_name can hold display names, and one called author either."""
    cells, origin, handle, user = chunk.cells, chunk.origin, found.get("handle"), found.get("user")
    if user and not handle and fold(user) in ("author", "fromuser"):
        if contents.are_display_names(cells[user]):
            return {"name": user} | found
        return found | ({"handle": user} if contents.are_handles(cells[user]) else {})
    if not handle:
        return found
    told = {options.platform, origin.platform, columns.platform_of(handle)}
    if "platform" in found:
        told.update(platforms(cells[found["platform"]].unique().cast(str)))
    # On Last.fm a handle is an artist's name.
    may_have_spaces = "lastfm" in told or fold(handle) in _ARTISTS or origin.format == "list"
    if may_have_spaces or not contents.are_display_names(cells[handle], "youtube" in told):
        return found
    found = _columns(replace(chunk, cells=cells.drop(handle)), table, options.columns)
    keys = {"user", "handle", "author_id" if table is Table.POSTS else "id"}
    is_the_key = table is not Table.ACCOUNTS and keys.isdisjoint(found)
    return {"name": handle} | found | ({"user": handle} if is_the_key else {})


def _table(chunk: Chunk, plan: ReadPlan, chosen: Mapping[str, str]) -> Table | None:
    origin, header = chunk.origin, chunk.cells.columns
    named, folded = table_named(origin.path), set(map(fold, header))
    by_its_own_name = not plan.lone and origin.path.stem.lower() in tuple(Table)
    if origin.table in (Table.POSTS, Table.USERS, Table.ACCOUNTS):
        return Table(origin.table)
    if plan.options.table and not by_its_own_name:
        return Table(plan.options.table)
    if _has_posts(chunk, chosen):
        return Table.POSTS
    if _has_two_parties(chunk, chosen):
        return Table.FOLLOWS
    if names_an_audience(origin.path) and (origin.table or origin.path.stem.lower() == "followers"):
        return Table.USERS
    if Table.FOLLOWS in (origin.table, named) or "showboosts" in folded or folded == _TAKEOUT:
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


def _follow_columns(chunk: Chunk, chosen: Mapping[str, str]) -> dict[str, str]:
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


def _has_two_parties(chunk: Chunk, chosen: Mapping[str, str]) -> bool:
    """Whether each row names a user and another account, and not one person twice."""
    found = _follow_columns(chunk, chosen)
    user = found.get("user")
    account = found.get("account") or found.get("handle") or found.get("id")
    if not (user and account) or chunk.origin.path.stem.lower() in ("users", "accounts"):
        return False
    is_called_a_target = fold(account) not in _IDS_AND_HANDLES and account not in chosen.values()
    if is_called_a_target or fold(account) in _ARTISTS:
        return True
    has_our_names = fold(user) == "user" and fold(account) in ("handle", "id")
    has_a_profile = match(chunk.cells.columns, PROFILE, chosen).keys() & {"gender", "bio", "name"}
    is_called_users = table_named(chunk.origin.path) is Table.USERS
    are_named = has_our_names or {"user", "handle"} <= chosen.keys()
    return are_named and not (has_a_profile or is_called_users)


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
    return user if account and (is_documented or fold(account) in _ARTISTS) else None
