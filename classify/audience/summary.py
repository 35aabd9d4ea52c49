"""From every user's scores to an audience's make-up, whole and by a column."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict

import numpy as np
import polars as pl

from ...core.attributes import AGE_BUCKETS, FamousFor, Gender
from ...core.errors import InputError, option
from ..data.accounts import FollowedAccounts
from ..data.builder import Batch
from ..data.evidence import column_named
from ..data.neighbourhood import Neighbourhood
from ..options import ESTIMATED, Basis, Notices
from ..predict import Scorer, Scores
from ..statistics import OTHER, SMALLEST_CELL, pooled
from .estimation import FEWEST_ANSWERS, Estimator, Finding, Method, informed
from .results import Audience, Counts

_BREAKDOWN = pl.Schema(
    {
        "value": pl.String,
        "users": pl.Int64,
        "class": pl.String,
        **dict.fromkeys(("estimate", "low", "high"), pl.Float64),
        "note": pl.String,
    }
)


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
        strangers = len(given) - found
        notices.warn(f"{strangers:,} validation users are not in the corpus.")
    return answers["answer"]


def summarise(
    scorer: Scorer,
    scores: Scores,
    answers: pl.Series,
    values: pl.Series | None,
    followed: pl.DataFrame,
    corpus: str,
    notices: Notices,
) -> Audience:
    counts = Counts(
        read=len(scores.users),
        left_out=int(scores.having(Basis.BOT, Basis.NOT_A_PERSON).sum()),
        declared=int(scores.having(Basis.DECLARED).sum()),
        modelled=int(scores.having(*ESTIMATED).sum()),
        unknown=int(scores.having(Basis.NO_EVIDENCE).sum()),
    )
    rows = np.flatnonzero(~scores.having(Basis.BOT, Basis.NOT_A_PERSON))
    people, answers = scores[rows], answers.gather(rows)
    met = {*people.users["declared"].drop_nulls(), *answers.drop_nulls()}
    if informed(people, answers).sum() < SMALLEST_CELL:
        met = set()  # Even the name of a class would tell of these few.
    estimator = Estimator(scorer, [*scorer.classes, *sorted(met - {*scorer.classes})])
    whole = estimator(people, answers)
    breakdown = None
    if values is not None:
        breakdown = _breakdown(estimator, people, answers, values.gather(rows), whole)
    _add_cautions(whole, counts, met - {*scorer.classes}, notices)
    return Audience(
        corpus=corpus,
        target=scorer.target,
        shares=whole.shares,
        counts=counts,
        withheld=whole.withheld,
        validated=whole.method == Method.VALIDATED,
        validation_users=answers.count(),
        method=whole.method.value,
        training=scorer.model.provenance if scorer.model else None,
        by=None if values is None else values.name,
        breakdown=breakdown,
        followed=followed,
        notices=tuple(notices),
    )


def _breakdown(
    estimator: Estimator, people: Scores, answers: pl.Series, values: pl.Series, whole: Finding
) -> pl.DataFrame:
    cells = (
        pooled(values, informed(people, answers))
        .to_frame()
        .with_row_index("rows")
        .group_by("value")
        .agg("rows")
        .sort(pl.col("value") == OTHER, -pl.col("rows").list.len().cast(pl.Int64), "value")
    )
    # A small cell can hide a difference from the training users that the whole group shows.
    doubt = estimator(people, answers.clear(len(answers))).doubt
    table = []
    for value, rows in cells.iter_rows():
        cell = estimator(people[np.array(rows)], answers.gather(rows), doubt)
        users, note = len(rows) if len(rows) >= SMALLEST_CELL else None, cell.withheld
        if whole.method == Method.VALIDATED != cell.method:
            note = f"Unvalidated: fewer than {FEWEST_ANSWERS} known answers. {note or ''}".strip()
        table += [
            (value, users, name, *asdict(s).values(), note) for name, s in cell.shares.items()
        ]
    return pl.DataFrame(table, _BREAKDOWN, orient="row")


def _add_cautions(whole: Finding, counts: Counts, unmodelled: set[str], notices: Notices) -> None:
    if whole.method == Method.VALIDATED:
        notices.add("The interval holds only if the validation users were drawn at random.")
        return
    notices.add(
        "Unvalidated: nothing checks this estimate against the group itself. "
        f"Give a random sample of known answers with {option('validation')}."
    )
    if whole.method == Method.NONE:
        return
    if counts.unknown:
        notices.add(f"The shares leave out {counts.unknown:,} users with no evidence.")
    if unmodelled and counts.modelled:
        names = ", ".join(sorted(unmodelled))
        notices.add(f"The share of {names} counts only those who declare it, so it is a minimum.")


_FACETS = {
    "famous_for": [field.value for field in FamousFor],
    "age_bucket": [bucket.name for bucket in AGE_BUCKETS],
    "gender": [gender.value for gender in Gender],
}


class Interests:
    def __init__(self) -> None:
        self._follows = {facet: np.zeros(len(values), int) for facet, values in _FACETS.items()}

    def tallying(self, batches: Iterable[Batch], accounts: FollowedAccounts) -> Iterator[Batch]:
        """The same batches, counted on their way."""
        for batch in batches:
            around = Neighbourhood.read(batch.follows, accounts)
            for facet, values in _FACETS.items():
                self._follows[facet] += around.count_by(facet, values).astype(int).sum(0)
            yield batch

    def table(self) -> pl.DataFrame:
        follows = pl.col("follows")
        tables = (
            pl.DataFrame({"facet": facet, "value": values, "follows": self._follows[facet]})
            .filter(follows > 0)
            .sort(pl.int_range(pl.len()) if facet == "age_bucket" else -follows, "value")
            .with_columns(share=follows / follows.sum())
            for facet, values in _FACETS.items()
        )
        return pl.concat(tables)
