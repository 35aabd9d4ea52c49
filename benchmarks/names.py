"""Gender from names: with no training, and cross-validated."""

import json
from collections.abc import Iterator

import polars as pl

from entourage.classify.names.gender import p_female_from_names
from entourage.classify.names.heuristics import HEURISTICS
from entourage.corpus.reading import read_corpus

from .harness import DATA, ENTOURAGE, measure, new_store, report

SCREEN_NAMES = DATA / "screen-names"


def untrained(title: str, users: pl.DataFrame) -> tuple[str, ...]:
    right = (p_female_from_names(users) > 0.5) == (users["gender"] == "female")
    # A coin toss for those with no answer is right half the time.
    everyone = right.cast(pl.Float64).fill_null(0.5).mean()
    shares = everyone, right.is_not_null().mean(), right.mean()
    return title, f"{len(users):,}", *(f"{share:.1%}" for share in shares)


def accuracies(users: pl.DataFrame) -> Iterator[tuple[str, str]]:
    prior = (users["gender"] == "female").sum() / len(users)
    for title, heuristic in HEURISTICS.items():
        right = heuristic(users["screen_name"], prior, 0) == users["gender"]
        yield f"Second paper: {title.lower()}", f"{right.mean():.1%}"
    run = measure(ENTOURAGE, "--db", new_store("names"), "evaluate", SCREEN_NAMES, "--json")
    yield "`entourage evaluate`, 10-fold", f"{json.loads(run.output)['accuracy']:.1%}"


def main() -> None:
    users = read_corpus(SCREEN_NAMES).users
    report(
        "Screen names, with no training",
        [
            "Users",
            "Count",
            "Accuracy, tossing a coin for the unknown",
            "Answered",
            "Accuracy there",
        ],
        [
            untrained("All", users),
            untrained("The half unseen when setting constants", users.gather_every(2, 1)),
        ],
    )
    report("Screen names, other methods", ["Method", "Accuracy"], accuracies(users))


if __name__ == "__main__":
    main()
