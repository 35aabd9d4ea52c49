"""One row a user, from rows that many files give. A user is a platform with a ``user``."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from ...core.collection import AUDIENCE, BETWEEN_AUDIENCES
from ...core.errors import InputError, option
from ...core.numbering import all_differ
from ..io.chunks import LINE, ORIGIN, Origin, first_place
from ..report import Notes
from ..tables import USERS

_PLACE = {LINE: pl.Int64, ORIGIN: pl.Int32}
FOLLOWER_ROWS = pl.Schema(
    {"user": pl.String, "platform": pl.String, "_stated": pl.Boolean} | _PLACE
)
"""The platform is the followed accounts'. ``_stated`` is true if a column or the format gave it."""
_DISPUTED = "\0"
_USER, _PLATFORM = pl.col("user"), pl.col("platform")


class UserRows:
    """Rows about users, merged often enough that memory follows users and not posts."""

    def __init__(self) -> None:
        self._frames = [pl.DataFrame(schema={**USERS, **_PLACE, "_id": pl.String})]
        self._rows = 0

    def add(self, rows: pl.DataFrame) -> None:
        self._frames.append(rows)
        self._rows += rows.height
        if self._rows > max(200_000, self._frames[0].height):
            self._frames, self._rows = [self.collect()], 0

    def collect(self) -> pl.DataFrame:
        return _merged(pl.concat(self._frames, how="diagonal"), "user", "platform")


@dataclass(frozen=True)
class UserKeys:
    """From a row's ``user`` and ``platform`` to the user's key in the corpus."""

    shared: Sequence[str]
    """Names that belong to different people on different platforms."""
    platform: str | None
    aliases: Mapping[str, str] = field(default_factory=dict)

    @property
    def key(self) -> pl.Expr:
        key = _USER
        if self.shared:
            qualified = pl.format(
                "{}:{}", _PLATFORM.cast(pl.String).fill_null(self.platform or ""), _USER
            )
            key = pl.when(_USER.is_in(self.shared)).then(qualified).otherwise(_USER)
        return (key.replace(self.aliases) if self.aliases else key).alias("user")


def joined(
    tables: tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame],
    platform: str | None,
    origins: Sequence[Origin],
    notes: Notes,
) -> tuple[pl.DataFrame, UserKeys]:
    """The users of users tables, posts and follows. A platform that no row tells is left null."""
    listed, authors, followers = tables
    keys = UserKeys(_shared_names(tables, platform, origins, notes), platform)
    # Somebody on one platform may follow accounts on another, so follows have the last word.
    theirs = followers.select(_USER, pl.when(_USER.is_in(keys.shared)).then(_PLATFORM))
    rows = pl.concat([listed, authors, theirs], how="diagonal").drop(*_PLACE)
    users = _merged(rows.with_columns(keys.key, _name=_USER), "user")
    listed_keys = listed.select(keys.key).to_series()
    keys = replace(keys, aliases=_aliases(users, listed_keys))
    users = _merged(users.drop("_name").with_columns(_USER.replace(keys.aliases)), "user")
    active = pl.concat([each.select(keys.key) for each in (authors, followers)]).to_series()
    if len(listed_keys) and len(active) and not active.is_in(listed_keys.implode()).any():
        notes.assume(
            f"No listed user (such as {listed_keys[0]!r}) is among those who post or follow "
            f"(such as {active[0]!r}). If they are the same people, name them alike."
        )
    if len(disputed := users.filter(gender=_DISPUTED)["user"]):
        notes.skip("labels of users who have two genders", f"user {disputed[0]!r}", len(disputed))
    told = followers.select(keys.key, _told=_PLATFORM).unique().filter(_USER.is_unique())
    users = users.join(told, on="user", how="left", maintain_order="left").with_columns(
        pl.coalesce("platform", "_told"), pl.col("gender").replace(_DISPUTED, None)
    )
    return users.drop("_told"), keys


