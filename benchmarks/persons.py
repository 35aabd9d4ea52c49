"""How many organisations are found, and how many people are lost with them."""

import numpy as np
import polars as pl
from sklearn.model_selection import GroupKFold

from entourage.classify.persons.detection import is_not_a_person
from training.persons import fit, labelled_users

from .harness import DATA, report

_HIDDEN = {
    "Whole profile": [],
    "No bio": ["bio"],
    "Name alone": ["bio", "screen_name"],
    "Handle alone": ["bio", "name"],
}
_NEVER_TRAINED_ON = (
    "congress/users.csv",
    "bundestag/users.csv.gz",
    "names/authors.csv.gz",
    "names/physicians.csv.gz",
)


def cross_validated(users: pl.DataFrame) -> pl.DataFrame:
    """With a column for each of `_HIDDEN`: whether a model that never saw them left them out."""
    labels, parts = users["organisation"].to_numpy(), []
    folds = GroupKFold(5, shuffle=True, random_state=0)
    for train, test in folds.split(labels, groups=users["group"].rank("dense").fill_null(0)):
        model, unseen = fit(users[train], labels[train]), users[test]
        found = {
            title: is_not_a_person(unseen.drop(hide), model) for title, hide in _HIDDEN.items()
        }
        parts.append(unseen.with_columns(**found))
    return pl.concat(parts)


def main() -> None:
    shares = (
        cross_validated(labelled_users(DATA))
        .group_by("source", "organisation")
        .agg(pl.len(), pl.col(_HIDDEN).mean())
        .sort("source", "organisation")
    )
    report(
        "Accounts left out as not one person, by 5-fold cross-validation",
        ["Source", "Kind", "Accounts", *_HIDDEN],
        [
            (source, "Organisations" if kind else "People", f"{n:,}", *(f"{s:.1%}" for s in found))
            for source, kind, n, *found in shares.iter_rows()
        ],
    )
    lists = {file: pl.read_csv(DATA / file, infer_schema=False) for file in _NEVER_TRAINED_ON}
    report(
        "People lost from lists that the model never learned from",
        ["List", "People", "Lost"],
        [(file, f"{len(each):,}", np.sum(is_not_a_person(each))) for file, each in lists.items()],
    )


if __name__ == "__main__":
    main()
