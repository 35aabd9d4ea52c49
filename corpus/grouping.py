"""Bringing each user's posts together, in linear time and bounded memory."""

from collections.abc import Iterable, Iterator

import polars as pl

from .spool import Spool

PART_BYTES = 32 << 20
"""How much of a corpus whose posts are scattered is sorted at a time."""
_BYTES_BESIDE_TEXT = 80
_CHUNK_ROWS = 100_000


def in_user_order(rows: pl.DataFrame, order: pl.Enum) -> tuple[pl.DataFrame, pl.Series]:
    """The rows of these users, stably sorted, and each row's user as a position among them."""
    ranked = rows.with_columns(_rank=_rank(order))
    if ranked["_rank"].has_nulls() or not ranked["_rank"].is_sorted():
        ranked = ranked.drop_nulls("_rank").sort("_rank", maintain_order=True)
    return ranked.drop("_rank"), ranked["_rank"]


def runs_of_users(
    posts: pl.LazyFrame, users: pl.Series, size: int
) -> Iterator[tuple[range, pl.DataFrame]]:
    """Consecutive positions in ``users`` that have about ``size`` posts, with those posts."""
    sizes = _sizes(posts, users)
    expected_starts = sizes["posts"].cum_sum() - sizes["posts"]
    in_order = (sizes["first"] == expected_starts) & (
        sizes["last"] - sizes["first"] + 1 == sizes["posts"]
    )
    chunks = iter(posts.collect_batches(chunk_size=_CHUNK_ROWS, lazy=True))
    rows = posts.collect_schema().to_frame()
    if not in_order.all():
        chunks = _sorted(chunks, sizes, Spool(rows.schema))
    runs = (
        sizes.with_row_index()
        .group_by(run=(pl.col("posts").clip(1).cum_sum() - 1) // size, maintain_order=True)
        .agg(start=pl.min("index"), stop=pl.max("index") + 1, posts=pl.sum("posts"))
    )
    for start, stop, count in runs.drop("run").iter_rows():
        while rows.height < count:
            rows = pl.concat([rows, next(chunks)])
        yield range(start, stop), rows[:count]
        rows = rows[count:]


def _rank(order: pl.Enum) -> pl.Expr:
    return pl.col("user").cast(order, strict=False).to_physical().cast(pl.Int64)


def _sizes(posts: pl.LazyFrame, users: pl.Series) -> pl.DataFrame:
    """A row a user: how many posts and bytes, and where the first and last post are."""
    weight = pl.col("text").str.len_bytes().cast(pl.Int64).fill_null(0) + _BYTES_BESIDE_TEXT
    sizes = (
        posts.select("user", bytes=weight)
        .with_row_index()
        .group_by("user")
        .agg(pl.sum("bytes"), posts=pl.len(), first=pl.min("index"), last=pl.max("index"))
        .collect(engine="streaming")
    )
    return (
        users.to_frame("user")
        .join(sizes, on="user", how="left", maintain_order="left")
        .with_columns(pl.col("posts", "bytes").cast(pl.Int64).fill_null(0))
    )


def _sorted(
    chunks: Iterable[pl.DataFrame], sizes: pl.DataFrame, spool: Spool
) -> Iterator[pl.DataFrame]:
    """File the rows under parts that each hold consecutive users, then sort part by part."""
    order = pl.Enum(sizes["user"])
    parts = (sizes["bytes"].cum_sum() - sizes["bytes"]) // PART_BYTES
    for chunk in chunks:
        chunk = chunk.with_columns(_part=pl.lit(parts).gather(_rank(order))).drop_nulls("_part")
        for (part,), rows in chunk.partition_by("_part", as_dict=True, include_key=False).items():
            spool.add(rows, part)
    for part in parts.unique(maintain_order=True):
        yield in_user_order(spool.collect(part), order)[0]
