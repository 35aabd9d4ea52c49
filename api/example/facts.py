"""The example's real accounts, read from the bundled data files."""

import csv
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from ...core.records import Concept

_DATA = files("entourage.api") / "data"


@dataclass(frozen=True, slots=True)
class PublicAccount:
    """An account and its owner. Classes, occupations and genders are item ids."""

    wikidata: str
    name: str
    handle: str
    followers: int
    """A round figure for illustration, not a real count."""
    class_id: str
    occupations: tuple[str, ...]
    gender: str | None
    born: int | None
    description: str
    article: str


def read_toml(name: str) -> dict[str, Any]:
    return tomllib.loads((_DATA / name).read_text(encoding="utf-8"))


def concepts() -> dict[str, Concept]:
    """By label, which is how the data files name them. The hierarchy is a shortened one."""
    rows = _read_csv("concepts.csv")
    ids = {row["label"]: row["wikidata"] for row in rows}
    return {
        row["label"]: Concept(
            row["wikidata"], row["label"], tuple(ids[label] for label in _labels(row["parents"]))
        )
        for row in rows
    }


def public_accounts() -> list[PublicAccount]:
    known = concepts()
    articles = read_toml("articles.toml")
    return [
        PublicAccount(
            wikidata=row["wikidata"],
            name=row["name"],
            handle=row["handle"],
            followers=int(row["illustrative_followers"]),
            class_id=known[row["class"]].id,
            occupations=tuple(known[label].id for label in _labels(row["occupations"])),
            gender=known[row["gender"]].id if row["gender"] else None,
            born=int(row["born"]) if row["born"] else None,
            description=row["description"],
            article=articles[row["name"]],
        )
        for row in _read_csv("celebrities.csv")
    ]


def _read_csv(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((_DATA / name).read_text(encoding="utf-8").splitlines()))


def _labels(cell: str) -> list[str]:
    return cell.split(";") if cell else []
