"""Posts brought together by user, in bounded memory however they are scattered."""

from collections.abc import Iterable, Iterator

import polars as pl

from ...core.spool import BYTES_A_CELL, Spool

PART_BYTES = 32 << 20
"""How much of a corpus whose posts are scattered is sorted at a time."""
_CHUNK_ROWS = 100_000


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
    beside_text = BYTES_A_CELL * len(posts.collect_schema())
    weight = pl.col("text").str.len_bytes().cast(pl.Int64).fill_null(0) + beside_text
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
        spool.scatter(chunk, pl.lit(parts).gather(_rank(order)))
    for part in parts.unique(maintain_order=True):
        yield spool.collect(part).sort(_rank(order), maintain_order=True)