def _shared_names(
    tables: tuple[pl.DataFrame, ...], platform: str | None, origins: Sequence[Origin], notes: Notes
) -> list[str]:
    """The names that are on several platforms. Each of their rows must say which it means."""
    listed, authors, followers = tables
    if (stated := followers.filter("_stated")).height:
        stated = stated.join(listed, "user", "anti", maintain_order="left")

    def on_several(*some: pl.DataFrame) -> pl.DataFrame:
        pairs = pl.concat(each.select("user", "platform") for each in some).drop_nulls()
        return pairs.unique(maintain_order=True).filter(_USER.is_duplicated())

    homes = on_several(listed, authors, on_several(stated))
    if homes.is_empty():
        return []
    rows = pl.concat(each.select("user", "platform", *_PLACE) for each in tables)
    lost = (
        rows.join(homes, on="user", how="semi", maintain_order="left")
        .with_columns(pl.coalesce(_PLATFORM, pl.lit(platform, pl.String)))
        .join(homes, on=["user", "platform"], how="anti", maintain_order="left")
    )
    name = (lost if lost.height else homes)["user"][0]
    platforms = homes.filter(user=name)["platform"]
    if lost.height:
        raise InputError(
            f"{first_place(lost, origins)}: user {name!r} is on {' and on '.join(platforms)}, and "
            "this row does not say which of those people it means. Add a column called platform, "
            f"or name the platform of such rows with {option('platform')}."
        )
    notes.assume(
        "Users of one name on different platforms are different people, so they are called "
        f"{' and '.join(platforms + ':' + name)}, for example."
    )
    return homes["user"].unique().to_list()


def _merged(rows: pl.DataFrame, *key: str) -> pl.DataFrame:
    """A row a key, with the first value given for each column."""
    if all_differ(rows["user"]):
        return rows
    gender = pl.col("gender")
    agreed = pl.when(gender.min() != gender.max()).then(pl.lit(_DISPUTED)).otherwise(gender.min())
    combined = {"gender": agreed}
    if AUDIENCE in rows:
        # Two collections can both have drawn a user, who then belongs to both audiences.
        names = pl.col(AUDIENCE).drop_nulls().str.split(BETWEEN_AUDIENCES).explode().drop_nulls()
        combined[AUDIENCE] = names.unique().sort().str.join(BETWEEN_AUDIENCES).replace("", None)
    return (
        rows.group_by(key, maintain_order=True)
        .agg(pl.exclude(*combined).first(ignore_nulls=True), **combined)
        .select(rows.columns)
    )


def _aliases(users: pl.DataFrame, listed: pl.Series) -> dict[str, str]:
    """Users that are another user, as when labels name "Ada", and posts "ada" or her id.

    Each maps to the one that came first.
    """
    name, screen_name, handle = pl.col("_name"), pl.col("screen_name"), pl.col("handle")
    by_handle = (_uniform(name) == handle) & name.str.contains(r"\D")
    # One handle on two platforms is two people, and so are two ids with one handle.
    group = "handle", "_apart"
    users = users.with_columns(handle=_uniform(pl.coalesce(screen_name, name)))
    namesakes = (
        (users.clear() if all_differ(users["handle"]) else users.filter(handle.is_duplicated()))
        .filter(screen_name.is_not_null() | by_handle)
        .with_columns(
            _apart=pl.when(_PLATFORM.drop_nulls().n_unique().over(handle) > 1).then(_PLATFORM)
        )
        .filter(
            # A users table that lists both "aB" and "Ab" has codes in which case counts.
            screen_name.is_not_null().any().over(group)
            | (_USER.is_in(listed.implode()).sum().over(group) <= 1),
            (~by_handle).sum().over(group) <= 1,
        )
        .select(_USER, first=_USER.first().over(group))
    )
    return dict(namesakes.filter(pl.col("first") != _USER).iter_rows())


def _uniform(names: pl.Expr) -> pl.Expr:
    """macOS writes the accents in a file's name apart from their letters."""
    return names.str.normalize("NFC").str.to_lowercase()
