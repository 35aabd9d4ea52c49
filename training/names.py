"""Trains the name model."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack
from sklearn.linear_model import LogisticRegression

from entourage.classify.names.gender import (
    BINS,
    FIELDS,
    WEIGHTS,
    NameModel,
    field_terms,
    name_log_odds,
    spelling_terms,
    terms,
)
from entourage.classify.names.parsing import read_words
from entourage.classify.names.vocabulary import NGRAM_BITS, NameVocabulary

from . import FEWEST_USERS
from .vocabulary import fit_vocabulary, wikidata_people

_C = 0.02
_FOLDS = 3
_WIKIDATA_WEIGHT = 0.5
_FORMS = {
    "name": {
        "{given}": 0.5,
        "{given} {middle}": 0.2,
        "{given} {middle} {surname}": 0.1,
        "{SURNAME} {given}": 0.1,
        "{surname}, {given}": 0.05,
        "{surname} {given}": 0.1,
        "{given[0]}. {surname}": 0.05,
        "Dr {given} {surname}": 0.05,
        "Dr {surname}": 0.1,
        "{title} {surname}": 0.1,
        "{title} {other} {surname}": 0.03,
        "{other} {particle} {surname}": 0.05,
        "{given} {other}": 0.05,
        "{surname}'s {parent}": 0.02,
    },
    "screen_name": {
        "{given}{surname}": 0.1,
        "Dr{given}{surname}": 0.1,
        "{given}{other}": 0.05,
        "the_real_{given}_{surname}": 0.03,
        "Dr{surname}": 0.1,
        "{title}{surname}": 0.05,
    },
}
"""Ways to write a name that the labelled users show too seldom, and the weight of an example.

A ``middle`` name is that of somebody of the same gender and country, and an ``other`` anybody's.
"""


@dataclass(frozen=True)
class FirstStage:
    """All that is learned without the labelled users, so a benchmark needs it only once."""

    vocabulary: NameVocabulary
    examples: pl.DataFrame
    """`FIELDS`, ``gender`` and ``weight``, of people whom the vocabulary has not seen."""


def first_stage(data: Path) -> FirstStage:
    """Takes a few minutes."""
    return FirstStage(fit_vocabulary(data), _examples(wikidata_people(data).filter(part="stack")))


def labelled_users(data: Path) -> pl.DataFrame:
    """The users that the shipped weights learn from."""
    files = data / "profiles" / "users.csv.gz", data / "screen-names" / "users.csv"
    profiles, handles = (pl.read_csv(file, infer_schema=False) for file in files)
    users = pl.concat(
        [profiles, handles.with_columns(source=pl.lit("screen-names"))], how="diagonal"
    )
    return users.select(*FIELDS, "gender", "source")


def fit(first: FirstStage, labelled_users: pl.DataFrame) -> NameModel:
    """From users with `FIELDS` and a ``gender`` of female or male.

    It is too sure of strangers, and too unsure of a name alone. So it is scaled to fit held-out
    users who have a display name, once with their handles and once without.
    """
    named = labelled_users["name"].is_not_null().to_numpy()
    folds, odds = np.arange(len(named)) % _FOLDS, np.empty((2, len(named)))
    for fold in range(_FOLDS):
        model = _uncalibrated(first, labelled_users.filter(folds != fold))
        held_out = labelled_users.filter(folds == fold)
        alone = held_out.with_columns(screen_name=pl.lit(None, pl.String))
        odds[:, folds == fold] = [name_log_odds(each, model) for each in (held_out, alone)]
    users = _balanced(labelled_users.filter(named).with_columns(weight=1.0))
    scale, scale_alone = (_regression(each[named, None], users, 1.0)[0] for each in odds)
    model = _uncalibrated(first, labelled_users)
    return replace(
        model,
        field_weights=scale * model.field_weights,
        spelling=(model.spelling * [[1], [scale]]).astype(np.float16),
        without_handle=scale_alone / scale,
    )


def _uncalibrated(first: FirstStage, labelled_users: pl.DataFrame) -> NameModel:
    users = labelled_users.select(*FIELDS, "gender", weight=1.0)
    term_weights, scores = [], []
    for field in FIELDS:
        parts = [part.select(field, "gender", "weight") for part in (users, first.examples)]
        named = pl.concat(_balanced(part.drop_nulls()) for part in parts)
        term_weights.append(_regression(_design(named[field], first.vocabulary), named, _C))
        scores.append(_design(users[field], first.vocabulary) @ term_weights[-1])
    # Only real users decide how sure the model is.
    field_weights = _regression(np.column_stack(field_terms(*scores)), _balanced(users), 1.0)
    shaped = np.reshape(term_weights, (len(FIELDS), -1, BINS)).astype(np.float32)
    trust, spelling = _spelling(users, np.column_stack(field_terms(*scores)) @ field_weights)
    return NameModel(first.vocabulary, shaped, trust * field_weights, spelling)


def _spelling(users: pl.DataFrame, odds: np.ndarray) -> tuple[float, np.ndarray]:
    """The weight of the words' log-odds, and of the runs of characters that enough users share."""
    shape = len(users), 1 << NGRAM_BITS

    def design(idf: np.ndarray) -> csr_array:
        rows, buckets, values = spelling_terms(users, idf)
        return csr_array((values, (rows.astype(np.int32), buckets.astype(np.int32))), shape)

    holders = np.bincount(design(np.ones(shape[1])).indices, minlength=shape[1])
    idf = ((holders >= FEWEST_USERS) * (1 + np.log(len(users) / (1 + holders)))).astype(np.float16)
    # Scaled up, the log-odds are hardly held back by the penalty.
    features = csr_array(hstack([design(idf), csr_array(10 * odds[:, None])]))
    weights = _regression(features, _balanced(users), 1.0)
    return 10 * weights[-1], np.array([idf, weights[:-1]], np.float16)


