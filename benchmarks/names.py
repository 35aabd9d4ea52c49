"""Gender from names: with no training, cross-validated, and on organisations, which have none."""

import gzip
import json
from collections.abc import Iterator

import polars as pl

from entourage.classify.names.gender import p_female_from_names
from entourage.classify.names.heuristics import HEURISTICS
from entourage.corpus.reading import read_corpus
from entourage.corpus.tables import USERS

from .harness import DATA, ENTOURAGE, measure, new_store, report

SCREEN_NAMES = DATA / "screen-names"
HUMAN = 5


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


def organisations() -> pl.DataFrame:
    """The English name and X handle of each item that has a class and is not a person."""
    found = []
    with gzip.open(DATA / "world" / "wikidata.json.gz", "rt", encoding="utf-8") as dump:
        for item in (json.loads(line.rstrip(",\n")) for line in dump if line.startswith("{")):
            classes, handles = (values(item, claim) for claim in ("P31", "P2002"))
            name = (item.get("labels") or {}).get("en", {}).get("value")
            if name and classes and all(each["numeric-id"] != HUMAN for each in classes):
                found.append({"name": name, "screen_name": next(iter(handles), None)})
    return pl.DataFrame(found, schema=USERS)


def values(item: dict, claim: str) -> list:
    snaks = [statement["mainsnak"] for statement in (item.get("claims") or {}).get(claim, [])]
    return [snak["datavalue"]["value"] for snak in snaks if "datavalue" in snak]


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

    both = organisations()
    given = {
        "Name": both.with_columns(screen_name=pl.lit(None, pl.String)),
        "Name and handle": both,
        "Handle": both.with_columns(name=pl.lit(None, pl.String)),
    }
    report(
        f"{len(both):,} organisations and other non-persons",
        ["From", "Given a gender"],
        [
            (title, f"{p_female_from_names(each).is_not_null().mean():.1%}")
            for title, each in given.items()
        ],
    )


if __name__ == "__main__":
    main()
