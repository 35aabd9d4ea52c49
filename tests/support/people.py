"""Made-up users whose words and follows lean by class, and a small store of what they follow."""

from datetime import date
from functools import cache

import numpy as np
import polars as pl

from entourage import api
from entourage.api.example.accounts import PublicAccount, concepts, wikidata_dump, wikipedia_dump

AS_OF = date(2020, 6, 1)
_SYLLABLES = [consonant + vowel for consonant in "bdgklmprst" for vowel in "aeiou"]
WORDS = [first + second + "x" for first in _SYLLABLES[:20] for second in _SYLLABLES[20:30]]


def people(sizes, *, posts=12, follows=0, lean=0.3, seed=0, words=WORDS, prefix="u"):
    """Tables by name. Each class favours its own slice of the words and accounts."""
    random = np.random.default_rng(seed)
    labels = np.repeat(list(sizes), list(sizes.values()))
    users = [f"{prefix}{number}" for number in range(len(labels))]

    def drawn(things, label, count):
        own = np.arange(len(things)) % len(sizes) == list(sizes).index(label)
        chances = np.exp(lean * own)
        return random.choice(things, count, p=chances / chances.sum())

    pairs = list(zip(users, labels, strict=True))
    stars = [f"star{number}" for number in range(40)]
    tables = {"users": pl.DataFrame({"user": users, "gender": labels})}
    if posts:
        rows = [(u, " ".join(p)) for u, label in pairs for p in drawn(words, label, (posts, 8))]
        tables["posts"] = pl.DataFrame(rows, ["user", "text"], orient="row")
    if follows:
        rows = [(u, str(star)) for u, label in pairs for star in drawn(stars, label, follows)]
        tables["follows"] = pl.DataFrame(rows, ["user", "handle"], orient="row")
    return tables


def even(size, **options):
    return people({"female": size // 2, "male": size // 2}, **options)


def named(women, men):
    """Numbered users with nothing but a clear name and their gender."""
    rows = [("Mary Smith", "female")] * women + [("John Smith", "male")] * men
    users = pl.DataFrame(rows, ["name", "gender"], orient="row")
    return users.with_columns(user=pl.int_range(pl.len()))


@cache
def trained():
    """A model of posts and follows, which is right about 85% of the time."""
    return api.train(even(600, follows=8))


def saved(tables, folder):
    folder.mkdir()
    for name, table in tables.items():
        table.write_csv(folder / f"{name}.csv")
    return folder


def posts_of(**texts):
    return pl.DataFrame(
        [(user, text) for user, each in texts.items() for text in each],
        ["user", "text"],
        orient="row",
    )


_HE, _SHE = "He sang. His fans loved him. " * 5, "She sang. Her fans loved her. " * 5
_CELEBRITIES = {
    "young_singer": ("human", "singer", "female", 2000, _SHE),
    "other_singer": ("human", "singer", "female", 1995, _SHE),
    "old_politician": ("human", "politician", "male", 1950, _HE),
    "miscounted_actor": ("human", "film actor", "female", 1985, _HE),
    "a_firm": ("business", None, None, None, "It sells things."),
}


def small_store(folder):
    known = concepts()
    accounts = [
        PublicAccount(
            wikidata=f"Q90000{number}",
            name=handle.replace("_", " ").title(),
            handle=handle,
            followers=50_000,
            class_id=known[kind].id,
            occupations=(known[occupation].id,) if occupation else (),
            gender=known[gender].id if gender else None,
            born=born,
            description=occupation or "company",
            article=article,
        )
        for number, (handle, (kind, occupation, gender, born, article)) in enumerate(
            _CELEBRITIES.items()
        )
    ]
    (folder / "wikidata.json").write_bytes(wikidata_dump(accounts, known.values()))
    (folder / "wikipedia.xml").write_bytes(wikipedia_dump(accounts))
    listed = pl.DataFrame(
        {"handle": list(_CELEBRITIES), "id": [f"700000{n}" for n in range(5)], "followers": 50_000}
    )
    api.enrich(
        {"accounts": listed},
        db=folder / "store.db",
        wikidata_dump=folder / "wikidata.json",
        wikipedia_dump=folder / "wikipedia.xml",
    )
    return folder / "store.db"