def _examples(people: pl.DataFrame) -> pl.DataFrame:
    examples = [people.select("name", "gender", weight=_WIKIDATA_WEIGHT)]
    plain = people.filter(pl.col("name").str.contains(r"^\p{Lu}\p{Ll}+ \p{Lu}\p{Ll}+$"))
    other = pl.col("name").shuffle(0).over("script")
    middle = pl.col("name").shuffle(1).over("script", "gender", "country")
    names = [
        {
            "given": name.split()[0],
            "surname": name.split()[-1],
            "SURNAME": name.split()[-1].upper(),
            "title": "Ms" if gender == "female" else "Mr",
            "particle": "binti" if gender == "female" else "bin",
            "middle": middle.split()[0],
            "other": other.split()[0],
            "parent": "Mum" if gender == "female" else "Dad",
        }
        for name, gender, other, middle in plain.select(
            "name", "gender", other=other, middle=middle
        ).iter_rows()
    ]
    for field, forms in _FORMS.items():
        for form, weight in forms.items():
            written = pl.Series(field, [form.format(**name) for name in names])
            example = plain.select(written, "gender", weight=weight)
            examples.append(example.filter((plain["script"] == "latin") | (field == "name")))
    return pl.concat(examples, how="diagonal")


def _balanced(users: pl.DataFrame) -> pl.DataFrame:
    weight = pl.col("weight")
    return users.with_columns(weight * weight.sum() / weight.sum().over("gender") / 2)


def _design(texts: pl.Series, vocabulary: NameVocabulary) -> csr_array:
    words = read_words(texts, vocabulary)
    rows, shape = words["row"].astype(np.int32), (len(texts), BINS)
    blocks = [
        csr_array((value.astype(float), (rows, bins.astype(np.int32))), shape)
        for bins, value in terms(words, vocabulary)
    ]
    return csr_array(hstack(blocks))


def _regression(X: csr_array | np.ndarray, users: pl.DataFrame, C: float) -> np.ndarray:
    """It has no intercept, so that no evidence gives even odds."""
    model = LogisticRegression(alpha=1 / C, solver="newton-cg", tol=1e-6, fit_intercept=False)
    return model.fit(X, users["gender"] == "female", users["weight"].to_numpy()).coef_[0]


def train(data: Path) -> None:
    fit(first_stage(data), labelled_users(data)).save(WEIGHTS)
