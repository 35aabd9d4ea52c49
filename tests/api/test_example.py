import csv
import json
import re
from collections import Counter
from xml.etree import ElementTree

import pytest

from entourage import api
from entourage.api.example.accounts import concepts, public_accounts
from entourage.api.example.demo import write_example
from entourage.core.attributes import FamousFor, Gender, Kind
from entourage.core.records import Item
from entourage.enrich.rules.articles import count_pronouns
from entourage.enrich.rules.categories import default_text, parse_categories
from entourage.enrich.rules.derive import Deriver


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    write_example(folder)
    return folder


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def test_it_is_the_same_every_time(example, tmp_path):
    write_example(tmp_path / "again")
    assert contents(tmp_path / "again") == contents(example)
    assert len(contents(example)) == 7


def test_the_dumps_describe_every_real_account(example):
    lines = (example / "wikidata.json").read_text(encoding="utf-8").splitlines()
    entities = [json.loads(line.rstrip(",")) for line in lines[1:-1]]
    owners = [entity for entity in entities if "P2002" in entity["claims"]]
    real = [row["handle"] for row in rows(example / "accounts.csv") if "real" in row["note"]]
    assert [o["claims"]["P2002"][0]["mainsnak"]["datavalue"]["value"] for o in owners] == real
    assert len({entity["id"] for entity in entities}) == len(entities)
    titles = ElementTree.parse(example / "wikipedia.xml").iterfind("{*}page/{*}title")
    assert [title.text for title in titles] == [o["sitelinks"]["enwiki"]["title"] for o in owners]


def test_the_accounts_show_every_category_kind_and_gender():
    known = {concept.id: concept for concept in concepts().values()}
    derive = Deriver(parse_categories(default_text(), "shipped"), known)
    celebrities = [
        derive(
            Item(
                account.wikidata,
                description=account.description,
                classes=(account.class_id,),
                occupations=account.occupations,
                genders=(account.gender,) if account.gender else (),
            ),
            count_pronouns(account.article),
        )
        for account in public_accounts()
    ]
    assert len(celebrities) >= 60
    assert {c.famous_for for c in celebrities} == set(FamousFor)
    assert {c.kind for c in celebrities} == set(Kind)
    assert {c.gender for c in celebrities} == {*Gender, None}
    for celebrity in celebrities:
        stated = celebrity.stated_gender
        assert celebrity.pronoun_gender is (None if stated is Gender.NON_BINARY else stated)


def test_each_affiliation_has_something_to_find(example):
    api.enrich(example / "accounts.csv", wikidata_dump=example / "wikidata.json", db="store.db")

    def names(**filters):
        return api.celebrities(db="store.db", sort="name", **filters)["name"].to_list()

    assert names(party="Democratic Party") == ["Alexandria Ocasio-Cortez", "Barack Obama"]
    assert names(office="prime minister", country="India") == ["Narendra Modi"]
    assert names(country="United Kingdom", kind="group") == ["Little Mix"]
    assert names(country="Spain") == ["Real Madrid CF"]
    assert names(country="Greece") == ["Arianna Huffington", "Tom Hanks"]


def test_users_are_marked_as_synthetic_and_mostly_labelled(example):
    users = rows(example / "corpus" / "users.csv")
    assert all(user["user"].startswith("synthetic_") for user in users)
    labels = Counter(user["gender"] for user in users)
    assert min(labels["female"], labels["male"]) > 70
    assert 0 < sum(bool(user["pronouns"]) for user in users) < labels[""] < 20


def test_no_real_account_is_given_invented_words(example):
    reposts = [p for p in rows(example / "corpus" / "posts.csv") if p["is_repost"] == "true"]
    assert reposts
    assert all(re.match(r"RT @[a-z]+_syn_", post["text"]) for post in reposts)


def test_users_follow_listed_accounts(example):
    followed = {row["handle"] for row in rows(example / "corpus" / "follows.csv")}
    assert followed == {row["handle"] for row in rows(example / "corpus" / "accounts.csv")}
