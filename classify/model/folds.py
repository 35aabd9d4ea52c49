"""Folds that keep the classes balanced and never split one author, and knowing a user again.

scikit-learn's StratifiedGroupKFold does the same sum as `assign_folds` once for every group and
fold in Python, and here nearly every user is a group.
"""

from collections.abc import Collection

import numpy as np
import polars as pl
from scipy.sparse import coo_array

from ...core.numbering import ABSENT, positions
from ..data.evidence import Evidence
from ..features.base import Source
from ..matrices import NO_DIGEST, run_digests, text_digests
from .svm import STRANGER

INNER_FOLDS = 5
NO_TRAINING_FOLDS = pl.DataFrame(schema={"digest": pl.UInt64, "fold": pl.UInt32})

_SHARED_POSTS = 0.2
_TELLING_FOLLOWS = 5
"""Strangers can well follow the same few accounts and no others."""
_MOST_OF_A_CLASS = 0.8
# Comparing each holder of a text with the next few chains a whole network of copies in linear time.
_HOLDERS_COMPARED = 8


def author_groups(X: Evidence, given: np.ndarray | None = None) -> np.ndarray:
    """A number a user, equal for those who share a fifth of their posts, or a `given` group.

    So it is for those who follow the very same accounts.
    """
    follows = _follows_digests(X)
    listed = np.flatnonzero(follows != NO_DIGEST)
    pairs = [_copiers(_own_posts(X), len(X)), _equals(listed, follows[listed])]
    if given is not None:
        pairs.append(_equals(np.arange(len(X)), given))
    first, second = np.hstack(pairs)
    return _connected(first, second, len(X))


def also_among(X: Evidence, others: Evidence) -> np.ndarray:
    """Which users are among the others too, going by their posts, follows or screen name."""
    theirs = _own_posts(others).with_columns(pl.col("user") + len(X))
    users = len(X) + len(others)
    authors = _connected(*_copiers(pl.concat([_own_posts(X), theirs]), users), users)
    follows = _follows_digests(X)
    same_follows = (follows != NO_DIGEST) & np.isin(follows, _follows_digests(others))
    same_account = _accounts(X).is_in(_accounts(others).implode()).fill_null(False).to_numpy()
    return np.isin(authors[: len(X)], authors[len(X) :]) | same_follows | same_account


def remember_folds(X: Evidence, folds: np.ndarray, sources: Collection[Source]) -> pl.DataFrame:
    """Each training user's fold, under digests of their evidence and never of their `user`."""
    tables = [pl.DataFrame({"digest": each, "fold": folds}) for each in _digests(X, sources)]
    table = pl.concat(tables).cast(NO_TRAINING_FOLDS.schema).filter(pl.col("digest") != NO_DIGEST)
    return table.unique("digest", keep="first").sort("digest")


def recall_folds(X: Evidence, known: pl.DataFrame, sources: Collection[Source]) -> np.ndarray:
    """The fold of each user whose evidence, posts or follows were trained on, else STRANGER."""
    folds = np.full(len(X), STRANGER)
    for digests in reversed(_digests(X, sources) if known.height else []):
        places = positions(pl.Series(digests), known["digest"])
        folds = np.where(places != ABSENT, known["fold"].to_numpy()[places], folds)
    return folds


def digest_folds(X: Evidence) -> np.ndarray:
    """The bundled model's folds, which follow from a user's posts, or else follows, or else bio.

    It learned from public data, on which people train and evaluate too. With these folds it can
    score anybody by SVMs that left them out, and yet hold no record of who its users were.
    """
    found = [_posts_digests(X), X.neighbourhood.digests, text_digests(X.users["bio"])]
    digests = np.select([each != NO_DIGEST for each in found], found)
    return 1 + (digests >> np.uint64(32)).astype(np.int64) % INNER_FOLDS


def _digests(X: Evidence, sources: Collection[Source]) -> list[np.ndarray]:
    """Of all the evidence from these sources, of the posts alone, and of the follows alone."""
    posts, follows = _posts_digests(X), X.neighbourhood.digests

    def of_columns(*names: str) -> np.ndarray:
        joined = pl.concat_str(names, separator="\n", ignore_nulls=True)
        return text_digests(X.users.select(joined).to_series())

    whole = np.zeros(len(X), np.uint64)
    for source in set(sources):
        match source:
            case Source.POSTS:
                whole += posts
            case Source.FOLLOWS:
                whole += follows
            case Source.NAMES:
                whole += of_columns("screen_name", "name")
            case Source.BIO:
                whole += of_columns("bio")
            case Source.ACTIVITY:
                whole += posts + follows + of_columns("followers", "following")
    return [whole, posts, _follows_digests(X)]


def _posts_digests(X: Evidence) -> np.ndarray:
    """Some readers drop a repeated post and some cannot, so it counts once."""
    own = X.text.posts.select("digest", user=X.text.authors)
    once = own["digest"].to_numpy() * own.to_struct().is_first_distinct().to_numpy()
    return run_digests(once, X.text.post_counts)


def _follows_digests(X: Evidence) -> np.ndarray:
    around = X.neighbourhood
    return around.digests * ((around.sizes >= _TELLING_FOLLOWS) & ~around.stand_in)


def _equals(users: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each user, and the first who has the same value."""
    _, first, same = np.unique(values, return_index=True, return_inverse=True)
    return users, users[first][same]


def _accounts(X: Evidence) -> pl.Series:
    account = pl.format("{}/{}", "platform", pl.col("screen_name").str.to_lowercase())
    return X.users.select(account).to_series()


def can_split(labels: np.ndarray, groups: np.ndarray) -> bool:
    """False if one group holds nearly all of a class, which then cannot be trained and tested."""
    counts = _class_counts(labels, groups)[1]
    return bool((counts.max(axis=0) <= _MOST_OF_A_CLASS * counts.sum(axis=0)).all())


def assign_folds(labels: np.ndarray, groups: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Each user's fold. Largest first, a group goes where its classes are scarcest."""
    members, counts = _class_counts(labels, groups)
    shuffled = np.random.default_rng(seed).permutation(len(counts))
    loads = np.zeros((folds, counts.shape[1]))
    assigned = np.empty(len(counts), np.int64)
    sizes = counts.sum(axis=1)[shuffled]
    for group in shuffled[np.argsort(-sizes, kind="stable")[: (sizes > 1).sum()]]:
        # The small addition breaks ties towards the emptiest fold.
        assigned[group] = np.argmin(loads @ (counts[group] + 1e-6))
        loads[assigned[group]] += counts[group]
    # The same for the groups of one, a class at a time: they take the lowest free places.
    for label, theirs in enumerate(counts[shuffled].T):
        alone = shuffled[(sizes == 1) & (theirs == 1)]
        places = (loads[:, label] + 1e-6 * loads.sum(axis=1)) + np.arange(len(alone))[:, None]
        assigned[alone] = np.argsort(places, axis=None, kind="stable")[: len(alone)] % folds
        loads[:, label] += np.bincount(assigned[alone], minlength=folds)
    return assigned[members]


def _class_counts(labels: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each user's group, numbered from zero, and groups × classes."""
    members, classes = (np.unique(each, return_inverse=True)[1] for each in (groups, labels))
    return members, coo_array((np.ones(len(labels)), (members, classes))).toarray()


def _connected(first: np.ndarray, second: np.ndarray, users: int) -> np.ndarray:
    from scipy.sparse.csgraph import connected_components  # Slow to import, and only for training.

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
