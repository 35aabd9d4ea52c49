"""The commands that read a corpus, on unusual shapes of corpus, at one and ten times the size.

python -m benchmarks.shapes [timelines one_post ids columns]
"""

import sys
from collections.abc import Callable
from pathlib import Path

import polars as pl

from entourage import api

from .classification_data import NO_STORE, PAN_TRAIN
from .harness import DATA, ENTOURAGE, WORK, measure, report

Tables = dict[str, pl.DataFrame]
_COMMANDS = (
    "inspect {corpus}",
    "predict {corpus} --output {out}.csv --db {db}",
    "audience {corpus} --report {out}.html --db {db}",
    "train {corpus} --model {out}.model --db {db}",
)
_ROW = pl.int_range(pl.len())


def _users(count: int) -> pl.DataFrame:
    """Real profiles, each made a little different from its other copies."""
    profiles = api.read(DATA / "profiles").users.sample(count, with_replacement=True, seed=0)
    return profiles.select(
        "name",
        "gender",
        user=pl.format("user{}", _ROW),
        screen_name=pl.format("{}{}", pl.col("screen_name").str.head(10), _ROW),
        bio=pl.format("{} {}", "bio", _ROW),
    )


def _posts(users: pl.DataFrame, each: int) -> pl.DataFrame:
    """Newest first, as a capture has them, so that each user's are scattered."""
    texts = api.read(PAN_TRAIN).posts.collect()["text"]
    posts = pl.concat([users.select("user")] * each)
    return posts.with_columns(
        texts.sample(len(posts), with_replacement=True, seed=0),
        created_at=pl.datetime(2026, 1, 1) - pl.duration(seconds=_ROW * 7),
    )


def timelines(times: int) -> Tables:
    """60 users with 2,000 posts each"""
    users = _users(60 * times)
    return {"users": users, "posts": _posts(users, 2000)}


def one_post(times: int) -> Tables:
    """20,000 users with one post each"""
    users = _users(20_000 * times)
    return {"posts": _posts(users, 1).join(users, on="user")}


def ids(times: int) -> Tables:
    """500 users who each follow 1,000 ids, most of which nobody else follows"""
    users = _users(500 * times)
    account = ((_ROW.hash(1) % 10**9 / 10**9) ** 8 * 10**9).cast(pl.Int64) + 10**10
    follows = users.select(pl.col("user").repeat_by(1000).explode()).with_columns(id=account)
    return {"users": users, "follows": follows}


def columns(times: int) -> Tables:
    """10,000 users with 200 columns"""
    answers = {f"question_{number}": _ROW.hash(number) % 7 for number in range(195)}
    return {"users": _users(10_000 * times).with_columns(**answers)}


def corpus_of(shape: Callable[[int], Tables], times: int) -> Path:
    folder = WORK / f"shape-{shape.__name__}-{times}"
    if not folder.exists():
        tables = shape(times)
        folder.mkdir()
        for name, table in tables.items():
            table.write_csv(folder / f"{name}.csv")
    return folder


def _cell(command: str, corpora: list[Path]) -> str:
    names = {"out": WORK / "shapes-output", "db": NO_STORE}
    small, large = (
        measure(ENTOURAGE, *(word.format(corpus=corpus, **names) for word in command.split()))
        for corpus in corpora
    )
    return f"{small.cpu_seconds:.1f}, {large.cpu_seconds:.0f} s ({large.peak_megabytes:,.0f} MB)"


def main() -> None:
    shapes = {each.__name__: each for each in (timelines, one_post, ids, columns)}
    rows = (
        [shape.__doc__, *(_cell(c, [corpus_of(shape, 1), corpus_of(shape, 10)]) for c in _COMMANDS)]
        for shape in map(shapes.__getitem__, sys.argv[1:] or shapes)
    )
    titles = (f"`{command.split()[0]}`" for command in _COMMANDS)
    report("CPU time at one and ten times the size, and memory at ten", ["Corpus", *titles], rows)


if __name__ == "__main__":
    main()
