"""Trains the model that tells organisations from people."""

import gzip
from pathlib import Path

import numpy as np
import orjson
import polars as pl
from scipy.sparse import csr_array, hstack
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import LinearSVC

from entourage.classify.features.terms import learn_terms
from entourage.classify.persons.detection import FIELDS, WEIGHTS, PersonModel
from entourage.classify.persons.features import BIO, HANDLE, NAME, ProfileFields

from . import FEWEST_USERS

_C = 0.05
_WEIGHTS = {
    "humanizr": 1.0,
    "popular-2009": 0.15,
    "profiles": 0.4,
    "screen-names": 0.3,
    "wikidata-names": 0.15,
    "wikidata-accounts": 0.15,
}
"""Of an example from each source. The popular accounts' labels are noisy, and Wikidata's people
and organisations are not ordinary ones."""
_SHARE_WITH_BIO = 0.3
_SHARES_WITHOUT = {NAME | HANDLE: 0.1, HANDLE: 0.05, NAME: 0.03}
"""The shares of organisations that the probabilities assume. Few of them leave the bio empty, but
some captures have no bios. A table of bare names is nearly always of people."""
_HUMAN = "Q5"


def labelled_users(data: Path) -> pl.DataFrame:
    """`FIELDS`, the ``source``, whether each is an ``organisation``, and its owner's ``group``."""

    def read(file: str) -> pl.DataFrame:
        return pl.read_csv(data / file, infer_schema=False)

    kinds = read("organisations/users.csv.gz").with_columns(organisation=pl.col("kind") != "person")
    people = {
        "profiles": read("profiles/users.csv.gz"),
        "screen-names": read("screen-names/users.csv"),
        "wikidata-names": read("names/wikidata.csv.gz"),
    }
    parts = [each.with_columns(source=pl.lit(s), organisation=False) for s, each in people.items()]
    users = pl.concat([kinds, *parts, _wikidata_accounts(data)], how="diagonal")
    group = pl.coalesce("person", pl.col("screen_name").str.to_lowercase(), "name")
    return users.select(*FIELDS, "source", "organisation", group=group)


def fit(users: pl.DataFrame, labels: np.ndarray) -> PersonModel:
    """From `FIELDS`, ``source`` and ``group``. A label is true for an organisation."""
    profiles = ProfileFields.read(users)
    # A person has many spellings in Wikidata, but must count once towards `FEWEST_USERS`.
    once = users["group"].is_first_distinct().to_numpy()
    parts = {part: (counts[once], terms) for part, (counts, terms) in profiles.counts().items()}
    terms = learn_terms(parts, FEWEST_USERS)
    needs, blocks = zip(*profiles.features(terms), strict=True)
    features = csr_array(hstack(blocks, "csr", np.float64))
    needed = np.repeat(needs, [block.shape[1] for block in blocks])
    importance = users["source"].replace_strict(_WEIGHTS).to_numpy()

    weights = np.zeros((len(needed) + 1, (NAME | HANDLE | BIO) + 1), np.float32)
    weights[-1, 0] = logit(_SHARES_WITHOUT[NAME])
    for view in range(1, weights.shape[1]):
        # Everybody who has these fields teaches this view, with their other fields hidden.
        rows, columns = profiles.views & view == view, needed & view == needed
        share = _SHARE_WITH_BIO if view & BIO else _SHARES_WITHOUT[view]
        weights[np.r_[columns, True], view] = _calibrated_svm(
            features[rows][:, columns], labels[rows], importance[rows], share
        )
    return PersonModel(terms, weights)


def _calibrated_svm(
    X: csr_array, y: np.ndarray, importance: np.ndarray, share: float
) -> np.ndarray:
    """Weights and an intercept that give log-odds: the mean of five SVMs, by Platt's scaling."""
    svms, held_out = [], np.empty(len(y))
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        svm = LinearSVC(C=_C, dual=True, tol=0.1, random_state=0)
        held_out[test] = svm.fit(X[train], y[train], importance[train]).decision_function(X[test])
        svms.append(np.append(svm.coef_, svm.intercept_))
    platt = LogisticRegression(alpha=0.01).fit(held_out[:, None], y, importance)
    weights = np.mean(svms, axis=0) * platt.coef_.item()
    weights[-1] += platt.intercept_[0] + logit(share) - logit(np.average(y, weights=importance))
    return weights


def _wikidata_accounts(data: Path) -> pl.DataFrame:
    """The English name and the X handle of each item that has them and a class."""
    found = []
    with gzip.open(data / "world" / "wikidata.json.gz") as dump:
        for item in (orjson.loads(line.rstrip(b",\n")) for line in dump if line.startswith(b"{")):
            classes, handles = (_values(item, claim) for claim in ("P31", "P2002"))
            name = (item.get("labels") or {}).get("en", {}).get("value")
            if name and classes and handles:
                human = any(f"Q{each['numeric-id']}" == _HUMAN for each in classes)
                found.append((name, handles[0], not human, item["id"]))
    accounts = pl.DataFrame(found, ["name", "screen_name", "organisation", "person"], orient="row")
    return accounts.with_columns(source=pl.lit("wikidata-accounts"))


def _values(item: dict, claim: str) -> list:
    snaks = [statement["mainsnak"] for statement in (item.get("claims") or {}).get(claim, [])]
    return [snak["datavalue"]["value"] for snak in snaks if "datavalue" in snak]


def train(data: Path) -> None:
    labelled = labelled_users(data)
    fit(labelled, labelled["organisation"].to_numpy()).save(WEIGHTS)
