"""From a corpus's scores to an audience's make-up, whole and by cells, and to comparisons."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from ...core.errors import option
from ..data.builder import Batch
from ..data.neighbourhood import Neighbourhood
from ..options import ESTIMATED, GENDER, Basis, Notices
from ..predict import Scorer, Scores, score
from ..statistics import DECIMALS, OTHER, SMALLEST_CELL, pooled, safe_to_split
from .cells import Cells, without_small_overlaps
from .estimation import Estimator, Finding, Method
from .interests import DISTINCTIVE, Interests, Tally, comparable, distinctive
from .results import Audience, Comparison, Counts, Difference, Overlap
from .validation import FEWEST_ANSWERS

_LISTED_A_CELL = 5
_BREAKDOWN = pl.Schema(
    {
        "value": pl.String,
        "users": pl.Int64,
        "class": pl.String,
        **dict.fromkeys(("estimate", "low", "high"), pl.Float64),
        "note": pl.String,
        **dict.fromkeys(("difference", "difference_low", "difference_high"), pl.Float64),
    }
)


@dataclass(frozen=True)
class ScoredCorpus:
    name: str
    users: pl.DataFrame
    estimator: Estimator
    interests: Interests
    cells: Cells | None
    notices: Notices

    @cached_property
    def people(self) -> np.ndarray:
        return np.flatnonzero(~self.estimator.scores.having(Basis.BOT, Basis.NOT_A_PERSON))

    @cached_property
    def finding(self) -> Finding:
        return self.estimator(self.people, self.estimator.shown_classes(self.people))

    @cached_property
    def tally(self) -> Tally:
        return self.interests.tally(self.people)


def score_everyone(
    scorer: Scorer, batches: Iterable[Batch], notices: Notices
) -> tuple[Scores, Neighbourhood]:
    """Each user's scores and follows. Their posts are let go batch by batch."""
    parts: list[Neighbourhood] = []

    def noted() -> Iterator[Batch]:
        for batch in batches:
            parts.append(Neighbourhood.read(batch.follows, scorer.accounts))
            yield batch

    scores = Scores.concat(list(score(replace(scorer, for_groups=True), noted(), notices)))
    return scores, Neighbourhood.concat(parts)


def summarise(corpus: ScoredCorpus) -> Audience:
    scorer, scores, whole = corpus.estimator.scorer, corpus.estimator.scores, corpus.finding
    sampling = corpus.estimator.sampling
    counts = Counts(
        read=len(scores.users),
        left_out=len(scores.users) - len(corpus.people),
        declared=int(scores.having(Basis.DECLARED).sum()),
        modelled=int(scores.having(*ESTIMATED).sum()),
        unknown=int(scores.having(Basis.NO_EVIDENCE).sum()),
    )
    breakdown, apart = _breakdown(corpus, corpus.cells) if corpus.cells else (None, None)
    _add_cautions(whole, scorer, counts, corpus.notices)
    return Audience(
        corpus=corpus.name,
        target=scorer.target,
        shares=whole.shares,
        counts=counts,
        withheld=whole.withheld,
        validated=whole.method == Method.VALIDATED,
        validation_users=corpus.estimator.answers.gather(corpus.people).count(),
        method=whole.method.value,
        training=scorer.model.provenance,
        links=corpus.tally.links,
        interests=corpus.tally.commonest(),
        followed=corpus.tally.follows_by_attribute(),
        by=corpus.cells.values.name if corpus.cells else None,
        breakdown=breakdown,
        distinctive=apart,
        notices=(*sampling.notices(), *corpus.notices),
        collections=sampling.collections,
    )


def compare(a: ScoredCorpus, b: ScoredCorpus) -> Comparison:
    first, second, notices = summarise(a), summarise(b), Notices()
    if min(a.tally.people, b.tally.people) >= SMALLEST_CELL and not comparable(a.tally, b.tally):
        notices.warn("Interests are not compared: one audience has follows, the other mentions.")
    if any(any(each.estimator.sampling.unread.values()) for each in (a, b)):
        notices.add("The overlap is that of the samples. The whole audiences can overlap far more.")
    apart = [distinctive("a", a.tally, b.tally), distinctive("b", b.tally, a.tally)]
    difference = _differences(a.finding, b.finding)
    return Comparison(first, second, difference, _overlap(a, b), pl.concat(apart), tuple(notices))


def _differences(a: Finding, b: Finding) -> dict[str, Difference]:
    return {
        name: Difference.between(share, b.of_those_read[name], (a.people, b.people))
        for name, share in a.of_those_read.items()
        if name in b.shares
    }


