"""From the users who were collected to all the followers that they were drawn from."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from ...core.collection import AUDIENCE, BETWEEN_AUDIENCES, Collection
from ...corpus.tables import Corpus
from ..statistics import Estimate, wilson


@dataclass(frozen=True)
class Sampling:
    """How a corpus's users were drawn. Empty unless `entourage collect` drew them."""

    collections: tuple[Collection, ...] = ()
    drawn: dict[str, np.ndarray] = field(default_factory=dict)
    """For each account, whether each user was drawn from its followers."""
    unread: dict[str, float] = field(default_factory=dict)
    """For each account, the share of its listed followers who were not drawn."""

    @staticmethod
    def of(corpus: Corpus) -> Sampling:
        populations: dict[str, int] = {}
        for record in corpus.collections if AUDIENCE in corpus.users else ():
            for sample in record.samples:
                if name := sample.audience:
                    populations[name] = max(sample.population, populations.get(name, 1))
        drawn = {name: _names_one(corpus.users[AUDIENCE], name) for name in populations}
        unread = {
            name: max(0.0, 1 - int(drawn[name].sum()) / size) for name, size in populations.items()
        }
        return Sampling(corpus.collections, drawn, unread)

    def widened(self, estimate: Estimate, rows: np.ndarray) -> Estimate:
        """By the error of drawing these users, which is none if nobody was left undrawn."""
        whole = [name for name, drawn in self.drawn.items() if drawn[rows].all()]
        some = whole or [name for name, drawn in self.drawn.items() if drawn[rows].any()]
        if not (unread := max((self.unread[name] for name in some), default=0)):
            return estimate
        bounds = np.array([wilson(share, len(rows) / unread) for share in estimate.shares])
        return estimate.widened(*bounds.T)

    def notices(self) -> list[str]:
        notices = [note for record in self.collections for note in record.notes()]
        if any(self.unread.values()):
            notices.append(
                "The intervals of the shares include the error of sampling, so they speak for all "
                "the followers from whom the sample was drawn."
            )
        if len(self.drawn) > 1:
            notices.append(
                "The whole pools the samples, so each account counts by the size of its sample "
                "and not by its number of followers."
            )
        return notices


def _names_one(audiences: pl.Series, name: str) -> np.ndarray:
    return audiences.str.split(BETWEEN_AUDIENCES).list.contains(name).fill_null(False).to_numpy()
