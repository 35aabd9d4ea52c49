"""Writing the example out, as the files that a user would bring."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random

from .dumps import wikidata_dump, wikipedia_dump
from .facts import PublicAccount, concepts, public_accounts, read_toml
from .posts import synthetic_posts
from .users import synthetic_users

_SEED = 2014


def write_example(folder: Path) -> None:
    """Write accounts.csv, wikidata.json, wikipedia.xml and corpus/, the same every time.

    Files of those names are replaced, so give it a new folder.
    """
    accounts = public_accounts()
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    (folder / "wikidata.json").write_bytes(wikidata_dump(accounts, concepts().values()))
    (folder / "wikipedia.xml").write_bytes(wikipedia_dump(accounts))
    _write_accounts(folder / "accounts.csv", accounts)
    _write_corpus(folder / "corpus", accounts)


def _write_accounts(path: Path, accounts: Sequence[PublicAccount]) -> None:
    invented = read_toml("users.toml")["invented_accounts"]
    rows = [
        *((a.handle, "x", a.followers, "real account; illustrative count") for a in accounts),
        *((handle, "x", followers, "invented account") for handle, followers in invented.items()),
    ]
    _write_csv(path, "handle platform followers note", rows)


def _write_corpus(folder: Path, accounts: Sequence[PublicAccount]) -> None:
    random = Random(_SEED)
    users = synthetic_users(accounts, random)
    _write_accounts(folder / "accounts.csv", accounts)
    _write_csv(
        folder / "users.csv",
        "user platform screen_name pronouns followers following gender region",
        (
            (u.id, "x", u.screen_name, u.pronouns, u.followers, len(u.follows), u.label, u.region)
            for u in users
        ),
    )
    _write_csv(
        folder / "follows.csv",
        "user handle platform",
        ((user.id, handle, "x") for user in users for handle in user.follows),
    )
    _write_csv(
        folder / "posts.csv",
        "user id created_at is_repost text",
        (
            (post.user, number, post.created_at.isoformat(), str(post.is_repost).lower(), post.text)
            for number, post in enumerate(synthetic_posts(users, random), 1)
        ),
    )


def _write_csv(path: Path, columns: str, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns.split())
        writer.writerows(rows)
