"""The archive that X gives an account's owner.

Only the files in `_NEEDED` are opened, and of account.js only the id and the two names are kept.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePath
from typing import Any

from ...core.errors import InputError
from ..chunks import Chunk, Origin
from ..files import InputFile
from ..options import ReadOptions, Table
from .json_values import document_values
from .rows import Batches, Listing, Profile, Record, dig, records
from .x import v1_post

_NEEDED = re.compile(
    r"(account|profile|tweets?|note-tweet|following|follower)(?:-part\d+)?\.js", re.I
)
_FORMAT = "X archive"


def archive_part(path: PurePath) -> str | None:
    match = _NEEDED.fullmatch(path.name)
    return match and match[1].lower().replace("tweets", "tweet")


def read_archive(files: Sequence[InputFile], options: ReadOptions) -> Iterator[Chunk]:
    """``files`` are one archive's needed files."""
    archive = _Archive(files, options.encoding)
    parts = {archive_part(file.path) for file in files}
    if options.table is Table.USERS or parts == {"follower"}:
        audience = "follower" if "follower" in parts else "following"
        if audience in parts:
            yield from archive.accounts(audience, Table.USERS, None, {})
            return
    owner, handles = archive.owner(), {}
    if owner.id or owner.bio:
        yield from archive.profile(owner)
    yield from archive.posts(owner, handles)
    yield from archive.accounts("following", Table.FOLLOWS, owner.id, handles)


@dataclass(frozen=True)
class _Archive:
    files: Sequence[InputFile]
    encoding: str

    def owner(self) -> Profile:
        account, profile = (next(self._all(part), {}) for part in ("account", "profile"))
        return Profile(
            account.get("accountId"),
            account.get("username"),
            account.get("accountDisplayName"),
            dig(profile, "description", "bio"),
        )

    def profile(self, owner: Profile) -> Iterator[Chunk]:
        batches = _batches((self._files("account") or self._files("profile"))[0])
        batches.add("x", 1, [Listing(owner, Table.USERS)])
        return batches.flush(_FORMAT)

    def posts(self, owner: Profile, handles: dict[str, Any]) -> Iterator[Chunk]:
        """Also notes in ``handles`` the handle of every id that a post mentions."""
        long_texts = {
            _moment(note.get("createdAt")): dig(note, "core", "text")
            for note in self._all("note-tweet")
        }
        long_texts.pop(None, None)
        for file in self._files("tweet"):
            batches = _batches(file)
            for line, tweet in self._records(file):
                for mention in records(dig(tweet, "entities", "user_mentions")):
                    handles.setdefault(str(mention.get("id_str")), mention.get("screen_name"))
                if long_texts and "…" in str(tweet.get("full_text")):
                    text = long_texts.get(_moment(tweet.get("created_at")))
                    tweet["full_text"] = text or tweet["full_text"]
                batches.add("x", line, v1_post(tweet, Profile(owner.id)))
            yield from batches.flush(_FORMAT)

    def accounts(
        self, part: str, table: Table, owner: Any, handles: dict[str, Any]
    ) -> Iterator[Chunk]:
        for file in self._files(part):
            batches = _batches(file)
            for line, record in self._records(file):
                id_ = record.get("accountId")
                batches.add("x", line, [Listing(Profile(id_, handles.get(str(id_))), table, owner)])
            yield from batches.flush(_FORMAT)

    def _files(self, part: str) -> list[InputFile]:
        files = (file for file in self.files if archive_part(file.path) == part)
        return sorted(files, key=lambda file: (len(file.name), file.name))

    def _all(self, part: str) -> Iterator[Record]:
        return (record for file in self._files(part) for _, record in self._records(file))

    def _records(self, file: InputFile) -> Iterator[tuple[int, Record]]:
        for line, value in document_values(file, self.encoding):
            # Since 2019 each record is wrapped, as in {"tweet": {…}}.
            wrapped = (
                records(list(value.values())) if isinstance(value, dict) and len(value) == 1 else []
            )
            if not isinstance(value, dict):
                raise InputError(f"{file.name}, line {line}: this is not a record of an X archive.")
            yield line, wrapped[0] if wrapped else value


def _batches(file: InputFile) -> Batches:
    return Batches(Origin(file.name, file.path, _FORMAT))


def _moment(text: Any) -> datetime | None:
    """A long post's full text is filed apart, and only the time links the two."""
    for spelling in ("%Y-%m-%dT%H:%M:%S.%f%z", "%a %b %d %H:%M:%S %z %Y"):
        try:
            return datetime.strptime(str(text), spelling).replace(microsecond=0)
        except ValueError:
            continue
    return None
