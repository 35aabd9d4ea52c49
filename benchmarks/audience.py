"""Whether `audience` finds a group's true share of women, and whether its intervals cover it.

python -m benchmarks.audience [listeners listeners_with_no_model writers profiles
                               sheets_of_names legislators]

The estimator's constants were chosen on half of the groups, which are shown apart as "chosen on".
"""

import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import polars as pl

from entourage import api
from training.vocabulary import wikidata_people

from .classification_data import (
    CONGRESS,
    LASTFM,
    NO_STORE,
    PAN_TEST,
    PAN_TRAIN,
    model_labelled_store,
)
from .harness import DATA, report
from .held_out import FOLDS, fold_of, part_of, shipped_without

_SPLITS = range(100, 104)
_REMIXES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
_PROFILE_MIXES = (0.03, 0.1, 0.3, 0.5, 0.7, 0.9)
# The bundled model learned from Last.fm and PAN, so these models do without its scores.
_OF_FOLLOWS = "followed,knowledge,famous-for,celebrity-gender,age"
_OF_POSTS = "ngrams,lexicon,style,behaviour,followed"


class Results:
    def __init__(self) -> None:
        self._rows: dict[str, list[dict[str, float | None]]] = defaultdict(list)

    def add(
        self, title: str, group: api.Corpus, result: api.Audience, chosen_on: bool = False
    ) -> None:
        truth = (group.users["gender"].drop_nulls() == "female").mean()
        found = {"truth": truth, **vars(result.shares["female"])}
        self._rows[title + ", chosen on" * chosen_on].append(found)

    def report(self, title: str) -> None:
        truth, low, high = map(pl.col, ("truth", "low", "high"))
        measures = {
            "Mean error, points": (100 * (pl.col("estimate") - truth).abs().mean()).round(1),
            "Given, %": (100 * low.is_not_null().mean()).round().cast(int),
            "Interval ±": (50 * (high - low).mean()).round(1),
            "Covered, %": (100 * truth.is_between(low, high).mean()).round().cast(int),
        }
        report(
            title,
            ["Audiences", "Number", *measures],
            [
                (name, len(rows), *pl.DataFrame(rows, strict=False).select(**measures).row(0))
                for name, rows in sorted(self._rows.items())
            ],
        )


def _remix(users: pl.DataFrame, women: float, most: int, seed: int) -> pl.DataFrame:
    pools = {gender: users.filter(gender=gender) for gender in ("female", "male")}
    size = int(min(most, len(pools["female"]) / women, len(pools["male"]) / (1 - women)))
    sizes = round(women * size), size - round(women * size)
    parts = zip(pools.values(), sizes, strict=True)
    return pl.concat(pool.sample(n, seed=seed) for pool, n in parts)


def _countries(users: pl.DataFrame) -> Iterator[tuple[pl.DataFrame, bool]]:
    """Those of 100 users or more, and whether the constants were chosen on each."""
    for (name,), part in users.drop_nulls("country").group_by("country", maintain_order=True):
        if len(part) >= 100:
            yield part, sum(name.encode()) % 2 == 0


def _listeners(users: pl.DataFrame, follows: pl.DataFrame) -> Iterator[tuple[pl.DataFrame, bool]]:
    """Of each of the 100 commonest artists, and whether the constants were chosen on them."""
    for artist in follows["handle"].value_counts().top_k(100, by=["count", "handle"])["handle"]:
        theirs = users.join(follows.filter(handle=artist), "user", "semi")
        yield theirs, zlib.crc32(artist.encode()) % 2 == 0


