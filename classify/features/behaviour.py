"""The first paper's section 5.1: six measures of how a user posts and follows."""

import numpy as np
import polars as pl

from ..data.evidence import Evidence
from ..data.text import Text
from ..matrices import ratio
from .base import FeatureGroup, Source

_SECONDS_A_DAY = 86_400


class Behaviour(FeatureGroup):
    name = "behaviour"
    source = Source.ACTIVITY
    needs = "posts, follower counts or follows"

    def transform(self, X: Evidence) -> np.ndarray:
        text = X.text
        days = _days_spanned(text)
        reposts = text.total(text.posts["is_repost"].to_numpy())
        characters = text.total(text.posts["characters"].to_numpy())
        reach = pl.col("followers") / pl.col("following").clip(lower_bound=1)
        return np.column_stack(
            [
                text.post_counts / days,
                text.count_matching([r"^#\w"])[:, 0] / days,
                ratio(characters, text.post_counts - reposts),
                reposts / days,
                X.users.select(reach).to_series().to_numpy(),
                _celebrity_tendency(X),
            ]
        )

    def feature_names(self) -> list[str]:
        return [
            "posts_per_day",
            "hashtags_per_day",
            "mean_post_length",
            "reposts_per_day",
            "followers_per_following",
            "celebrity_share_of_follows",
        ]

    def amount(self, X: Evidence) -> np.ndarray:
        counted = X.users["followers"].is_not_null() & X.users["following"].is_not_null()
        follows_a_celebrity = _popular_follows(X) > 0
        measurable = (X.text.posts["size"] > 0) | X.text.posts["created_at"].is_not_null()
        return np.maximum(
            X.text.total(measurable.to_numpy()), counted.to_numpy() | follows_a_celebrity
        )


def _days_spanned(text: Text) -> np.ndarray:
    """From the first post to the last, and at least one. NaN without dates."""
    moment = pl.col("created_at")
    spans = (
        text.posts.select(moment, author=text.authors)
        .group_by("author")
        .agg(seconds=(moment.max() - moment.min()).dt.total_seconds())
    )
    days = np.full(len(text.post_counts), np.nan)
    days[spans["author"].to_numpy()] = spans["seconds"].to_numpy() / _SECONDS_A_DAY
    return np.maximum(days, 1)


def _celebrity_tendency(X: Evidence) -> np.ndarray:
    """Missing where neither a store nor the corpus's counts can tell who is popular."""
    around = X.neighbourhood
    is_known = around.accounts.popular.is_not_null().to_numpy()
    can_tell = around.accounts.has_facts | (around.count(is_known) > 0)
    return ratio(_popular_follows(X), around.sizes * can_tell)


def _popular_follows(X: Evidence) -> np.ndarray:
    return X.neighbourhood.count(X.neighbourhood.accounts.popular.fill_null(False).to_numpy())
