"""What a file's name says: which table it holds, and whose it is."""

import re
from pathlib import PurePath

from ..data import WORDS
from ..options import Table

_WORDS = {Table(table): set(words) for table, words in WORDS["tables"].items()}
_NOBODY = re.compile(
    r"(?:^|[-_ .]+)(?:(?:followers_and_)?following|follows|friends|tweets?|posts|account|profile"
    r"|data|connections|subscriptions|personal_information)"
    r"(?:[-_ ](?:accounts|ids|list|part\d+)|(?<=^following)_\d+)?$",
    re.I,
)


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z]+", name.lower()))


def table_named(path: PurePath) -> Table | None:
    """By a word of the file's name, or by a folder such as following/ in following/ada.txt."""
    for table, words in _WORDS.items():
        if words & _words(path.stem):
            return table
    return Table.FOLLOWS if path.parent.name.lower() in _WORDS[Table.FOLLOWS] else None


def names_an_audience(path: PurePath) -> bool:
    return (
        bool({"followers", "follower"} & _words(path.stem))
        and table_named(path) is not Table.FOLLOWS
    )


class Owners:
    """Names for the owners of files that name none: ada.csv, ada/following.csv, ada.zip."""

    def __init__(self) -> None:
        self._folders: dict[str, PurePath] = {}

    def of(self, path: PurePath) -> str:
        if "Takeout" in path.parts[-4:-3]:
            path = path.parents[3] / "subscriptions"
        if name := _NOBODY.sub("", path.stem):
            return name
        for folder in path.parents:
            name = folder.stem if folder.suffix.lower() == ".zip" else folder.name
            if name and not _NOBODY.fullmatch(name):
                # Two people's folders can have one name, as in ada/export and bo/export.
                return name if self._folders.setdefault(name, folder) == folder else str(folder)
        return path.stem
