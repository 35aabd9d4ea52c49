"""Handles in whole columns: their keys, their spellings, and their mentions in posts."""

import polars as pl

from ...core.platforms import INVISIBLE, PLATFORMS, Address, parse_address

# Every platform's key for such a handle is its lower case, which spares a Python call.
_PLAIN = r"^[A-Za-z0-9_.-]+$"
# URLs and e-mail addresses are matched too, so that an "@" inside one is used up. So is the
# ellipsis that ends a truncated post, because the handle before it may be cut short.
_AT_SIGNS = r"https?://\S+|[0-9A-Za-z_À-ɏ]?@[0-9A-Za-z_.-]+(?:@[0-9A-Za-z.-]+)?(?:…$)?"


def with_handle_key(rows: pl.DataFrame) -> pl.DataFrame:
    """Add ``handle_key``, worked out once a distinct platform and handle."""
    handle = pl.col("handle")
    odd = rows.select("platform", "handle").unique().filter(~handle.str.contains(_PLAIN))
    keys = [PLATFORMS[platform].key(text) for platform, text in odd.iter_rows()]
    return rows.join(
        odd.with_columns(handle_key=pl.Series(keys, dtype=pl.String)),
        on=["platform", "handle"],
        how="left",
        maintain_order="left",
    ).with_columns(pl.coalesce("handle_key", handle.str.to_lowercase()))


def impossible_handles(rows: pl.DataFrame) -> pl.Series:
    """Whether each row's handle is one that its platform does not allow."""
    key = pl.col("handle_key")
    return (
        with_handle_key(rows.select("platform", "handle"))
        .select(
            pl.any_horizontal(
                (pl.col("platform") == name)
                & ~key.str.contains(f"^(?:{p.handle_pattern.pattern})$")
                for name, p in PLATFORMS.items()
            ).fill_null(False)
        )
        .to_series()
    )


def addresses(texts: pl.Series) -> pl.DataFrame:
    """The platform, bare handle and id that each handle, @handle or URL gives."""
    odd = texts.filter(texts.str.contains(rf"[@/:{INVISIBLE}]|(?i)\.bsky\.social$")).unique()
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
