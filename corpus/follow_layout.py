"""The two parties of a follows table, whose columns go by the same names as one profile's."""

from collections.abc import Mapping

import polars as pl

from .cells import given
from .chunks import Chunk
from .columns import ACCOUNT, FOLLOW_EDGES, FOLLOWED, PROFILE, fold, match
from .file_names import table_named
from .options import Table

_IDS_AND_HANDLES = [*PROFILE["id"], *PROFILE["handle"]]
_COUNT_OR_FLAG = r"(?i)^\s*([\d.,]+[km]?|true|false|n/?a)?\s*$"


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
