"""A sample of 1,000 from a stand-in with a million followers, whose newest half differs."""

import csv
import json
import math
import tempfile
from pathlib import Path

from tests.support.bluesky.stand_in import Multitude, serving

from .harness import ENTOURAGE, measure, report

FOLLOWERS, SAMPLE, FOLLOWS, POSTS = 1_000_000, 1000, 300, 100


def collected(followers: int, *options: object) -> list[object]:
    with (
        serving(Multitude(followers, FOLLOWS, POSTS)) as server,
        tempfile.TemporaryDirectory() as out,
    ):
        cost = measure(
            *(ENTOURAGE, "collect", "star.test", "--output", out, "--json", *options),
            *("--bluesky-api", server.url, "--requests-per-minute", 1_000_000),
        )
        with Path(out, "users.csv").open(encoding="utf-8") as file:
            newest = [user["pronouns"] == "she/her" for user in csv.DictReader(file)]
    record = json.loads(cost.output)
    # Every list in pages of 100, and the counts of followed accounts in batches of 25.
    lists = math.ceil((record["settings"]["newest"] or followers) / 100)
    fewest = lists + SAMPLE * (FOLLOWS + POSTS) // 100 + math.ceil(record["accounts"] / 25)
    return [
        f"{followers:,} {' '.join(map(str, options))}".strip(),
        f"{sum(newest) / SAMPLE:.1%}",
        f"{server.requests.total():,}",
        f"{fewest:,}",
        f"{cost.peak_megabytes:.0f} MB",
        f"{cost.cpu_seconds:.0f} s",
    ]


if __name__ == "__main__":
    runs = (FOLLOWERS // 10,), (FOLLOWERS,), (FOLLOWERS, "--newest", 10_000)
    report(
        "Collecting",
        ("Followers", "From the newest half", "Requests", "Fewest", "Memory", "CPU"),
        (collected(*run) for run in runs),
    )
