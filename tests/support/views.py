"""Reading the store as an analyst does, and comparing it with the reference data."""

import csv

from entourage.db.store import Store


def rows(db, sql):
    with Store(db) as store, store.connect() as connection:
        return [dict(row) for row in connection.exec_driver_sql(sql).mappings()]


def matches(db):
    """Each handle's item, or else its status."""
    accounts = rows(db, "SELECT handle, status, wikidata FROM accounts")
    return {row["handle"]: row["wikidata"] or row["status"] for row in accounts}


def celebrities(db):
    return {row.pop("wikidata"): row for row in rows(db, "SELECT * FROM celebrities")}


def snapshot(db):
    """The views without their times, in no order."""
    return [
        sorted(
            repr({name: value for name, value in row.items() if not name.endswith("_at")})
            for row in rows(db, f"SELECT * FROM {view}")
        )
        for view in ("accounts", "celebrities", "facts")
    ]


def read_csv(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def wrong_rows(db, expected_csv):
    """The expected rows that the store contradicts."""
    accounts = {row["handle"]: row for row in rows(db, "SELECT * FROM accounts")}
    known = celebrities(db)

    def found(handle):
        account = accounts.get(handle, {"status": "not_popular", "wikidata": None})
        row = {"handle": handle, "status": account["status"], "wikidata": account["wikidata"]}
        if item := known.get(account["wikidata"]):
            row |= {name: item[name] for name in ("birth_year", "stated_gender")}
            row["is_person"] = str(item["kind"] == "person").lower()
            row["has_article"] = str(item["he_count"] is not None).lower()
        return {name: str(value) for name, value in row.items() if value is not None}

    return [
        (row, found(row["handle"]))
        for row in read_csv(expected_csv)
        if {name: value for name, value in row.items() if value} != found(row["handle"])
    ]
