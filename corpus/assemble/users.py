"""One row a user, from rows that many files and tables give."""

import polars as pl

from ...core.platforms import DEFAULT_PLATFORM
from ..report import Notes
from ..tables import USERS

_DISPUTED = "\0"


class Profiles:
    """Rows about users, merged often enough that memory follows users and not posts."""

    def __init__(self) -> None:
        self._frames = [USERS.to_frame()]
        self._rows = 0

    def add(self, rows: pl.DataFrame) -> None:
        self._frames.append(rows)
        self._rows += rows.height
        if self._rows > max(200_000, self._frames[0].height):
            self._frames, self._rows = [self.collect()], 0

    def collect(self) -> pl.DataFrame:
        return merged(pl.concat(self._frames, how="diagonal"))


def merged(rows: pl.DataFrame) -> pl.DataFrame:
    """A row a user, with the first value given for each column."""
    if rows["user"].n_unique() == rows.height:
        return rows
    gender = pl.col("gender")
    agreed = pl.when(gender.min() != gender.max()).then(pl.lit(_DISPUTED)).otherwise(gender.min())
    return (
        rows.group_by("user", maintain_order=True)
        .agg(pl.exclude("gender").first(ignore_nulls=True), gender=agreed)
        .select(rows.columns)
    )


def without_disputed_labels(users: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    disputed = users.filter(pl.col("gender") == _DISPUTED)["user"]
    if len(disputed):
        notes.skip("labels of users who have two genders", f"user {disputed[0]!r}", len(disputed))
    return users.with_columns(pl.col("gender").replace(_DISPUTED, None))


def joined(
    listed: pl.DataFrame, active: pl.DataFrame, notes: Notes
) -> tuple[pl.DataFrame, dict[str, str]]:
    """The users of users tables and of posts or follows, and the other names that they go by."""
    users = merged(pl.concat([listed, active], how="diagonal"))
    aliases = _aliases(users, listed["user"])
    if aliases:
        users = merged(users.with_columns(pl.col("user").replace(aliases)))
    if listed.height and active.height and users.height == listed.height + active.height:
        notes.assume(
            f"No listed user (such as {listed['user'][0]!r}) is among those who post or follow "
            f"(such as {active['user'][0]!r}). If they are the same people, name them alike."
        )
    return users, aliases


def _aliases(users: pl.DataFrame, listed: pl.Series) -> dict[str, str]:
    """Users that are another user, as when labels name "Ada", and posts "ada" or her id.

    Each maps to the one that came first.
    """
    user, screen_name = pl.col("user"), pl.col("screen_name")
    handle = pl.coalesce(screen_name, user).str.to_lowercase()
    by_handle = (user.str.to_lowercase() == pl.col("handle")) & user.str.contains(r"\D")
    namesakes = (
        users.select(user, screen_name, "platform", handle=handle)
        .filter(pl.col("handle").is_duplicated())
        .filter(screen_name.is_not_null() | by_handle)
        .filter(
            # A users table that lists both "aB" and "Ab" has codes in which case counts.
            screen_name.is_not_null().any().over("handle")
            | (user.is_in(listed.implode()).sum().over("handle") <= 1),
            # Two ids with one handle are two people, as is one handle on two platforms.
            (~by_handle).sum().over("handle") <= 1,
            pl.col("platform").drop_nulls().n_unique().over("handle") <= 1,
        )
        .select(user, first=user.first().over("handle"))
    )
    return dict(namesakes.filter(user != pl.col("first")).iter_rows())


def with_platforms(
    users: pl.DataFrame,
    follows: pl.DataFrame,
    accounts: pl.DataFrame,
    chosen: str | None,
    notes: Notes,
) -> list[pl.DataFrame]:
    """Users and their follows share a platform, unless either says otherwise."""
    tables = [_filled(users, follows), _filled(follows, users), accounts]
    of_follows = follows["platform"].unique()
    default = chosen or (len(of_follows) == 1 and of_follows[0]) or DEFAULT_PLATFORM
    if not chosen and any(table["platform"].has_nulls() for table in tables):
        notes.assume(f"Assumed that the platform is {default}. --platform names another.")
    return [table.with_columns(pl.col("platform").fill_null(default)) for table in tables]


def _filled(rows: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    """Where all of a user's rows in the other table agree."""
    told = other.select("user", told="platform").unique().filter(pl.col("user").is_unique())
    joined = rows.join(told, on="user", how="left", maintain_order="left")
    return joined.with_columns(pl.coalesce("platform", "told")).drop("told")
