"""Shares from a random sample of known answers, sharpened by the predictions."""

import numpy as np
import polars as pl

from ...core.errors import InputError, option
from ..data.evidence import column_named
from ..options import Notices
from ..statistics import Estimate, wilson

FEWEST_ANSWERS = 10


def known_answers(
    users: pl.DataFrame, survey: pl.DataFrame | None, target: str, notices: Notices
) -> pl.Series:
    """Each user's answer in the validation sample, or null."""
    if survey is None:
        return pl.repeat(None, len(users), dtype=pl.String, eager=True)
    given = survey.select("user", answer=column_named(survey, target, "validation")).drop_nulls()
    answers = users.select("user").join(given, on="user", how="left", maintain_order="left")
    found = answers["answer"].count()
    if found < FEWEST_ANSWERS:
        raise InputError(
            f"{option('validation')} gives the {target} of {found} of the corpus's users, and "
            f"needs at least {FEWEST_ANSWERS}. Its `user` column must hold the same ids."
        )
    if found < len(given):
        notices.warn(f"Validation users who are not in the corpus: {len(given) - found:,}.")
    return answers["answer"]


def validated(predictions: np.ndarray, sample: np.ndarray, answers: np.ndarray) -> Estimate:
    """The survey regression estimator, which is sound however wrong the predictions are.

    `answers` has a row of zeros and a one for each user in `sample`, a random sample of the rows.
    """
    size, unsampled = len(sample), 1 - len(sample) / len(predictions)
    guessed = predictions[sample] - predictions[sample].mean(axis=0)
    known = answers - answers.mean(axis=0)
    # Where the sample says little, the predictions are taken at face value: a slope of one.
    slopes = ((guessed * known).sum(axis=0) + 0.1) / (np.square(guessed).sum(axis=0) + 0.1)
    shift = predictions.mean(axis=0) - predictions[sample].mean(axis=0)
    shares = (answers.mean(axis=0) + slopes * shift).clip(0)
    shares /= shares.sum()
    # One imagined error keeps a sample that happens to hold none from claiming certainty.
    unexplained = (np.square(known - slopes * guessed).sum(axis=0) + 1) / (
        np.square(known).sum(axis=0) + 1
    )
    with np.errstate(divide="ignore"):  # A census is worth any number of users.
        worth = max(size - 2, 1) / (unexplained * unsampled)
    bounds = np.array([wilson(*each) for each in zip(shares, worth, strict=True)])
    return Estimate(shares, *bounds.T)
