"""Reading: a capture of X's API against twarc-csv, and memory as tables grow tenfold.

python -m benchmarks.reading [capture] [tables] [follows]
"""

import random
import subprocess
import sys
import venv
from pathlib import Path

import orjson
import polars as pl

from .harness import ENTOURAGE, WORK, measure, report

# The library call behind `twarc2 csv`, which would first ask for API keys.
TWARC_CSV = """
import sys
from twarc_csv import CSVConverter
with open(sys.argv[1]) as source, open("/dev/null", "w") as sink:
    CSVConverter(source, sink, hide_progress=True).process()
"""
READ_AND_BATCH = """
import sys
from entourage.api import read
print(sum(batch.posts.collect().height for batch in read(sys.argv[1]).batches()))
"""
READ_FOLLOWS = """
import sys
from entourage.corpus.follows import follow_graph
from entourage.corpus.reading import read_corpus
print(len(follow_graph(read_corpus(sys.argv[1])).starts) - 1)
"""
WORDS = (
    "the a my café morning so really match tonight love new week can't train 😀 coffee &amp; work"
)
POSTS_A_USER = 100
TWARC_PACKAGES = ("twarc-csv==0.7.2", "pandas<3")  # It calls a method that pandas 3 removed.


def twarc_python() -> Path:
    python = WORK / "twarc" / "bin" / "python"
    if not python.exists():
        venv.create(WORK / "twarc", with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *TWARC_PACKAGES], check=True)
    return python


def texts(count: int) -> list[str]:
    chance, words = random.Random(1), WORDS.split()
    return [" ".join(chance.choices(words, k=chance.randint(5, 35))) for _ in range(count)]


def profile(number: int) -> dict[str, object]:
    return {
        "id": str(10**9 + number),
        "username": f"user{number}",
        "name": f"User {number}",
        "description": "An invented account, with a biography of about the usual length.",
        "created_at": "2014-08-09T05:17:14.000Z",
        "verified": False,
        "protected": False,
        "public_metrics": {"followers_count": number, "following_count": 300, "tweet_count": 9000},
    }


def capture(lines: int) -> Path:
    """Invented posts as `twarc2 flatten` writes them. A third are retweets."""
    path = WORK / f"capture-{lines}.jsonl"
    if path.exists():
        return path
    chance, some_texts = random.Random(2), texts(10_000)
    with (partial := path.with_suffix(".part")).open("wb") as file:
        for number in range(lines):
            author = profile(chance.randrange(lines // POSTS_A_USER))
            tweet = {
                "id": str(1380242611781386245 + number),
                "text": chance.choice(some_texts),
                "created_at": f"2021-04-{number % 28 + 1:02}T19:34:16.000Z",
                "lang": "en",
                "source": "Twitter for Android",
                "author_id": author["id"],
                "author": author,
                "public_metrics": {"retweet_count": 4, "reply_count": 0, "like_count": 9},
                "__twarc": {"version": "2.14.0", "retrieved_at": "2021-05-08T19:34:32+00:00"},
            }
            if number % 3 == 0:
                other = profile(10**6 + chance.randrange(20_000))
                source = {"id": str(number + 1), "author_id": other["id"], "author": other}
                tweet["referenced_tweets"] = [{"type": "retweeted", **tweet, **source}]
                tweet["text"] = f"RT @{other['username']}: {tweet['text']}"[:140]
            file.write(orjson.dumps(tweet, option=orjson.OPT_APPEND_NEWLINE))
    return partial.rename(path)


def table(posts: int, suffix: str) -> Path:
    """Each user's posts are scattered through the whole file."""
    path = WORK / f"posts-{posts}.{suffix}"
    if not path.exists():
        number = pl.col("number")
        rows = pl.LazyFrame({"number": pl.int_range(posts, eager=True)}).select(
            user=pl.format("user{}", number.hash(1) % (posts // POSTS_A_USER)),
            text=pl.lit(pl.Series(texts(10_000))).gather(number.hash(2) % 10_000),
            id=(number + 1380242611781386245).cast(pl.String),
            created_at=pl.from_epoch(number + 1_600_000_000).dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
        )
        sink = {"csv": rows.sink_csv, "jsonl": rows.sink_ndjson, "parquet": rows.sink_parquet}
        sink[suffix](partial := path.with_suffix(".part"))
        partial.rename(path)
    return path


def follows(users: int, key: str) -> Path:
    """100 follows a user among 100,000 accounts, of which a few are far the most followed."""
    path = WORK / f"follows-{users}-{key}.csv"
    if not path.exists():
        number = pl.col("number")
        account = ((number.hash(1) % 10**6 / 10**6) ** 3 * 100_000).cast(pl.Int64)
        name = pl.format("account{}", account) if key == "handle" else account + 10**9
        rows = pl.LazyFrame({"number": pl.int_range(users * 100, eager=True)})
        rows = rows.select(pl.format("user{}", number // 100).alias("user"), name.alias(key))
        rows.sink_csv(partial := path.with_suffix(".part"))
        partial.rename(path)
    return path


def growing_follows() -> None:
    rows = []
    for key in ("handle", "id"):
        for users in (50_000, 200_000):
            cost = measure(sys.executable, "-c", READ_FOLLOWS, follows(users, key))
            assert int(cost.output) == users
            rows.append(
                [key, f"{users:,}", f"{cost.cpu_seconds:.1f}", f"{cost.peak_megabytes:.0f}"]
            )
    report("Reading follows into a graph", ["By", "Users", "CPU seconds", "Peak MB"], rows)


def against_twarc_csv() -> None:
    rows = []
    for lines in (100_000, 1_000_000):
        path = capture(lines)
        ours = measure(ENTOURAGE, "inspect", path, "--json")
        assert orjson.loads(ours.output)["posts"] == lines
        peer = measure(twarc_python(), "-c", TWARC_CSV, path)
        rows.append(
            [
                f"{lines:,}",
                *(
                    f"{cost.cpu_seconds:.1f} s, {cost.peak_megabytes:.0f} MB"
                    for cost in (ours, peer)
                ),
                f"{peer.cpu_seconds / ours.cpu_seconds:.1f}x",
            ]
        )
    report("A flattened capture", ["Lines", "entourage inspect", "twarc-csv", "Ratio"], rows)


def growing_tables() -> None:
    rows = []
    for suffix in ("csv", "parquet", "jsonl"):
        for posts in (1_000_000, 10_000_000):
            cost = measure(sys.executable, "-c", READ_AND_BATCH, table(posts, suffix))
            assert int(cost.output) == posts
            rows.append(
                [suffix, f"{posts:,}", f"{cost.cpu_seconds:.1f}", f"{cost.peak_megabytes:.0f}"]
            )
    report("Reading, then batching by user", ["Format", "Posts", "CPU seconds", "Peak MB"], rows)


if __name__ == "__main__":
    parts = {"capture": against_twarc_csv, "tables": growing_tables, "follows": growing_follows}
    for name in sys.argv[1:] or parts:
        parts[name]()
