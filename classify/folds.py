"""Folds that keep the classes balanced and never split one author."""

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from .evidence import Evidence

_SHARED_POSTS = 0.2
_TELLING_FOLLOWS = 5
"""Strangers can well follow the same few accounts and no others."""
_MOST_OF_A_CLASS = 0.8
# Comparing each holder of a text with the next few chains a whole network of copies in linear time.
_HOLDERS_COMPARED = 8


def author_groups(X: Evidence, given: np.ndarray | None = None) -> np.ndarray:
    """A number a user, equal for users who share a fifth of their own posts or a `given` group."""
    first, second = _copiers(_own_posts(X), len(X))
    if given is not None:
        _, leaders, members = np.unique(given, return_index=True, return_inverse=True)
        first, second = np.r_[first, np.arange(len(X))], np.r_[second, leaders[members]]
    return _connected(first, second, len(X))


def also_among(X: Evidence, others: Evidence) -> np.ndarray:
    """Which users are among the others too, going by their posts, follows or screen name."""
    theirs = _own_posts(others).with_columns(pl.col("user") + len(X))
    users = len(X) + len(others)
    authors = _connected(*_copiers(pl.concat([_own_posts(X), theirs]), users), users)
    around = X.neighbourhood
    telling = (np.diff(around.follows.indptr) >= _TELLING_FOLLOWS) & ~around.stand_in
    same_follows = telling & np.isin(around.digests(), others.neighbourhood.digests())
    same_account = _accounts(X).is_in(_accounts(others).implode()).fill_null(False).to_numpy()
    return np.isin(authors[: len(X)], authors[len(X) :]) | same_follows | same_account


def _accounts(X: Evidence) -> pl.Series:
    account = pl.format("{}/{}", "platform", pl.col("screen_name").str.to_lowercase())
    return X.users.select(account).to_series()


def can_split(labels: np.ndarray, groups: np.ndarray) -> bool:
    """False if one group holds nearly all of a class, which then cannot be taught and tested."""
    counts = _class_counts(labels, groups)[1]
    return bool((counts.max(axis=0) <= _MOST_OF_A_CLASS * counts.sum(axis=0)).all())


def assign_folds(labels: np.ndarray, groups: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Each user's fold. Largest first, a group goes where its classes are scarcest."""
    members, counts = _class_counts(labels, groups)
    shuffled = np.random.default_rng(seed).permutation(len(counts))
    loads = np.zeros((folds, counts.shape[1]))
    assigned = np.empty(len(counts), np.int64)
    for group in shuffled[np.argsort(-counts.sum(axis=1)[shuffled], kind="stable")]:
        # The small addition breaks ties towards the emptiest fold.
        assigned[group] = np.argmin(loads @ (counts[group] + 1e-6))
        loads[assigned[group]] += counts[group]
    return assigned[members]


def _class_counts(labels: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each user's group, numbered from zero, and groups × classes."""
    members, classes = (np.unique(each, return_inverse=True)[1] for each in (groups, labels))
    return members, coo_array((np.ones(len(labels)), (members, classes))).toarray()


def _connected(first: np.ndarray, second: np.ndarray, users: int) -> np.ndarray:
    links = coo_array((np.ones(len(first)), (first, second)), shape=(users, users))
    return connected_components(links, directed=False)[1]


def _own_posts(X: Evidence) -> pl.DataFrame:
    posts = X.text.posts.with_columns(user=X.text.authors).filter(pl.col("size") > 0)
    return posts.select("digest", "user").unique()


def _copiers(posts: pl.DataFrame, users: int) -> tuple[np.ndarray, np.ndarray]:
    own = np.bincount(posts["user"].to_numpy(), minlength=users)
    copied = posts.filter(pl.col("digest").is_duplicated()).sort("digest", "user")
    pairs = pl.concat(
        copied.select("user", other=pl.col("user").shift(step)).filter(
            copied["digest"] == copied["digest"].shift(step)
        )
        for step in range(1, _HOLDERS_COMPARED + 1)
    )
    first, second, shared = pairs.group_by("user", "other").len().to_numpy().astype(int).T
    # One shared "lol" must not tie a user with few posts to everyone else who wrote it.
    compared = np.where(
        shared > 1, np.minimum(own[first], own[second]), np.maximum(own[first], own[second])
    )
    same = shared >= _SHARED_POSTS * compared
    return first[same], second[same]
