"""Which accounts enter the store, and as how many rows."""

from pathlib import Path

import pytest

from entourage import api
from entourage.cli.enrich import print_summary
from tests.support.views import celebrities, matches, rows
from tests.support.wikidata import claim, date, person


@pytest.fixture
def world(live_on_each_database):
    live_on_each_database.holds(
        person("Q1", "Star", None, claim("P2002", "Star", P6552="11"), claim("P2003", "star")),
        person("Q2", "Twin", "twins"),
        person("Q3", "Other twin", "twins"),
        person("Q4", "Left", None, claim("P2002", "left", P582=date("+2020-01-01T00:00:00Z"))),
    )
    return live_on_each_database


def accounts(world):
    found = rows(world.db, "SELECT handle, platform_id, followers, wikidata FROM accounts")
    return sorted((tuple(row.values()) for row in found), key=str)


def test_popular_means_over_the_threshold_or_verified(world):
    summary = world.enrich(
        "handle,followers,verified\nover,10001,\nat,10000,\nbadge,5,true\nstar,9,false\nlisted,,\n"
    )
    assert set(matches(world.db)) == {"over", "badge", "listed"}
    assert summary.counts.not_popular == 2
    world.enrich("handle,followers\nstar,9\n", min_followers=8)
    assert matches(world.db)["star"] == "Q1"


def test_no_private_handle_is_stored_or_sent(world):
    Path("posts.csv").write_text("user,text\nme,hello @star @my_aunt @twins\n")
    summary = world.enrich(Path("posts.csv"))
    assert matches(world.db) == {"star": "Q1"}
    assert summary.counts.unlisted == 1
    assert not any(
        handle in request.text for request in world.proxy.requests for handle in ("aunt", "twins")
    )
    assert world.enrich(Path("posts.csv")).counts.requests == 0


def test_a_captures_popular_authors_are_stored(world):
    posts = "user_id,screen_name,followers,text\n1,Star,50000,news\n11,my_aunt,40,hello\n"
    Path("posts.csv").write_text(posts + "13,my_uncle,,hello\n")
    world.enrich(Path("posts.csv"))
    assert accounts(world) == [("Star", "11", 50000, "Q1")]


def test_a_list_that_may_be_private_says_so_and_its_blanks_are_explained(world, capsys):
    print_summary(world.enrich("handle,gender\nstar,f\nbackbencher,m\n"))
    assert (
        "may be of private people, so stored only if Wikidata lists them: 2"
        in capsys.readouterr().out
    )
    statuses = api.annotate("accounts.csv", db=world.db)["status"].to_list()
    looked_up = api.look_up(["star", "backbencher"], db=world.db).dicts()
    assert statuses == [row["status"] for row in looked_up] == ["matched", "not_stored"]


@pytest.mark.parametrize("extension", ["csv", "xlsx", "jsonl", "parquet"])
def test_an_export_is_read_back(world, extension):
    world.enrich("handle,platform\nstar,x\nstar,instagram\n")
    api.export_celebrities(f"out.{extension}", db=world.db)
    again = world.enrich(Path(f"out.{extension}"), db="again.db")
    assert again.counts.matched == 2


def test_a_youtube_subscription_matches_by_its_channel(world):
    channel = "UC" + "x" * 22
    world.holds(person("Q5", "Tuber", None, claim("P2397", channel)))
    row = f"{channel},http://www.youtube.com/channel/{channel},Tuber"
    world.enrich(f"Channel Id,Channel Url,Channel Title\n{row}\n")
    assert [each[1::2] for each in accounts(world)] == [(channel, "Q5")]


def test_a_mentioned_account_leaves_when_wikidata_drops_it(world):
    Path("posts.csv").write_text("user,text\nme,hello @star\n")
    world.enrich(Path("posts.csv"))
    world.holds(person("Q2", "Twin", "twins"))
    world.enrich(refresh_after="0")
    assert (matches(world.db), celebrities(world.db)) == ({}, {})


def test_a_renamed_account_keeps_its_row(world):
    world.enrich("handle,id,followers\nstar,11,20000\n")
    world.enrich("handle,id,followers\nnova,11,30000\n")
    assert accounts(world) == [("nova", "11", 30000, "Q1")]
    assert celebrities(world.db)["Q1"]["followers"] == 30000


def test_rows_known_by_id_and_by_handle_become_one(world):
    world.enrich("id,followers\n99,20000\n")
    world.enrich("handle\nnobody\n")
    world.enrich("handle,id\nnobody,99\n")
    assert accounts(world) == [("nobody", "99", 20000, None)]


def test_wikidata_fills_in_the_other_name(world):
    world.enrich("id\n11\n")
    world.enrich("handle\nSTAR\n")
    assert accounts(world) == [("Star", "11", None, "Q1")]


def test_a_list_that_names_one_account_twice_is_stable(world):
    for _ in range(2):
        world.enrich("handle,id\nbefore,11\nstar,\n")
        assert matches(world.db) == {"before": "Q1", "star": "Q1"}


def test_a_handle_that_changed_hands_loses_its_match(world):
    world.enrich("handle\nstar\n")
    world.enrich("handle,id\nstar,12\n")
    assert accounts(world) == [("star", "12", None, None)]
    assert celebrities(world.db) == {}


def test_a_stored_account_keeps_up_with_a_falling_count(world):
    world.enrich("handle,followers\nstar,20000\n")
    assert world.enrich("handle,followers\nstar,900\n").counts.requests == 0
    assert celebrities(world.db)["Q1"]["followers"] == 900


def test_a_celebritys_followers_are_those_of_the_largest_account(world):
    world.enrich("handle,platform,followers\nstar,x,20000\nstar,instagram,3000000000\n")
    assert celebrities(world.db)["Q1"]["followers"] == 3_000_000_000


def test_all_of_wikidata_adds_each_current_handle_once(world):
    world.enrich("handle,id\nbefore,11\n")
    summary = world.enrich(all_wikidata=True, reading=api.ReadOptions(platform="x,instagram"))
    assert matches(world.db) == {"before": "Q1", "star": "Q1", "twins": "ambiguous"}
    assert summary.counts.added == 2
    again = world.enrich(all_wikidata=["x", "instagram"]).counts
    assert (again.added, again.requests) == (0, 0)
