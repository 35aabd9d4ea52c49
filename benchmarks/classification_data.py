"""The corpora and stores that the classification benchmarks share, made on first use."""

import logging
from pathlib import Path

import polars as pl

from entourage import api

from .harness import DATA, ENTOURAGE, WORK, measure

PAN_TRAIN, PAN_TEST = DATA / "pan18" / "train.zip", DATA / "pan18" / "test.zip"
LASTFM, CONGRESS = DATA / "lastfm", DATA / "congress"
NO_STORE = WORK / "no-store.db"

logging.getLogger("entourage").setLevel(logging.ERROR)


def model_labelled_store() -> Path:
    """Facts that a language model gave, not Wikidata, on Last.fm's artists and PAN's mentions."""
    dump = DATA / "model-labelled" / "wikidata.json.gz"
    return _store("model-labelled", [PAN_TRAIN, PAN_TEST, LASTFM], "--wikidata-dump", dump)


def congress_store() -> Path:
    world = DATA / "world"
    dumps = "--wikidata-dump", world / "wikidata.json.gz"
    return _store("congress", [CONGRESS], *dumps, "--wikipedia-dump", world / "wikipedia.xml.bz2")


def _store(name: str, corpora: list[Path], *options: object) -> Path:
    path = WORK / f"{name}.db"
    if not path.exists():
        for corpus in corpora:
            measure(ENTOURAGE, "enrich", corpus, "--db", path, *options)
    return path


def pan_posts(copies: int = 1) -> Path:
    """A CSV of PAN 2018's 490,000 posts, without labels, repeated under new user ids."""
    path = WORK / f"pan-posts-{copies}.csv"
    if not path.exists():
        posts = pl.concat(
            api.read(each).posts.select("user", "text") for each in (PAN_TRAIN, PAN_TEST)
        )
        posts = posts.collect().lazy()
        pl.concat(_copy(posts, number) for number in range(copies)).sink_csv(path)
    return path


def pan_users(copies: int) -> Path:
    """Made-up labels for `pan_posts`, so that training can be timed at any size."""
    path = WORK / f"pan-users-{copies}.csv"
    if not path.exists():
        users = pl.scan_csv(pan_posts(copies)).select("user").unique(maintain_order=True)
        gender = pl.when(pl.col("user").str.contains("^[0-7]")).then(pl.lit("female"))
        users.with_columns(gender=gender.otherwise(pl.lit("male"))).sink_csv(path)
    return path


def _copy(posts: pl.LazyFrame, number: int) -> pl.LazyFrame:
    """New handles and hashtags in each copy make the vocabulary grow, as a real one would."""
    if number == 0:
        return posts
    text = pl.col("text").str.replace_all(r"([@#]\w+)", f"${{1}}{number}") + f" {number}"
    return posts.with_columns(pl.col("user") + f"-{number}", text)
