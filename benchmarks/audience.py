"""Whether `audience` finds a group's true share of women, and whether its intervals cover it.

python -m benchmarks.audience
"""

from dataclasses import replace

import numpy as np
import polars as pl

from entourage import api

from .classification_data import LASTFM, NO_STORE, PAN_TRAIN, model_labelled_store
from .harness import DATA, report

_SHARES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
_GROUP = 1_500
_SPLITS = 30


def _only(corpus: api.Corpus, users: pl.DataFrame) -> api.Corpus:
    theirs = pl.col("user").is_in(users["user"].implode())
    return api.Corpus(
        corpus.users.filter(theirs), corpus.posts.filter(theirs), corpus.follows.filter(theirs)
    )


def _draw(users: pl.DataFrame, women: int, men: int, seed: int) -> pl.DataFrame:
    sizes = {"female": women, "male": men}
    return pl.concat(users.filter(gender=g).sample(n, seed=seed) for g, n in sizes.items())


def _without(corpus: api.Corpus, users: pl.DataFrame) -> api.Corpus:
    return _only(corpus, corpus.users.join(users, on="user", how="anti"))


def lastfm() -> None:
    """Many models are trained, since chance in the training users is much of the error."""
    corpus, store, found = api.read(LASTFM), model_labelled_store(), []
    for split in range(_SPLITS):
        held_out = _draw(corpus.users, 1_200, 2_500, split)
        model = api.train(_without(corpus, held_out), db=store)
        for truth in _SHARES:
            women = round(truth * _GROUP)
            group = _only(corpus, _draw(held_out, women, _GROUP - women, len(found)))
            share = api.audience(group, model, db=store).shares["female"]
            counted = (api.predict(group, model, db=store)["gender"] == "female").mean()
            found.append({"truth": truth, "counted": counted, **vars(share)})
    _report_groups(pl.DataFrame(found))


def _report_groups(groups: pl.DataFrame) -> None:
    truth = pl.col("truth")
    measures = (
        pl.len(),
        ((pl.col("estimate", "counted") - truth).abs() * 100).mean().round(1),
        (100 * truth.is_between(pl.col("low"), pl.col("high")).mean()).round().alias("covered"),
        (50 * (pl.col("high") - pl.col("low"))).mean().round(1).alias("reach"),
        pl.col("low").null_count(),
    )
    by_share = groups.group_by(truth, maintain_order=True).agg(measures).rows()
    report(
        "Groups of 1,500 held-out Last.fm users (model-labelled facts)",
        [
            "Women",
            "Groups",
            "Mean error, points",
            "By counting labels",
            "Covered, %",
            "Interval ±",
            "Withheld",
        ],
        [
            *((f"{share:.0%}", *rest) for share, *rest in by_share),
            ("All", *groups.select(measures).row(0)),
        ],
    )


def unlike_training() -> None:
    corpus = api.read(PAN_TRAIN)
    held_out = _draw(corpus.users, 600, 400, 0)
    model = api.train(_without(corpus, held_out), db=NO_STORE)
    group = _only(corpus, _draw(held_out, 600, 150, 0))
    groups = {
        f"PAN 2018, {posts} posts each": replace(
            group, posts=group.posts.filter(pl.int_range(pl.len()).over("user") < posts)
        )
        for posts in (100, 10, 1)
    }
    groups["PAN 2018, 100 posts each, other mix"] = _only(corpus, _draw(held_out, 100, 400, 0))
    groups["PAN 2015 Spanish"] = api.read(DATA / "pan15" / "es-train.zip")
    groups["PAN 2015 English"] = api.read(DATA / "pan15" / "en-train.zip")
    report(
        "A model trained on 2,000 PAN 2018 users with 100 posts each",
        ["Audience", "Women", "Estimate", "95% interval", "Balanced accuracy", "Mean confidence"],
        ((name, *_judged(each, model)) for name, each in groups.items()),
    )


def _judged(group: api.Corpus, model: api.Model) -> tuple[str, ...]:
    result = api.audience(group, model, db=NO_STORE)
    share, truth = result.shares["female"], group.users["gender"]
    interval = (
        f"Withheld. {result.withheld}"
        if result.withheld
        else f"{share.low:.1%} to {share.high:.1%}"
    )
    answers = api.predict(group, model, db=NO_STORE).with_columns(truth=truth).drop_nulls("p_male")
    right = pl.col("gender") == pl.col("truth")
    by_class = answers.group_by("truth").agg(
        right.mean(), pl.max_horizontal("p_female", "p_male").mean()
    )
    accuracy, confidence = by_class.drop("truth").mean().row(0)
    estimate = "None" if share.estimate is None else f"{share.estimate:.1%}"
    women = np.mean(truth.to_numpy() == "female")
    return f"{women:.1%}", estimate, interval, f"{accuracy:.1%}", f"{confidence:.1%}"


if __name__ == "__main__":
    lastfm()
    unlike_training()
