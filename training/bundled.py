"""Trains the bundled stack of SVMs.

No public data set has every kind of evidence for the same users, so the sets are laid end to end.
The stacker then weighs the sources that do occur together, and adds up those that never do.
"""

import tempfile
from dataclasses import replace
from datetime import date
from pathlib import Path

import polars as pl

from entourage import api
from entourage.classify.data.evidence import Evidence
from entourage.classify.features.agreement import Agreement
from entourage.classify.features.base import FeatureGroup
from entourage.classify.features.bio import Bio
from entourage.classify.features.celebrities import (
    CelebrityAge,
    CelebrityField,
    CelebrityGender,
    Knowledge,
)
from entourage.classify.features.lexicon import LexiconShares, Style
from entourage.classify.features.ngrams import Ngrams
from entourage.classify.labels import class_counts
from entourage.classify.model.file import BUNDLED_MODEL
from entourage.classify.model.fitting import Labelled, fit_svms
from entourage.classify.model.folds import NO_TRAINING_FOLDS, digest_folds
from entourage.classify.model.model import Model, Provenance
from entourage.classify.options import BUNDLED, GENDER, Preset
from entourage.classify.profiles.descriptions import DESCRIPTIONS, self_descriptions
from entourage.classify.train import METHODS
from entourage.core.attributes import age_bucket
from entourage.core.platforms import MIN_FOLLOWERS

from . import FEWEST_USERS

SETS = ("pan18/train.zip", "pan17-es", "lastfm", "profiles")
_YEARS = {"x": 2017, "lastfm": 2009}
"""When the users followed these celebrities, and so when their ages are taken."""


def feature_groups() -> list[FeatureGroup]:
    return [
        LexiconShares(clean_up=False),
        Ngrams(FEWEST_USERS, anonymous=True),
        Style(),
        Agreement(),
        Bio(FEWEST_USERS),
        CelebrityAge(),
        CelebrityGender(),
        CelebrityField(),
        Knowledge(FEWEST_USERS, by_label=True),
    ]


def read_evidence(data: Path, sets: tuple[str, ...] = SETS) -> Evidence:
    """Every training user, with their `set` as a column."""
    corpora = [_qualified(api.read(data / name), name) for name in sets]
    partnered = [_partner_bios(each) for each in corpora]
    corpus = api.Corpus(
        pl.concat([*(each.users for each in corpora), *partnered], how="diagonal"),
        pl.concat([each.posts for each in corpora]),
        pl.concat([each.follows for each in corpora]),
    )
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder, "facts.db")
        api.enrich(corpus, db=store, wikidata_dump=data / "model-labelled" / "wikidata.json.gz")
        X = api.evidence(corpus, db=store, as_of=date(_YEARS["x"], 1, 1))
    stored = X.neighbourhood.accounts.stored
    buckets = [
        born and age_bucket(_YEARS[platform] - born)
        for platform, born in stored["platform", "birth_year"].iter_rows()
    ]
    stored = stored.with_columns(age_bucket=pl.Series(buckets, dtype=pl.String))
    accounts = replace(X.neighbourhood.accounts, stored=stored)
    return replace(X, neighbourhood=replace(X.neighbourhood, accounts=accounts))


def _qualified(corpus: api.Corpus, name: str) -> api.Corpus:
    user = f"{name} " + pl.col("user")
    part = pl.col("source") if "source" in corpus.users.columns else pl.lit("")
    return api.Corpus(
        corpus.users.with_columns(user=user, set=pl.lit(name), part=part),
        corpus.posts.with_columns(user=user),
        corpus.follows.with_columns(user=user),
    )


def _partner_bios(corpus: api.Corpus) -> pl.DataFrame:
    """Further users, each with a post that speaks of "my wife" or "my husband" as their bio.

    Only 19 of the real bios do, which is too few to outweigh the words around them.
    """
    posts = corpus.posts.filter(~pl.col("is_repost")).select("user", bio="text").collect()
    partners = [name.startswith("has_") for name in DESCRIPTIONS]
    posts = posts.filter(self_descriptions(posts["bio"])[:, partners].any(axis=1))
    shortest = posts.sort(pl.col("bio").str.len_chars(), "bio").unique("user", keep="first")
    users = corpus.users.select("user", "platform", GENDER, "set").join(shortest, on="user")
    renamed = pl.col("user").str.replace(r"^\S+", "partners")
    return users.with_columns(user=renamed, part=pl.lit("partners")).sort("user")


def fit(X: Evidence) -> Model:
    """A benchmark passes it some of the users, and scores the others."""
    # Women and men weigh the same within each set, or belonging to a set would be evidence.
    within = pl.len().over("set", "part") / pl.len().over("set", "part", GENDER) / 2
    labels = X.users[GENDER].to_numpy()
    weights = X.users.select(within).to_series().to_numpy()
    users = Labelled(X, labels, weights=weights, folds=digest_folds(X))
    fitted = fit_svms(users, feature_groups(), Preset.DEFAULT)
    stack = fitted.stack()
    svms = [replace(svm, centre=None) for svm in stack.svms]
    provenance = Provenance(
        "the bundled model's public data sets",
        GENDER,
        "those sets' raters and their users' own reports",
        class_counts(labels),
        BUNDLED,
        (*(group.name for group in stack.groups), "names"),
        METHODS[Preset.DEFAULT],
    )
    # The name model learned from these profiles, so a weight fitted on them would be too large.
    stack = replace(stack, svms=svms, training_folds=NO_TRAINING_FOLDS, adds_names=True)
    return Model(stack, None, MIN_FOLLOWERS, provenance, [])


def train(data: Path) -> None:
    api.save_model(fit(read_evidence(data)), BUNDLED_MODEL)