def _halves(users: pl.DataFrame, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    shuffled = users.sample(fraction=1, shuffle=True, seed=seed)
    return shuffled[::2], shuffled[1::2]


def _differ(comparison: api.Comparison) -> bool:
    return comparison.difference["female"].clear or not comparison.distinctive.is_empty()


def listeners() -> None:
    """Several models are trained, since chance in the training users is much of the error."""
    corpus, results, alarms = api.read(LASTFM), Results(), []
    store = api.Store(model_labelled_store())
    for seed in _SPLITS:
        training, held_out = _halves(corpus.users, seed)
        model = api.train(part_of(corpus, training), features=_OF_FOLLOWS, db=store)
        groups = [
            ("Random re-mixes, 10% to 80% women", _remix(held_out, share, 1500, draw), False)
            for share in _REMIXES
            for draw in range(3)
        ]
        for users, chosen_on in _countries(held_out):
            groups.append(("Countries", users, chosen_on))
            title = "Countries re-mixed to 10% and 70% women"
            groups += [(title, _remix(users, s, 1000, seed), chosen_on) for s in (0.1, 0.7)]
        for place, (users, chosen_on) in enumerate(_listeners(held_out, corpus.follows)):
            groups.append(("Listeners of an artist", users, chosen_on))
            if place % 2 == seed % 2:
                a, b = (part_of(corpus, half) for half in _halves(users, seed))
                alarms.append(_differ(api.compare(a, b, model, db=store)))
        for title, users, chosen_on in groups:
            group = part_of(corpus, users)
            results.add(title, group, api.audience(group, model, db=store), chosen_on)
    results.report("Last.fm, by models of the other half of its users (model-labelled facts)")
    print(f"\n`compare` told apart {sum(alarms)} of {len(alarms)} pairs of random halves.")


def listeners_with_no_model() -> None:
    corpus, results, store = api.read(LASTFM), Results(), api.Store(model_labelled_store())
    fold = FOLDS - 1
    held_out = corpus.users.filter(fold_of(corpus.users) == fold)
    with shipped_without(fold):
        for users, chosen_on in _listeners(held_out, corpus.follows):
            group = part_of(corpus, users)
            results.add("Listeners of an artist", group, api.audience(group, db=store), chosen_on)
    results.report("Last.fm, by follows alone and with no model (model-labelled facts)")


def writers() -> None:
    corpus, test, results = api.read(PAN_TRAIN), api.read(PAN_TEST), Results()
    countries = pl.read_csv(DATA / "pan18" / "countries.csv").select("country", user="file")
    for seed in _SPLITS:
        training, held_out = _halves(corpus.users.join(countries, "user").sort("user"), seed)
        model = api.train(part_of(corpus, training), features=_OF_POSTS, db=NO_STORE)
        for users, chosen_on in _countries(held_out):
            group = part_of(corpus, users)
            results.add("Countries", group, api.audience(group, model, db=NO_STORE), chosen_on)
    model = api.train(corpus, features=_OF_POSTS, db=NO_STORE)
    short = replace(test, posts=test.posts.filter(pl.int_range(pl.len()).over("user") < 10))
    routes = {"": (test, model), ", 10 posts each": (short, model), ", no model": (test, None)}
    for share in _REMIXES:
        for route, (whole, used) in routes.items():
            group = part_of(whole, _remix(test.users, share, 500, seed=0))
            results.add(
                f"Re-mixes of the test set{route}", group, api.audience(group, used, db=NO_STORE)
            )
    results.report("PAN 2018, by posts alone")


def profiles() -> None:
    people, results, alarms = api.read(DATA / "profiles").users, Results(), []
    firms = api.read(DATA / "organisations").users.filter(source="humanizr", kind="organisation")
    for fold in range(FOLDS):
        held_out, added = (users.filter(fold_of(users) == fold) for users in (people, firms))
        with shipped_without(fold):
            for share in _PROFILE_MIXES:
                users = _remix(held_out, share, 4 * len(added), fold)
                some = added.sample(len(users) // 4, seed=fold)
                group = api.Corpus(pl.concat([users, some], how="diagonal"))
                result = api.audience(group, db=NO_STORE)
                results.add("3% to 90% women", group, result, chosen_on=fold < 2)
                a, b = map(api.Corpus, _halves(group.users, fold))
                alarms.append(_differ(api.compare(a, b, db=NO_STORE)))
    results.report("Twitter profiles with a quarter as many organisations added, and no model")
    print(f"\n`compare` told apart {sum(alarms)} of {len(alarms)} pairs of random halves.")


def sheets_of_names() -> None:
    """With no handles, as a register has them. No weight was learned from these people."""
    people = wikidata_people(DATA).filter(part="test", script="latin")
    people = people.unique("person", maintain_order=True).select("name", "gender", user="person")
    results = Results()
    for seed, share in product(range(3), _PROFILE_MIXES):
        group = api.read({"users": _remix(people, share, 800, seed)})
        results.add("3% to 90% women", group, api.audience(group, db=NO_STORE))
    results.report("Full names alone, with no model")


def legislators() -> None:
    congress, bundestag, results = api.read(CONGRESS), api.read(DATA / "bundestag"), Results()
    parties = bundestag.users.filter(pl.len().over("party") >= 10).partition_by("party")
    groups = [("US Congress", congress), ("Bundestag", bundestag)]
    groups += [("Bundestag, by party", part_of(bundestag, users)) for users in parties]
    for title, group in groups:
        results.add(title, group, api.audience(group, db=NO_STORE))
    results.report("Legislators, with no model")


if __name__ == "__main__":
    every = listeners, listeners_with_no_model, writers, profiles, sheets_of_names, legislators
    parts = {each.__name__: each for each in every}
    for name in sys.argv[1:] or parts:
        parts[name]()
