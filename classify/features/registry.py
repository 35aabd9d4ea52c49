"""Every feature group, which of them a run uses, and their table of features."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ...core.choices import choose
from ...core.errors import InputError, option
from ..data.evidence import Evidence
from ..matrices import width_of
from ..options import BUNDLED, Notices, Preset
from .agreement import Agreement
from .base import FeatureGroup
from .behaviour import Behaviour
from .bio import Bio
from .celebrities import (
    CelebrityAge,
    CelebrityField,
    CelebrityGender,
    CelebrityLanguage,
    Followed,
    Knowledge,
)
from .lexicon import LexiconShares, Style
from .ngrams import Ngrams
from .screen_name import ScreenName

GROUPS: dict[str, type[FeatureGroup]] = {
    group.name: group
    for group in (
        LexiconShares,
        Behaviour,
        CelebrityAge,
        CelebrityGender,
        CelebrityField,
        ScreenName,
        Bio,
        Ngrams,
        Style,
        Agreement,
        Followed,
        Knowledge,
        CelebrityLanguage,
    )
}
PAPER_GROUPS = ("lexicon", "behaviour", "age", "celebrity-gender", "famous-for")


_ROWS = 2_000


def groups_named(names: Sequence[str] | None, preset: Preset) -> list[FeatureGroup]:
    """Unfitted groups. With no names, all that the preset has. `fit_svms` adds BUNDLED."""
    offered = PAPER_GROUPS if preset == Preset.PAPER else tuple(GROUPS)
    choices = offered if preset == Preset.PAPER else (*offered, BUNDLED)
    what = f"feature group of the {preset} preset"
    wanted = offered if names is None else [choose(name, choices, what) for name in names or [""]]
    return [
        CelebrityGender(counted=True)
        if (preset, name) == (Preset.PAPER, CelebrityGender.name)
        else GROUPS[name]()
        for name in offered
        if name in wanted
    ]


def groups_to_train(names: Sequence[str] | None, preset: Preset) -> list[FeatureGroup]:
    """Beside n-grams, which see slang and hashtags as typed, clean-up adds time but no accuracy."""
    groups = {group.name: group for group in groups_named(names, preset)}
    if Ngrams.name in groups and LexiconShares.name in groups:
        groups[LexiconShares.name] = LexiconShares(clean_up=False)
    return list(groups.values())


def usable_groups(
    groups: Sequence[FeatureGroup], X: Evidence, notices: Notices, *, bundled: bool = False
) -> list[FeatureGroup]:
    """The groups that have data, with a notice of those dropped."""
    usable = [group for group in groups if group.has_data(X)]
    lacking = defaultdict(list)
    for group in groups:
        if group not in usable:
            lacking[group.needs].append(group.name)
    reasons = [f"{', '.join(names)}, for want of {need}" for need, names in lacking.items()]
    if not (groups or bundled):
        raise InputError(
            f"{option('features')}: {BUNDLED} is a score for a model of female and male, and no "
            "feature of its own. Name another group."
        )
    if not (usable or bundled):
        raise InputError(f"No feature group has data. Dropped: {'; '.join(reasons)}.")
    notices.add(
        f"Feature groups: {', '.join([group.name for group in usable] + [BUNDLED] * bundled)}."
    )
    for reason in reasons:
        notices.add(f"Dropped {reason}.")
    notices.of_stand_ins(int(X.neighbourhood.stand_in.sum()))
    return usable


def feature_tables(
    X: Evidence, groups: Sequence[FeatureGroup], most_columns: int
) -> Iterator[pl.DataFrame]:
    """The named features for analysts' own models, a row a user, in pieces. Null means missing.

    A group with a vocabulary gives only its commonest terms, without regard to any label.
    """
    sample = X[np.unique(np.linspace(0, len(X) - 1, 5 * _ROWS, dtype=int))]
    chosen = []
    for group in groups:
        features = group.fit_transform(sample)
        columns = np.arange(width_of(features))
        if isinstance(features, csr_array):
            users = np.bincount(features.indices, minlength=len(columns))
            columns = np.sort(np.argsort(-users, kind="stable")[:most_columns])
        chosen.append((group, columns, group.get_feature_names_out()[columns].tolist()))

    for start in range(0, len(X), _ROWS):
        part = X[start : start + _ROWS]
        table = part.users.select("user")
        for group, columns, names in chosen:
            values = group.transform(part)[:, columns]
            if isinstance(values, csr_array):
                values = np.where(group.amount(part)[:, None] > 0, values.toarray(), np.nan)
            table = table.with_columns(
                pl.Series(name, column, pl.Float64, nan_to_null=True)
                for name, column in zip(names, values.T, strict=True)
            )
        yield table
