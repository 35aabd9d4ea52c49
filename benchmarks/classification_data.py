"""The corpora and stores that the classification benchmarks share, made on first use."""

import logging
import shutil
from pathlib import Path

import polars as pl

from entourage import api

from .harness import DATA, ENTOURAGE, WORK, measure
from .reading import follows

PAN_TRAIN, PAN_TEST = DATA / "pan18" / "train.zip", DATA / "pan18" / "test.zip"
LASTFM, CONGRESS = DATA / "lastfm", DATA / "congress"
NO_STORE = WORK / "no-store.db"
_GENDERS = ["female", "male"]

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


def _copy(posts: pl.LazyFrame, number: int) -> pl.LazyFrame:
    """New handles and hashtags in each copy make the vocabulary grow, as a real one would."""
    if number == 0:
        return posts
    text = pl.col("text").str.replace_all(r"([@#]\w+)", f"${{1}}{number}") + f" {number}"
    return posts.with_columns(pl.col("user") + f"-{number}", text)


def followers(users: int) -> Path:
    """Labels for the users of `reading.follows`, which lean with the accounts' last digits."""
    path = WORK / f"followers-{users}.csv"
    if not path.exists():
        lean = (pl.col("handle").str.tail(1) < "5").mean()
        rows = pl.scan_csv(follows(users, "handle")).group_by("user").agg(lean=lean).sort("user")
        female = pl.col("lean") + pl.col("user").hash(2) % 100 / 500 > pl.col("lean").mean() + 0.1
        rows.select("user", gender=female.replace_strict([True, False], _GENDERS)).sink_csv(path)
    return path


def full_names(count: int) -> Path:
    """Real first names and surnames, paired at random."""
    path = WORK / f"names-{count}.csv"
    if not path.exists():
        words = pl.read_csv(DATA / "names" / "authors.csv.gz")["name"].str.split(" ")
        first, last = (
            words.list.get(place).sample(count, with_replacement=True, seed=place % 7)
            for place in (0, -1)
        )
        pl.DataFrame({"name": first + " " + last}).with_row_index("user").write_csv(path)
    return path


def whole_users(count: int) -> Path:
    """A folder of users with a real profile and five real posts of their gender, and follows."""
    folder = WORK / f"whole-users-{count}"
    if not folder.exists():
        profiles = api.read(DATA / "profiles").users.sample(count, with_replacement=True, seed=0)
        number = pl.int_range(pl.len())
        users = profiles.select(
            "name",
            "gender",
            user=pl.format("user{}", number),
            screen_name=pl.format("{}{}", pl.col("screen_name").str.head(14), number),
            bio=pl.format("{} {}", "bio", number),
        )
        pan = api.read(PAN_TRAIN)
        texts = pan.posts.collect().join(pan.users, on="user").partition_by("gender", as_dict=True)
        posts = [
            pl.concat([own["user"]] * 5)
            .to_frame()
            .with_columns(texts[gender]["text"].sample(5 * len(own), with_replacement=True, seed=0))
            for gender, own in users.partition_by("gender", as_dict=True).items()
        ]
        folder.mkdir()
        users.drop("gender").write_csv(folder / "users.csv")
        pl.concat(posts).write_csv(folder / "posts.csv")
        shutil.copy(follows(count, "handle"), folder / "follows.csv")
    return folder
