"""Sorting a corpus's accounts by whether they may enter the store."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..core.errors import InputError
from ..core.platforms import is_popular
from ..core.records import GivenAccount

if TYPE_CHECKING:
    from ..corpus.tables import Corpus


@dataclass(frozen=True)
class Selection:
    wanted: list[GivenAccount] = field(default_factory=list)
    """Popular, or named in an account list with no count."""
    provisional: list[GivenAccount] = field(default_factory=list)
    """Followed or mentioned, with no count: stored only if Wikidata lists them."""
    not_popular: list[GivenAccount] = field(default_factory=list)


def select_accounts(corpus: Corpus, min_followers: int) -> Selection:
    # A scheduled refresh has no corpus, and so never loads polars.
    import polars as pl

    from ..corpus.follows import candidate_accounts

    popular = is_popular(pl.col("followers"), pl.col("verified"), min_followers)
    accounts = candidate_accounts(corpus).select(
        "platform",
        "handle",
        "handle_key",
        "id",
        "wikidata",
        "followers",
        "verified",
        provisional=popular.is_null() & pl.col("from_users") & pl.col("wikidata").is_null(),
        popular=popular,
    )
    if accounts.is_empty():
        raise InputError(
            "Found no account to enrich. Give a list of handles, or users with their follows or "
            "posts; `entourage inspect` shows how the files were understood."
        )
    selection = Selection()
    for *fields, is_known_popular in accounts.iter_rows():
        account = GivenAccount(*fields)
        if is_known_popular is False:
            selection.not_popular.append(account)
        else:
            (selection.provisional if account.provisional else selection.wanted).append(account)
    return selection
