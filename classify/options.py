"""The options of the classification commands, and the notices that their results carry."""

import logging
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from typing import Any, Self

from ..core import defaults
from ..core.choices import choose, listed
from ..core.errors import InputError, option
from ..core.platforms import MIN_FOLLOWERS

GENDER = "gender"
BINARY = ("female", "male")
BUNDLED = "bundled"
"""Names the shipped model, and its scores as a feature group of another."""
PAPER_LAST_POSTS = 1000

type Prior = float | str | Mapping[str, float]
"""The share of women, shares by class, or either as text: "0.3", "female=0.3,male=0.7"."""

_OWN_COLUMNS = re.compile("(?i)basis|evidence|screen_name|name|strongest_features|odds_.+")
_log = logging.getLogger(__name__)


class Preset(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


class LabelSource(StrEnum):
    NAMES = "names"
    PRONOUNS = "pronouns"


class Basis(StrEnum):
    """What a prediction rests on."""

    DECLARED = "declared pronouns"
    MODEL = "model"
    ADAPTED = "adapted model"
    BUNDLED = "bundled model"
    NAMES = "names"
    NO_EVIDENCE = "no evidence"
    BOT = "bot"
    NOT_A_PERSON = "not a person"


ESTIMATED = (Basis.MODEL, Basis.ADAPTED, Basis.BUNDLED, Basis.NAMES)
"""The bases that come with probabilities."""


@dataclass(frozen=True)
class ClassifyOptions:
    """`parse` checks a caller's keywords, before any file is read."""

    preset: Preset = Preset.DEFAULT
    features: Sequence[str] | None = None
    lexicon: str | os.PathLike[str] | None = None
    last_posts: int | None = None
    min_followers: int = MIN_FOLLOWERS
    as_of: date | None = None

    target: str = defaults.TARGET
    labels_from: Sequence[LabelSource] = ()
    group_by: str | None = None
    seed: int = 0

    folds: int = defaults.FOLDS
    ablation: bool = False
    by: str | None = None

    prior: Prior | None = None
    min_confidence: float = 0
    explain: bool = False
    scheduler: str | None = None

    @classmethod
    def parse(cls, **keywords: Any) -> Self:
        given = cls(**keywords)
        given._check()
        preset = choose(given.preset, Preset, option("preset"))
        sources = listed(given.labels_from)
        return replace(
            given,
            preset=preset,
            features=None if given.features is None else listed(given.features),
            last_posts=given.last_posts or (PAPER_LAST_POSTS if preset == Preset.PAPER else None),
            target=GENDER if given.target.casefold() == GENDER else given.target,
            labels_from=[choose(name, LabelSource, option("labels_from")) for name in sources],
        )

    def class_shares(self, counts: Mapping[str, int]) -> list[float]:
        """The prior for classes with so many training users. Those not named divide the rest.

        Beside female and male, another class keeps its share of the training users, since giving
        it an equal one would find it many times too often.
        """
        classes = list(counts)
        prior = option("prior")
        given = {
            name if name in classes else choose(name, classes, f"class in {prior}"): share
            for name, share in _shares_by_class(self.prior).items()
        }
        if counts.keys() >= {*BINARY} and not given.keys() >= {*BINARY}:
            others = {
                name: n / sum(counts.values()) for name, n in counts.items() if name not in BINARY
            }
            given = {name: share for name, share in others.items() if share} | dict(given)
        rest = (1 - sum(given.values())) / max(len(classes) - len(given), 1)
        shares = [given.get(name, rest) for name in classes]
        if not all(share > 0 for share in shares) or abs(sum(shares) - 1) > 0.02:
            raise InputError(f"{prior}: every class needs a share above 0, and they must sum to 1.")
        return [share / sum(shares) for share in shares]

    def _check(self) -> None:
        if self.last_posts is not None and self.last_posts < 1:
            raise InputError(f"{option('last_posts')} must be at least 1.")
        if not isinstance(self.as_of, date | None):
            raise InputError(f"{option('as_of')} must be a date, such as date(2020, 1, 31).")
        if self.seed < 0:
            raise InputError(f"{option('seed')} must be at least 0.")
        if self.folds < 2:
            raise InputError(f"{option('folds')} must be at least 2.")
        if not 0 <= self.min_confidence <= 1:
            raise InputError(f"{option('min_confidence')} must be between 0 and 1, such as 0.8.")
        if _OWN_COLUMNS.fullmatch(self.target):
            raise InputError(
                f"{option('target')}: predictions have their own {self.target} column. "
                "Rename yours."
            )
        if self.labels_from and self.target.casefold() != GENDER:
            raise InputError(
                f"{option('labels_from')} gives only genders, so it cannot go with "
                f"{option('target')}."
            )


def _shares_by_class(prior: Prior | None) -> Mapping[str, float]:
    if prior is None or isinstance(prior, Mapping):
        return prior or {}
    pairs = [part.rpartition("=") for part in str(prior).split(",")]
    try:
        return {name.strip() or "female": float(share) for name, _, share in pairs}
    except ValueError:
        example = option("prior", "female=0.3")
        raise InputError(f"The prior cannot be {prior!r}. Write it like {example}") from None


class Notices(list[str]):
    """Things that the reader of a result should know. Each is logged once, when it is added."""

    def __init__(self, *, quiet: bool = False) -> None:
        self._quiet = quiet

    def add(self, notice: str, level: int = logging.INFO) -> None:
        if notice not in self:
            self.append(notice)
            _log.log(logging.DEBUG if self._quiet else level, notice)

    def warn(self, notice: str) -> None:
        self.add(notice, logging.WARNING)

    def of_stand_ins(self, users: int) -> None:
        if users:
            self.add(
                "Users with no follow list, for whom the accounts that they mention or repost "
                f"stand in: {users:,}."
            )