def _overlap(a: ScoredCorpus, b: ScoredCorpus) -> Overlap:
    """A screen name decides where both have one, since two files may each number their users."""
    handle = pl.col("screen_name").str.to_lowercase()
    ours, theirs = (each.users[each.people].select("platform", "user", handle) for each in (a, b))
    by_user = ours.join(theirs, on=["platform", "user"]).filter(
        pl.col("screen_name").is_null() | pl.col("screen_name_right").is_null()
    )
    by_handle = ours.join(theirs, on=["platform", "screen_name"], how="semi")
    both = pl.concat([by_user["user"], by_handle["user"]]).n_unique()
    if 0 < both < SMALLEST_CELL:
        return Overlap(None)
    return Overlap(both, *(round(both / max(len(each), 1), DECIMALS) for each in (ours, theirs)))


def _breakdown(corpus: ScoredCorpus, cells: Cells) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each cell as an audience of its own, and against the rest."""
    estimator, people, whole = corpus.estimator, corpus.people, corpus.tally
    members = _members(corpus, cells)
    table, apart = [], [DISTINCTIVE.to_frame()]
    rows_of_all = np.concatenate([people[:0], *members.values()])
    shared = np.flatnonzero(np.bincount(rows_of_all) > 1)
    for (value, rows), others in zip(members.items(), _shown(corpus, members), strict=True):
        cell, tally = estimator(rows, others), corpus.interests.tally(rows)
        # The rest are the other cells, which include those whom they share with this one.
        outside = np.union1d(np.setdiff1d(people, rows, assume_unique=True), shared)
        rest = estimator(outside, others)
        their_tally = corpus.interests.tally(outside) if len(shared) else whole.without(tally)
        differences, note = _differences(cell, rest), cell.withheld
        if corpus.finding.method == Method.VALIDATED and cell.method != Method.VALIDATED:
            note = f"Unvalidated: fewer than {FEWEST_ANSWERS} known answers. {note or ''}".strip()
        users = len(rows) if len(rows) >= SMALLEST_CELL else None
        for name, share in cell.shares.items():
            difference = differences.get(name, Difference(None))
            table.append((value, users, name, *astuple(share), note, *astuple(difference)))
        apart.append(distinctive(value, tally, their_tally, _LISTED_A_CELL))
    return pl.DataFrame(table, _BREAKDOWN, orient="row"), pl.concat(apart)


def _members(corpus: ScoredCorpus, cells: Cells) -> dict[str, np.ndarray]:
    """Each cell's rows, in the values' own order or else the largest first."""
    estimator, people = corpus.estimator, corpus.people
    # Those whom a cell's shares may leave out do not help it to reach the smallest size.
    counted = estimator.informed(people) & estimator.rare_classes.is_null().to_numpy()[people]
    places = {value: place for place, value in enumerate(cells.order)}
    place = pl.col("value").replace_strict(places, default=len(places))
    pairs = pl.DataFrame({"value": cells.values.gather(people), "rows": people, "counted": counted})
    if cells.separator:
        lists = without_small_overlaps(pairs["value"].str.split(cells.separator), counted)
        pairs = pairs.with_columns(lists).explode("value")
        # It is said whether or not anybody was moved, or saying it would tell.
        corpus.notices.add(
            "A user who was drawn for several accounts counts for each, or for only one where "
            f"subtraction would otherwise single out fewer than {SMALLEST_CELL} people."
        )
    groups = (
        pairs.with_columns(pooled(pairs["value"], pairs["counted"].to_numpy()))
        .group_by("value")
        .agg(pl.col("rows").unique(maintain_order=True))
        .sort(pl.col("value") == OTHER, place, -pl.col("rows").list.len().cast(pl.Int64), "value")
    )
    return {value: rows.to_numpy() for value, rows in zip(*groups, strict=True)}


def _shown(corpus: ScoredCorpus, members: dict[str, np.ndarray]) -> list[list[str]]:
    """Each cell's rare classes. Taking those shown from the whole never leaves a few people."""
    names, known = corpus.estimator.shown_classes(corpus.people), corpus.estimator.rare_classes
    if sum(map(len, members.values())) > len(corpus.people):
        names = []  # Subtraction would give the count among those whom the cells share.
    counts = np.array(
        [[(known.gather(rows) == name).sum() for name in names] for rows in members.values()]
    ).reshape(len(members), len(names))
    shown = safe_to_split(counts)[:, None] & (counts > 0)
    return [[name for name, show in zip(names, row, strict=True) if show] for row in shown]


def _add_cautions(whole: Finding, scorer: Scorer, counts: Counts, notices: Notices) -> None:
    if scorer.target == GENDER:
        # It is said of every audience, or saying it would tell.
        notices.add(
            f"Non-binary people are counted only where {SMALLEST_CELL} or more say that they are. "
            "Fewer are left out of the shares."
        )
    if whole.method == Method.VALIDATED:
        notices.add("The interval holds only if the validation users were drawn at random.")
    elif whole.method != Method.NONE:
        notices.add(
            "Unvalidated: nothing checks this estimate against the group itself. "
            f"Give a random sample of known answers with {option('validation')}."
        )
        if counts.unknown:
            notices.add("Users with no evidence are in the shares, and widen the interval.")
