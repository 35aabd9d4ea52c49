"""Writing what was fetched as the four plain tables, and counting it for the record."""

import csv
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from ..core.collection import AUDIENCE, BETWEEN_AUDIENCES, FOLLOW_LIST, Collection, Extent, Sample
from ..core.spreadsheets import guarded
from .client import Absence, ProfileRow, name_of
from .fetching import Fetched, Profiles
from .folder import Folder
from .sampling import Draw

_PROFILE = ("screen_name", "name", "bio", "pronouns", "followers", "following", "is_bot")
_COLUMNS = {
    "users": ("user", "platform", *_PROFILE, AUDIENCE, FOLLOW_LIST),
    "posts": ("user", "id", "created_at", "is_repost", "text"),
    "follows": ("user", "platform", "handle", "id", "verified"),
    "accounts": ("platform", "handle", "id", "followers", "verified"),
}


def write_tables(fetched: Fetched, folder: Folder, record: Collection) -> Collection:
    """Returns the record, with its samples and counts."""
    profiles, audiences = fetched.profiles, defaultdict(list)
    for account, draw in fetched.draws:
        for user in draw.ids:
            audiences[user] += [name_of(account)] if account else []
    follow_lists, post_lists = Counter[Extent](), Counter[Extent]()
    with ExitStack() as files:
        tables = _Tables(folder, record.platform, files)
        for user, activity in fetched.activities:
            if not (isinstance(profile := profiles[user], dict) and isinstance(activity, dict)):
                continue
            more = {AUDIENCE: BETWEEN_AUDIENCES.join(audiences[user])}
            more[FOLLOW_LIST] = activity["follow_list"]
            tables.add("users", profile, user=user, screen_name=profile["handle"], **more)
            for post in activity["posts"]:
                if profiles.get(post["author"]) != Absence.OPTED_OUT:
                    tables.add("posts", post, user=user)
            for account in activity["follows"]:
                if profiles.get(account["id"]) != Absence.OPTED_OUT:
                    tables.add("follows", account, user=user)
            follow_lists[activity["follow_list"]] += 1
            post_lists[activity["post_list"]] += 1
        for id_ in fetched.counted:
            # Listed with no count, a private person would be taken for a public account.
            if isinstance(profile := profiles[id_], dict) and profile["followers"] is not None:
                tables.add("accounts", profile)
    return replace(
        record,
        samples=tuple(_sample(account, draw, profiles) for account, draw in fetched.draws),
        audiences_gone=fetched.audiences_gone,
        follows_cut=follow_lists[Extent.NEWEST],
        follows_unknown=follow_lists[Extent.UNKNOWN],
        posts_unknown=post_lists[Extent.UNKNOWN],
        **tables.rows,
    )


def _sample(account: ProfileRow | None, draw: Draw, profiles: Profiles) -> Sample:
    absent = Counter(each for id_ in draw.ids if isinstance(each := profiles[id_], str))
    return Sample(
        audience=account and name_of(account),
        followers=account and account["followers"],
        listed=draw.listed,
        newest_only=draw.newest_only,
        opted_out=draw.opted_out + absent[Absence.OPTED_OUT],
        gone=absent[Absence.GONE],
        users=len(draw.ids) - absent.total(),
    )


class _Tables:
    def __init__(self, folder: Folder, platform: str, files: ExitStack) -> None:
        self.rows = Counter[str]()
        self._platform = platform
        self._writers = {
            table: csv.writer(files.enter_context(folder.writing(f"{table}.csv")))
            for table in _COLUMNS
        }
        for table, writer in self._writers.items():
            writer.writerow(_COLUMNS[table])

    def add(self, table: str, row: Mapping[str, Any], **more: object) -> None:
        """Fields that the table has no column for are not written."""
        fields = {**row, **more, "platform": self._platform}
        self._writers[table].writerow(_cell(fields[column]) for column in _COLUMNS[table])
        self.rows[table] += 1


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return guarded(value.replace("\0", "")) if isinstance(value, str) else value
