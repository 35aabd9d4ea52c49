"""Bringing each user's posts together, in linear time and bounded memory."""

from collections.abc import Iterator

import polars as pl

from . import spool

_BYTES_BESIDE_TEXT = 80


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
    order = pl.Enum(users)
    plan = _plan(posts, users, size)
    filed = spool.Spool(posts.collect_schema())
    if plan["part"].n_unique() > 1:
        _file_by_part(posts, order, plan, filed)
    for (part,), runs in plan.group_by("part", maintain_order=True):
        whole = runs.height == plan.height
        rows, ranks = in_user_order(posts.collect() if whole else filed.collect(part), order)
        for start, stop in runs.select("start", "stop").iter_rows():
            first, end = ranks.search_sorted(pl.Series([start, stop]))
            yield range(start, stop), rows[first:end]


def _rank(order: pl.Enum) -> pl.Expr:
    return pl.col("user").cast(order, strict=False).to_physical().cast(pl.Int64)


def _plan(posts: pl.LazyFrame, users: pl.Series, size: int) -> pl.DataFrame:
    """A row a run: where it starts and stops, and the part that is loaded to serve it."""
    weight = pl.col("text").str.len_bytes().cast(pl.Int64).fill_null(0) + _BYTES_BESIDE_TEXT
    sizes = posts.group_by("user").agg(posts=pl.len().cast(pl.Int64), bytes=weight.sum())
    return (
        users.to_frame("user")
        .with_row_index()
        .join(sizes.collect(engine="streaming"), on="user", how="left", maintain_order="left")
        .group_by(run=(pl.col("posts").fill_null(1).cum_sum() - 1) // size, maintain_order=True)
        .agg(start=pl.min("index"), stop=pl.max("index") + 1, bytes=pl.sum("bytes"))
        .with_columns(part=(pl.col("bytes").cum_sum() - pl.col("bytes")) // spool.PART_BYTES)
    )


def _file_by_part(
    posts: pl.LazyFrame, order: pl.Enum, plan: pl.DataFrame, filed: spool.Spool
) -> None:
    for chunk in posts.collect_batches(chunk_size=200_000):
        chunk = chunk.with_columns(_rank=_rank(order)).drop_nulls("_rank")
        runs = plan["stop"].cast(pl.Int64).search_sorted(chunk["_rank"], side="right")
        chunk = chunk.drop("_rank").with_columns(_part=plan["part"].gather(runs))
        for (part,), rows in chunk.partition_by("_part", as_dict=True, include_key=False).items():
            filed.add(rows, part)
