"""The whole flow, offline, on the example, written out as the files that a user would bring."""

import csv
import os
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import polars as pl

from ...classify.evaluation.evaluation import Evaluation
from ...core.errors import InputError
from ...corpus.reading import read_corpus
from ...enrich.worker import RunSummary
from ..classify import predict
from ..enrichment import enrich
from ..query import celebrities
from ..training import evaluate
from .accounts import (
    PublicAccount,
    concepts,
    public_accounts,
    read_toml,
    wikidata_dump,
    wikipedia_dump,
)
from .users import synthetic_posts, synthetic_users

_FOLDS = 3

_SEED = 2014


@dataclass(frozen=True)
class Demo:
    """The users are synthetic, so no figure here says anything about real ones."""

    enrichment: RunSummary
    celebrities: pl.DataFrame
    evaluation: Evaluation
    predictions: pl.DataFrame
    """Of the users who have no label, by the default route, which reads none."""


def demo(save: str | os.PathLike[str] | None = None) -> Demo:
    """Enrich, predict and evaluate in a temporary folder.

    `save` names a folder for the example's files, none of which may exist yet.
    """
    with tempfile.TemporaryDirectory(prefix="entourage-demo-") as name:
        folder = Path(name)
        write_example(folder)
        if save is not None:
            _check_free(Path(save), [each.name for each in folder.iterdir()])
            write_example(Path(save))
        db, corpus = folder / "demo.db", read_corpus(folder / "corpus")
        enrichment = enrich(
            corpus,
            db=db,
            wikidata_dump=folder / "wikidata.json",
            wikipedia_dump=folder / "wikipedia.xml",
        )
        evaluation = evaluate(corpus, db=db, preset="paper", ablation=True, folds=_FOLDS)
        predictions = predict(corpus, db=db)
        unlabelled = corpus.users["gender"].is_null()
        return Demo(enrichment, celebrities(db=db), evaluation, predictions.filter(unlabelled))


def _check_free(folder: Path, names: list[str]) -> None:
    for path in (folder / name for name in sorted(names)):
        if os.path.lexists(path):
            raise InputError(f"{path} exists, and the demo overwrites nothing. Name a new folder.")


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
