"""The choices that commands offer. Nothing heavy is imported here, so that `--help` stays quick."""

from collections.abc import Iterable
from enum import StrEnum
from typing import TypeVar

from ..core.errors import InputError

GENDER = "gender"
UNKNOWN = "unknown"
FOLDS = 10
MOST_COLUMNS = 200
PAPER_LAST_POSTS = 1000

_Choice = TypeVar("_Choice", bound=StrEnum)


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
    NAMES = "names"
    NO_EVIDENCE = "no evidence"
    BOT = "bot"
    NOT_A_PERSON = "not a person"


def listed(names: str | Iterable[str]) -> list[str]:
    """Several names, given as a collection or with commas between them."""
    parts = names.split(",") if isinstance(names, str) else names
    return list(dict.fromkeys(part.strip().lower() for part in parts if part.strip()))


def chosen(choices: type[_Choice], name: str, option: str) -> _Choice:
    try:
        return choices(name)
    except ValueError:
        raise InputError(f"{option} cannot be {name!r}. Use {' or '.join(choices)}.") from None
