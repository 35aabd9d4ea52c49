"""Accounts in whole columns: their keys and spellings, which are the same, and their mentions."""

import numpy as np
import polars as pl

from ...core.identity import AccountKey, same_accounts
from ...core.numbering import all_differ, distinct_rows
from ...core.platforms import CHANNEL_ID, INVISIBLE, LONGEST_KEY, PLATFORMS, Address, parse_address

# Every platform's key for such a handle is its lower case, which spares a Python call.
_PLAIN = r"^[A-Za-z0-9_.-]+$"
# URLs and e-mail addresses are matched too, so that an "@" inside one is used up. So is the
# ellipsis that ends a truncated post, because the handle before it may be cut short.
_AT_SIGNS = r"https?://\S+|[0-9A-Za-z_À-ɏ]?@[0-9A-Za-z_.-]+(?:@[0-9A-Za-z.-]+)?(?:…$)?"
_POST_LINK = r"^(at://[^/]+|http.+?)/(?:(?:status(?:es)?|video|photo|post|app\.bsky[\w.]+)/|\d+$)"
QUALIFIED = f"(?:{'|'.join(PLATFORMS)}):"
"""The start of a handle as Entourage's own exports write it."""


def with_handle_key(rows: pl.DataFrame) -> pl.DataFrame:
    """Add ``handle_key``, worked out once a distinct platform and handle."""
    keys, is_odd = rows["handle"].str.to_lowercase(), ~rows["handle"].str.contains(_PLAIN)
    if is_odd.any():
        odd, places = distinct_rows(rows.select("platform", "handle").filter(is_odd))
        odd_keys = pl.Series([PLATFORMS[platform].key(text) for platform, text in odd.iter_rows()])
        keys = keys.scatter(is_odd.arg_true(), odd_keys[places])
    return rows.with_columns(handle_key=keys)


def impossible_handles(rows: pl.DataFrame) -> pl.Series:
    """Whether each row's ``handle_key`` is one that its platform does not allow."""
    wrong = rows["handle_key"].str.len_chars() > LONGEST_KEY
    for name in rows["platform"].unique():
        allowed = rows["handle_key"].str.contains(f"^(?:{PLATFORMS[name].handle_pattern.pattern})$")
        wrong |= (rows["platform"] == name) & ~allowed
    return wrong.fill_null(False)


def account_numbers(rows: pl.DataFrame) -> np.ndarray:
    """Which account each row names, counting from 0 in the order in which they first come."""
    nameless = pl.col("handle_key").is_null() & pl.col("id").is_null()
    keys, places = distinct_rows(
        rows.select("platform", "handle_key", "id", pl.when(nameless).then("wikidata"))
    )
    # Only keys that share a text with another can be one account, and few do.
    texts = pl.concat([keys["handle_key"], keys["id"]]).drop_nulls()
    if all_differ(texts):
        return places
    shared = pl.col("handle_key", "id").is_in(texts.filter(texts.is_duplicated()).implode())
    # Reversed, so that of two accounts with one handle, the first that is given has it.
    tied = keys.with_row_index().filter(pl.any_horizontal(shared)).reverse()
    same = same_accounts([AccountKey(*key) for key in tied.select(AccountKey._fields).iter_rows()])
    numbers, index = np.arange(keys.height), tied["index"].to_numpy()
    numbers[index] = index[same]
    return distinct_rows(pl.DataFrame({"account": numbers}))[1][places]


def merged_accounts(rows: pl.DataFrame, numbers: np.ndarray) -> pl.DataFrame:
    """Row `n` merges the rows numbered `n`: their highest count and badge, else their first."""
    if np.array_equal(numbers, np.arange(rows.height)):
        return rows
    rows = rows.with_columns(_account=numbers)
    # An id that was given among handles is not the account's handle.
    is_the_id = pl.col("handle") == pl.col("id").first(ignore_nulls=True).over("_account")
    is_a_handle = pl.col("id").is_not_null() | ~is_the_id.fill_null(False)
    return (
        rows.with_columns(pl.when(is_a_handle).then(pl.col("handle", "handle_key")))
        .group_by("_account")
        .agg(
            pl.exclude("followers", "verified").first(ignore_nulls=True),
            pl.col("followers", "verified").max(),
        )
        .sort("_account")
        .drop("_account")
    )


def addresses(texts: pl.Series) -> pl.DataFrame:
    """The platform, bare handle and id that each handle, @handle or URL gives."""
    odd = texts.filter(
        texts.str.contains(rf"[@/:{INVISIBLE}]|^{CHANNEL_ID}$|(?i)\.bsky\.social$")
    ).unique()
    parsed = pl.DataFrame(
        [parse_address(text) for text in odd],
        schema=dict.fromkeys(Address._fields, pl.String),
        orient="row",
    )
    return (
        texts.to_frame("text")
        .join(parsed.with_columns(text=odd, odd=True), on="text", how="left", maintain_order="left")
        .select("platform", pl.when("odd").then("handle").otherwise("text").alias("handle"), "id")
    )


def post_authors(links: pl.Series) -> pl.DataFrame:
    """The author's address in each link to a post. Instagram's links give only the platform."""
    on_instagram = links.str.contains(r"^https?://(www\.)?instagram\.com/")
    return addresses(links.str.extract(_POST_LINK)).select(
        pl.coalesce("platform", pl.when(on_instagram).then(pl.lit("instagram"))),
        pl.when(pl.col("platform").is_not_null()).then(pl.col("handle", "id")),
    )


def mentions(posts: pl.LazyFrame, pattern: str) -> pl.LazyFrame:
    """A row a mention, as ``handle``. Of a repost, only its author is the user's own choice."""
    text, token = pl.col("text"), pl.col("handle")
    own_words = pl.when("is_repost").then(text.str.extract(r"^RT (@[^\s:]+)")).otherwise(text)
    return (
        posts.filter(text.str.contains("@", literal=True))
        .with_columns(handle=own_words.str.extract_all(_AT_SIGNS))
        .drop("text")
        .explode("handle")
        .filter(token.str.starts_with("@"))
        .with_columns(token.str.slice(1).str.extract(pattern))
        .drop_nulls("handle")
    )
