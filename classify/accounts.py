"""Accounts joined to what the store knows of them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from ..core.attributes import AGE_BUCKETS
from ..core.platforms import is_popular
from ..corpus.values.handles import with_handle_key
from ..db.read.neighbourhood import KnownAccount, concept_labels, has_celebrities, known_accounts
from ..db.store import Store

ACCOUNT_COLUMNS = ("platform", "handle_key", "id", "followers", "verified")

_PARTING = "\x1f"
_KNOWN = pl.Schema(
    {
        **dict.fromkeys(("platform", "stored_key", "stored_id"), pl.String),
        "stored_followers": pl.Int64,
        "stored_verified": pl.Boolean,
        **dict.fromkeys(("wikidata", "name", "kind"), pl.String),
        "birth_year": pl.Int64,
        **dict.fromkeys(("gender", "pronoun_gender"), pl.String),
        "article_read": pl.Boolean,
        **dict.fromkeys(("famous_for", "concepts", "concept_labels"), pl.String),
    }
)


@dataclass(frozen=True)
class AccountFacts:
    store: Store | None
    year: int
    min_followers: int

    @cached_property
    def available(self) -> bool:
        return self.store is not None and has_celebrities(self.store)

    def describe(self, accounts: pl.DataFrame) -> pl.DataFrame:
        """A row for each of these accounts, which have ACCOUNT_COLUMNS.

        `key` names an account in any corpus. `popular` is null where nothing tells, and an
        account that is not popular has no facts.
        """
        known = self._known(accounts)
        rows = pl.concat([accounts.drop("platform"), _matches(accounts, known)], how="horizontal")
        popular = is_popular(
            pl.coalesce("followers", "stored_followers"),
            pl.coalesce("verified", "stored_verified"),
            self.min_followers,
        ).fill_null(pl.when(pl.col("wikidata").is_not_null()).then(True))
        id_key = pl.format("{}/#{}", "platform", pl.coalesce("id", "stored_id"))
        handle_key = pl.format("{}/{}", "platform", pl.coalesce("stored_key", "handle_key"))
        facts = {
            "age_bucket": _age_bucket(self.year - pl.col("birth_year")),
            "counted_gender": pl.when("article_read").then("pronoun_gender").otherwise("gender"),
            **{n: pl.col(n) for n in ("gender", "famous_for", "concepts", "concept_labels")},
        }
        return rows.with_columns(accounts["platform"]).select(
            "kind",
            key=pl.coalesce(handle_key, id_key),
            id_key=id_key,
            popular=popular,
            **{name: pl.when(popular).then(fact) for name, fact in facts.items()},
        )

    def _known(self, accounts: pl.DataFrame) -> pl.DataFrame:
        rows: list[KnownAccount] = []
        labels = {}
        if self.store and self.available:
            for (platform,), some in accounts.group_by("platform"):
                keys, ids = (some[c].drop_nulls().unique().to_list() for c in ("handle_key", "id"))
                rows += known_accounts(self.store, platform, keys, ids)
            labels = concept_labels(self.store, {id_ for row in rows for _, id_ in _concepts(row)})
        # Polars builds a column of lists far more slowly from lists than from text that it splits.
        cells = [
            (
                *row[: len(_KNOWN) - 2],
                _PARTING.join(f"{word} {id_}" for word, id_ in concepts) or None,
                _PARTING.join(f"{word} {labels.get(id_, id_)}" for word, id_ in concepts) or None,
            )
            for row, concepts in zip(rows, map(_concepts, rows), strict=True)
        ]
        lists = pl.col("concepts", "concept_labels").str.split(_PARTING)
        return pl.DataFrame(cells, _KNOWN, orient="row").with_columns(lists)


def _concepts(account: KnownAccount) -> list[tuple[str, str]]:
    return [
        *(("occupation", id_) for id_ in account.occupations or ()),
        *(("genre", id_) for id_ in account.genres or ()),
        *(("sport", id_) for id_ in account.sports or ()),
        *([("kind", account.kind)] if account.kind else []),
    ]


def as_accounts(users: pl.DataFrame) -> pl.DataFrame:
    """Users as the accounts that they are. Without a screen name, `user` is an id or a handle."""
    user, unnamed = pl.col("user"), pl.col("screen_name").is_null()
    # A short number is more likely a row number than a platform's id.
    is_id, is_number = user.str.contains(r"^(\d{6,}$|did:)"), user.str.contains(r"^\d+$")
    return with_handle_key(
        users.select(
            "platform",
            "followers",
            handle=pl.coalesce("screen_name", pl.when(~is_id & ~is_number).then(user)),
            id=pl.when(unnamed & is_id).then(user),
        ).with_columns(verified=pl.lit(None, pl.Boolean))
    ).select(ACCOUNT_COLUMNS)


def _matches(accounts: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """By id, else by handle, unless the handle is stored with another account's id."""
    numbered = known.select("platform", "stored_key", "stored_id").with_row_index("row")
    by_id = numbered.select("platform", id="stored_id", by_id="row")
    by_key = numbered.select("platform", "stored_id", handle_key="stored_key", by_key="row")
    for candidates, key in ((by_id, "id"), (by_key, "handle_key")):
        latest = candidates.unique(["platform", key], keep="last")
        accounts = accounts.join(latest, on=["platform", key], how="left", maintain_order="left")
    same = (pl.col("id") == pl.col("stored_id")).fill_null(True)
    rows = accounts.select(row=pl.coalesce("by_id", pl.when(same).then("by_key")))
    found = rows.join(known.with_row_index("row"), on="row", how="left", maintain_order="left")
    return found.drop("row", "platform")


def _age_bucket(age: pl.Expr) -> pl.Expr:
    return pl.coalesce(
        pl.when(age.is_between(0, bucket.below or age + 1, closed="left")).then(pl.lit(bucket.name))
        for bucket in AGE_BUCKETS
    )
