"""Every feature group, and which of them a preset or a user's list of names selects."""

from collections.abc import Iterable

from ...core.errors import InputError
from ..options import Preset, listed
from .base import FeatureGroup
from .behaviour import Behaviour
from .celebrities import CelebrityAge, CelebrityField, CelebrityGender
from .celebrity_language import CelebrityLanguage
from .followed import Followed
from .knowledge import Knowledge
from .lexicon import LexiconShares
from .ngrams import Ngrams
from .screen_name import ScreenName
from .style import Style

GROUPS: dict[str, type[FeatureGroup]] = {
    group.name: group
    for group in (
        LexiconShares,
        Behaviour,
        CelebrityAge,
        CelebrityGender,
        CelebrityField,
        ScreenName,
        Ngrams,
        Style,
        Followed,
        Knowledge,
        CelebrityLanguage,
    )
}
PAPER_GROUPS = ("lexicon", "behaviour", "age", "celebrity-gender", "famous-for")


def groups_named(names: str | Iterable[str] | None, preset: Preset) -> list[FeatureGroup]:
    """Unfitted groups. With no names, all that the preset has."""
    offered = PAPER_GROUPS if preset == Preset.PAPER else tuple(GROUPS)
    wanted = offered if names is None else listed(names)
    unknown = [name for name in wanted if name not in offered]
    if unknown or not wanted:
        cause = f"has no feature group {unknown[0]!r}" if unknown else "needs a feature group"
        raise InputError(f"The {preset} preset {cause}. Choose among {', '.join(offered)}.")
    groups = [GROUPS[name]() for name in offered if name in wanted]
    for group in groups:
        if preset == Preset.PAPER and isinstance(group, CelebrityGender):
            group.set_params(counted=True)
    return groups


def groups_to_train(names: str | Iterable[str] | None, preset: Preset) -> list[FeatureGroup]:
    """Beside n-grams, which see slang and hashtags as typed, clean-up adds time but no accuracy."""
    groups = {group.name: group for group in groups_named(names, preset)}
    if Ngrams.name in groups and LexiconShares.name in groups:
        groups[LexiconShares.name] = LexiconShares(clean_up=False)
    return list(groups.values())
