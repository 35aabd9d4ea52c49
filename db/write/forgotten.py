"""Who must be kept out of the store, known only by digests."""

from collections.abc import Iterable, Iterator
from hashlib import sha256

from sqlalchemy import Connection, select

from ...core.identity import AccountKey
from ...core.platforms import Platform
from ...core.records import GivenAccount, Listing, QueuedAccount
from ..schema import forgotten
from .bulk import upsert


def item_digest(item: str) -> str:
    return _digest("item", item)


def account_digests(key: AccountKey) -> list[str]:
    names = (("handle", key.handle_key), ("id", key.id))
    return [_digest(key.platform, kind, name) for kind, name in names if name]


def _digest(*parts: str) -> str:
    return sha256("\n".join(parts).encode()).hexdigest()


class Forgotten:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        rows = connection.execute(select(forgotten.c.digest, forgotten.c.subject))
        self._subjects: dict[str, str] = dict(rows.all())

    def covers(self, account: GivenAccount | QueuedAccount, item: str | None = None) -> bool:
        if not self._subjects:
            return False
        key = AccountKey(account.platform, account.handle_key, account.platform_id)
        digests = account_digests(key._replace(id=key.possible_id))
        digests += [item_digest(each) for each in (account.pinned_item, item) if each]
        return any(digest in self._subjects for digest in digests)

    def covers_item(self, item: str) -> bool:
        return bool(self._subjects) and item_digest(item) in self._subjects

    def add(self, digests: Iterable[str], subject: str) -> None:
        new = {digest: subject for digest in digests if digest not in self._subjects}
        self._subjects |= new
        rows = [{"digest": digest, "subject": subject} for digest in new]
        upsert(self._connection, forgotten, rows)

    def screen(self, platform: Platform, listings: Iterable[Listing]) -> Iterator[Listing]:
        """Drop forgotten listings. An account that a forgotten person gains is forgotten too."""
        if not self._subjects:
            yield from listings
            return
        for each in listings:
            key = AccountKey.of(platform.name, each.handle, each.platform_id)
            if subject := self._subjects.get(item_digest(each.item)):
                # A handle that the person gave up may be somebody else's by now.
                current = key._replace(handle_key=None) if each.ended else key
                self.add(account_digests(current), subject)
            elif not any(digest in self._subjects for digest in account_digests(key)):
                yield each
