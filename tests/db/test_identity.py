"""One account stays one row, and is found, however it is named."""

from itertools import permutations
from pathlib import Path

import pytest

from entourage import api
from entourage.core.records import GivenAccount
from entourage.db.schema import account
from entourage.db.write.intake import enqueue
from tests.support.views import celebrities, rows
from tests.support.wikidata import claim, person


@pytest.fixture
def world(dump, db):
    dump.db = db
    dump.holds(
        person("Q1", "Star", None, claim("P2002", "Star", P6552="11")),
        person("Q2", "Digits", None, claim("P2002", "311", P6552="22")),
        person("Q3", "Early", None, claim("P2002", "early", P6552="311")),
        person("Q4", "No id", "404"),
        person("Q5000", "Late", None, claim("P2002", "late", P6552="404")),
    )
    return dump


def accounts(world):
    found = rows(world.db, "SELECT handle, platform_id, followers, wikidata FROM accounts")
    return sorted(((row.pop("handle") or "").lower(), *row.values()) for row in found)


def test_an_id_among_handles_finds_the_stored_account(world):
    world.enrich("handle,id,followers\nstar,11,20000\n")
    assert world.enrich("handle,followers\n11,30000\n").counts.added == 0
    assert accounts(world) == [("star", "11", 30000, "Q1")]
    assert api.look_up("11", db=world.db).dicts()[0]["wikidata"] == "Q1"
    assert api.show("11", db=world.db)[0].wikidata == "Q1"
    assert api.celebrities(name="11", db=world.db)["wikidata"].to_list() == ["Q1"]
    Path("list.csv").write_text("handle\nstar\n11\n12\n")
    assert api.annotate("list.csv", db=world.db)["wikidata"].to_list() == ["Q1", "Q1", None]


def test_an_id_among_handles_learns_its_handle_as_any_id_does(world):
    for added in (1, 0):
        assert world.enrich("handle,followers\n11,30000\n", refresh_after="0").counts.added == added
        assert accounts(world) == [("star", "11", 30000, "Q1")]
    assert [api.show(name, db=world.db)[0].wikidata for name in ("star", "11")] == ["Q1", "Q1"]


def test_digits_that_are_a_stored_handle_are_not_taken_for_an_id(world):
    world.enrich("handle,id\n311,22\nearly,311\n")
    assert api.look_up("311", db=world.db).dicts()[0]["wikidata"] == "Q2"
    assert [each.wikidata for each in api.show("311", db=world.db)] == ["Q2"]


@pytest.mark.parametrize("stored", ["star\nlate", "late\nstar"])
def test_a_listed_row_with_two_celebrities_names_is_annotated_with_neither(world, stored):
    def annotated():
        return api.annotate("list.csv", db=world.db).select("status", "wikidata").rows()

    world.enrich(f"handle\n{stored}\n")
    Path("list.csv").write_text("handle,id\nstar,404\nlate,404\nrenamed,404\n")
    assert annotated() == [("ambiguous", None), ("matched", "Q5000"), ("matched", "Q5000")]
    world.enrich("handle,id\nstar,404\n")
    assert annotated()[:2] == [("ambiguous", None), ("matched", "Q5000")]
    api.correct("star", wikidata="Q1", db=world.db)
    assert annotated()[:2] == [("matched", "Q1"), ("matched", "Q5000")]


def test_forgetting_a_handle_of_digits_spares_the_account_with_that_id(world):
    world.enrich("handle\n404\nlate\n")
    api.forget("404", db=world.db)
    world.enrich(refresh_after="0")
    assert accounts(world) == [("late", "404", None, "Q5000")]


@pytest.mark.parametrize("at_once", [True, False])
def test_mentions_in_any_order_make_one_row(at_once):
    names = [("nobody", None), (None, "99"), ("nobody", "99"), ("99", None)]
    mentions = [GivenAccount("x", handle, handle, id_) for handle, id_ in names]
    with api.Store("store.db", create=True) as store:
        for order in permutations(mentions):
            for batch in [order] if at_once else zip(order):
                enqueue(store, batch)
            with store.write() as connection:
                left = connection.execute(
                    account.delete().returning(*account.c["handle", "platform_id"])
                )
                assert left.all() == [("nobody", "99")], order


def test_rows_that_only_wikidata_ties_together_become_one(world):
    listed = "handle,id,followers\nstar,,20000\n,11,30000\n"
    assert world.enrich(listed).counts.matched == 1
    assert accounts(world) == [("star", "11", 30000, "Q1")]
    assert celebrities(world.db)["Q1"]["followers"] == 30000
    assert api.celebrities(db=world.db)["handles"].str.to_lowercase().to_list() == ["x:star"]
    assert world.enrich(listed).counts.added == 0


def test_a_new_id_among_handles_joins_its_handle(world):
    for _ in range(2):
        world.enrich("handle,followers\n11,30000\nstar,20000\n")
        assert [(row[0], row[1], row[3]) for row in accounts(world)] == [("star", "11", "Q1")]


def test_a_correction_survives_when_two_rows_become_one(world):
    world.enrich("handle,id\nnobody,\n,99\nstar,\n")
    api.correct("nobody", wikidata="Q1", db=world.db)
    world.enrich("handle,id\nnobody,99\n")
    assert ("nobody", "99", None, "Q1") in accounts(world)
    assert len(accounts(world)) == 2


def test_forgetting_an_account_spares_whoever_has_its_handle_now(world):
    world.enrich("handle,id\nshared,98\n")
    world.enrich("handle,id\nshared,99\n")
    assert [each.accounts[0].platform_id for each in api.show("shared", db=world.db)] == ["99"]
    api.forget("98", db=world.db)
    world.enrich("handle,id\nshared,98\n", refresh_after="0")
    assert accounts(world) == [("shared", "99", None, None)]


def test_a_forgotten_id_stays_out_among_handles(world):
    world.enrich("handle\nearly\n")
    api.forget("77", db=world.db)
    api.forget("early", db=world.db)
    world.enrich("handle,id\n311,\nother,77\n")
    assert accounts(world) == []
