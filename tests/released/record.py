"""Records what a release writes and answers, so that later releases can be held to it.

Run it once for each release, with that release installed: python tests/released/record.py FOLDER
"""

import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import polars as pl

from entourage import api

TRAINING_USERS = 160
MODELS = {
    "default": {},
    "paper": {"preset": "paper"},
    "from-names": {"labels_from": "names,pronouns"},
    "id-follows": {"features": "followed"},
}


def record_store(example, store):
    dumps = {
        "wikidata_dump": example / "wikidata.json",
        "wikipedia_dump": example / "wikipedia.xml",
    }
    api.enrich(example / "corpus", db=store, **dumps)
    api.correct("nasa", famous_for="Politics", note="an agency, in our codebook", db=store)
    api.forget("tomhanks", db=store)
    with closing(sqlite3.connect(store)) as connection:
        # Sources are named by their paths, which would tell of the machine that recorded this.
        for table in ("account", "concept", "article", "handle_index", "run"):
            connection.execute(
                f"UPDATE {table} SET source = replace(source, ?, '')", [str(example)]
            )
        connection.commit()
        connection.execute("VACUUM")
        for view in ("celebrities", "accounts"):
            rows = pl.read_database(f"SELECT * FROM {view}", connection, infer_schema_length=None)
            rows.write_csv(store.with_name(f"{view}.csv"))


def tables_of(example):
    names = "users", "posts", "follows"
    tables = {n: pl.read_csv(example / "corpus" / f"{n}.csv", infer_schema=False) for n in names}
    made_up_id = (pl.col("handle").rank("dense") + 9_000_000).cast(pl.String)
    return tables | {"follows": tables["follows"].with_columns(id=made_up_id)}


def corpus_of(tables, users, model):
    own = {name: table.join(users, on="user", how="semi") for name, table in tables.items()}
    return own | {"follows": own["follows"].drop("handle" if model == "id-follows" else "id")}


def record_models(example, folder):
    tables = tables_of(example)
    trained, others = tables["users"][:TRAINING_USERS], tables["users"][TRAINING_USERS:]
    for name, table in tables.items():
        table.join(others, on="user", how="semi").write_csv(folder / f"{name}.csv")
    for name, options in MODELS.items():
        path, db = folder / f"{name}.model", folder / "store.sqlite"
        api.train(corpus_of(tables, trained, name), path, db=db, **options)
        api.predict(corpus_of(tables, others, name), path, db=db).write_csv(folder / f"{name}.csv")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        api.demo(save=scratch)
        record_store(Path(scratch).resolve(), folder / "store.sqlite")
        record_models(Path(scratch), folder)
    (folder / "store.sqlite.lock").unlink(missing_ok=True)
