"""Follows as pairs of integers, so that text is converted once a distinct user and account."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from ...core.numbering import Numbering
from ..io.chunks import LINE, Chunk
from ..report import Notes
from ..tables import FOLLOWS, FollowLists
from ..values.handles import account_numbers, merged_accounts
from .accounts import ACCOUNT_ROWS, COUNT, NAMES_AN_ACCOUNT
from .conversion import Conversion
from .users import FOLLOWER_ROWS


class _Party:
    """One side of a table of follows: its distinct rows, and each follow's place among them."""

    def __init__(self, columns: Sequence[str]) -> None:
        self._columns = columns
        self._numbering = Numbering()
        self._distinct: list[pl.DataFrame] = []
        self.codes: list[np.ndarray] = []

    def add(self, chunk: Chunk) -> None:
        cells = chunk.cells.select(pl.col(self._columns).cast(pl.String))
        codes, new = self._numbering.add(cells if self._columns else chunk.lines * 0)
        self._distinct.append(chunk.cells[new].with_columns(chunk.lines[new].alias(LINE)))
        self.codes.append(codes)

    def distinct(self, like: Conversion) -> Conversion:
        rows = pl.concat(self._distinct, how="vertical_relaxed")
        return replace(like, chunk=Chunk(like.chunk.origin, rows.drop(LINE), rows[LINE]))


class FollowFile:
    """The follows that one file has given so far."""

    def __init__(self, conversion: Conversion) -> None:
        columns = dict(conversion.layout.columns)
        self._users = _Party([columns.pop("user")] if "user" in columns else [])
        self._accounts = _Party(list(columns.values()))
        self._conversion = replace(conversion, chunk=conversion.chunk.filter(pl.Series([False])))

    def add(self, chunk: Chunk) -> None:
        self._users.add(chunk)
        self._accounts.add(chunk)

    def finish(self) -> tuple[pl.DataFrame, list[np.ndarray], pl.DataFrame, list[np.ndarray]]:
        """The followers and each follow's row among them, then the same for the accounts."""
        like = self._conversion
        users = self._users.distinct(like)
        is_stated = "platform" in like.layout.columns or like.chunk.origin.platform is not None
        sources, targets, size = self._users.codes, self._accounts.codes, len(users.chunk.lines)
        follows = sum(
            (np.bincount(codes, minlength=size) for codes in sources), np.zeros(size, int)
        )
        names = replace(users, weights=pl.Series(follows)).user("user")
        followers = users.placed(names.to_frame()).with_columns(_stated=is_stated)
        if names.has_nulls():
            named = names.is_not_null().to_numpy()
            targets = [each[named[codes]] for codes, each in zip(sources, targets, strict=True)]
            sources = [
                np.cumsum(named, dtype=np.int32)[codes[named[codes]]] - 1 for codes in sources
            ]
        accounts = self._accounts.distinct(like).accounts()
        return followers.drop_nulls("user"), sources, accounts, targets


class FollowPairs:
    """Every file's follows, as rows of `followers` and of `accounts`."""

    def __init__(self, files: list[FollowFile]) -> None:
        followers, accounts = [FOLLOWER_ROWS.to_frame()], [ACCOUNT_ROWS.to_frame()]
        sources, targets = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
        first_follower = first_account = 0
        while files:
            users, user_codes, followed, account_codes = files.pop(0).finish()
            sources += [codes + np.int32(first_follower) for codes in user_codes]
            targets += [codes + np.int32(first_account) for codes in account_codes]
            user_codes.clear()
            account_codes.clear()
            first_follower += users.height
            first_account += followed.height
            followers.append(users)
            accounts.append(followed)
        self.followers = pl.concat(followers, how="diagonal")
        self.accounts = pl.concat(accounts, how="diagonal")
        self._sources, self._targets = np.concatenate(sources), np.concatenate(targets)

    def tell_followers_platforms(self) -> None:
        """Give each follower a row for every platform that their follows are on."""
        self.followers, self._sources = _by_platform(
            self.followers, self._sources, self.accounts["platform"], self._targets
        )

    def tell_accounts_platforms(self, of_followers: pl.Series) -> None:
        """An account that tells no platform is on its follower's."""
        accounts, self._targets = _by_platform(
            self.accounts, self._targets, of_followers, self._sources
        )
        counts = np.bincount(self._targets, minlength=accounts.height)
        self.accounts = accounts.with_columns(pl.Series(COUNT, counts))

    def finish(
        self, users: pl.Series, rows: np.ndarray, listed: pl.DataFrame, notes: Notes
    ) -> FollowLists:
        """``rows`` places each follower in ``users``. ``listed`` accounts tie handles to ids."""
        usable = self.accounts.select(NAMES_AN_ACCOUNT).to_series().to_numpy()
        accounts = self.accounts.filter(usable)
        numbers = account_numbers(pl.concat([listed, accounts], how="diagonal"))[listed.height :]
        numbers = np.unique(numbers, return_inverse=True)[1]
        if not usable.all():
            kept = usable[self._targets]
            self._sources, self._targets = self._sources[kept], self._targets[kept]
        places = np.zeros(len(usable), np.int32)
        places[usable] = numbers
        self._sources, self._targets = rows[self._sources], places[self._targets]
        accounts = merged_accounts(accounts, numbers).select(FOLLOWS.names()[1:])
        follows = FollowLists.from_pairs(users, accounts, self._sources, self._targets)
        notes.skip("repeated follows", count=len(self._targets) - len(follows.targets))
        return follows


def _by_platform(
    rows: pl.DataFrame, codes: np.ndarray, others: pl.Series, other_codes: np.ndarray
) -> tuple[pl.DataFrame, np.ndarray]:
    """A row for each platform that the other party is on, which fills in a missing platform."""
    names = others.unique(maintain_order=True)
    if len(names) <= 1:
        told = pl.coalesce("platform", pl.lit(names.first(), pl.String))
        return rows.with_columns(told) if len(names) else rows.clear(), codes
    kinds = others.replace_strict(names, range(len(names)), return_dtype=pl.Int8).to_numpy()
    keys = codes * np.int32(len(names)) + kinds[other_codes]
    present = np.zeros(rows.height * len(names), bool)
    present[keys] = True
    row, kind = np.divmod(np.flatnonzero(present), len(names))
    rows = rows[row].with_columns(pl.coalesce("platform", names[kind]))
    return rows, (np.cumsum(present, dtype=np.int32) - 1)[keys]
