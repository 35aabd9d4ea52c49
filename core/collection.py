"""The record that goes with a collected corpus: its source, its date and how it was sampled."""

import json
from dataclasses import MISSING, asdict, dataclass, fields, is_dataclass
from enum import StrEnum
from types import UnionType
from typing import Any, get_args, get_origin

from .errors import InputError

RECORD_FILE = "collection.json"
RECORD_MARK = "collected_by"
"""The key that tells the record from other files of that name."""
AUDIENCE = "audience"
"""The users' column that names the accounts for which each was drawn."""
BETWEEN_AUDIENCES = " + "
FOLLOW_LIST = "follow_list"
"""The users' column that holds an `Extent`."""
_USUALLY_LISTED = 0.9
"""A list that holds a smaller share of the profile's count of followers is pointed out."""


class Extent(StrEnum):
    """How much of a user's list was read."""

    WHOLE = "whole"
    NEWEST = "newest"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Sample:
    """The users drawn from one account's followers, or else those who were named."""

    audience: str | None
    """The account's handle. None if the users themselves were named."""
    followers: int | None
    """The platform's own count, which includes blocked and deactivated accounts."""
    listed: int
    newest_only: bool
    """The listing stopped before the end of the list."""
    opted_out: int
    """Of those listed."""
    gone: int
    """Drawn, but deleted or deactivated before they were read, or with an unreadable profile."""
    users: int

    @property
    def population(self) -> int:
        """How many followers the users stand for."""
        return self.listed - self.opted_out - self.gone

    def notes(self) -> list[str]:
        """What a reader of any figure about these users must be told."""
        whom = f"followers of {self.audience}" if self.audience else "named users"
        notes = []
        if self.audience:
            how = "Drawn at random" if self.users < self.population else "Collected"
            notes.append(f"{how}: {self.users:,} of the {self.listed:,} listed {whom}.")
        if self.newest_only:
            notes.append(
                f"Only the newest {self.listed:,} {whom} were listed. They may differ from "
                "earlier ones, so the figures do not speak for all of its followers."
            )
        elif self.listed < _USUALLY_LISTED * (self.followers or 0):
            notes.append(
                f"The list ended at {self.listed:,} of the {self.followers:,} {whom}. The others "
                "are blocked or deactivated, or else the service gave only the newest. The "
                "figures do not speak for them."
            )
        if self.opted_out:
            notes.append(
                f"Left out because they opted out of being shown: {self.opted_out:,} of "
                f"the {self.listed:,} {whom}. The figures do not speak for them."
            )
        if self.gone:
            notes.append(f"Deleted, deactivated or unreadable: {self.gone:,} of the {whom}.")
        return notes


@dataclass(frozen=True)
class Collection:
    """A collection that is under way has no `finished_at`, and nothing after it."""

    platform: str
    source: str
    settings: dict[str, Any]
    started_at: str
    finished_at: str | None = None
    samples: tuple[Sample, ...] = ()
    audiences_gone: int = 0
    """Named accounts that vanished while their followers were being listed."""
    users: int = 0
    posts: int = 0
    follows: int = 0
    accounts: int = 0
    """Those whose follower count was fetched."""
    follows_cut: int = 0
    """Users of whose follows only the newest were read."""
    follows_unknown: int = 0
    posts_unknown: int = 0

    def notes(self) -> list[str]:
        notes = [note for sample in self.samples for note in sample.notes()]
        if self.audiences_gone:
            notes.append(
                "Named accounts that vanished or opted out, and whose followers are left out: "
                f"{self.audiences_gone:,}."
            )
        return notes

    def to_json(self) -> str:
        return json.dumps({RECORD_MARK: "entourage", **asdict(self)}, indent=2)

    @classmethod
    def from_json(cls, text: bytes, file: str) -> Collection:
        try:
            given = json.loads(text)
            if not (isinstance(given, dict) and given.pop(RECORD_MARK, None)):
                raise ValueError(f"it has no {RECORD_MARK!r}")
            record = _checked(cls, given, "the record")
            if record.finished_at and not record.samples:
                raise ValueError("it has no 'samples'")
        except ValueError as error:
            raise InputError(
                f"{file} is not a record that `entourage collect` wrote: {error}."
            ) from None
        return record


def _checked(kind: Any, value: Any, name: str) -> Any:
    """A JSON value as the annotated type. A ValueError names the key that does not fit."""
    if is_dataclass(kind) and isinstance(kind, type) and isinstance(value, dict):
        types = {field.name: field.type for field in fields(kind)}
        required = {field.name for field in fields(kind) if field.default is MISSING}
        if unknown := value.keys() - types.keys():
            raise ValueError(f"{min(unknown)!r} is not a key of {name}")
        if missing := required - value.keys():
            raise ValueError(f"{min(missing)!r} is missing from {name}")
        return kind(**{key: _checked(types[key], each, repr(key)) for key, each in value.items()})
    if get_origin(kind) is tuple and isinstance(value, list):
        return tuple(_checked(get_args(kind)[0], each, name) for each in value)
    allowed = get_args(kind) if isinstance(kind, UnionType) else [get_origin(kind) or kind]
    if type(value) not in allowed or (type(value) is int and value < 0):
        raise ValueError(f"{name} cannot be {json.dumps(value)[:40]}")
    return value
