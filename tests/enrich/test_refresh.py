"""Staying current, and stopping when the change looks like a fault."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from entourage import api
from entourage.db.schema import account, handle_index
from entourage.db.store import Store
from entourage.db.write import queue
from entourage.enrich.rules.categories import default_text
from tests.support.views import celebrities, matches, snapshot
from tests.support.wikidata import ACTOR, SINGER, claim, date, entity, person

CROWD = [person(f"Q{n}000", f"Extra {n}", f"extra{n}") for n in range(1, 101)]
ENDED = date("+2026-01-01T00:00:00Z")


@pytest.fixture
def world(live_on_each_database):
    return live_on_each_database


def age(db, column, days):
    with Store(db) as store, store.write() as connection:
        connection.execute(
            column.table.update().values({column: datetime.now(UTC) - timedelta(days=days)})
        )


def test_a_second_run_makes_no_request(world):
    world.holds(*CROWD)
    assert world.enrich("handle\nextra1\nnobody\n").counts.requests > 0
    assert world.enrich("handle\nextra1\nnobody\n").counts.requests == 0


def test_the_index_is_kept_for_a_week(world):
    def index_queries():
        return sum("SELECT ?statement" in request.text for request in world.proxy.requests)

    world.holds(*CROWD)
    world.enrich("handle\nextra1\n")
    age(world.db, handle_index.c.loaded_at, 6)
    assert world.enrich("handle\nextra2\n").counts.requests == 1
    once = index_queries()
    age(world.db, handle_index.c.loaded_at, 8)
    world.enrich("handle\nextra3\n")
    assert index_queries() == 2 * once > 0


def test_renames_merges_and_removals_are_followed(world):
    world.holds(
        *CROWD,
        person("Q1", "Renamed", None, claim("P2002", "before", P6552="11")),
        person("Q2", "Duplicate", "merged"),
        person("Q3", "Removed", "removed"),
        person("Q4", "Retrained", "retrained", claim("P106", SINGER)),
    )
    world.enrich(all_wikidata=True)
    world.enrich("handle,id\n,11\nlate,\n")
    world.holds(
        *CROWD,
        person("Q1", "Renamed", None, claim("P2002", "before", P6552="11", P582=ENDED)),
        person("Q20", "Original", "merged"),
        person("Q3", "Removed", None),
        person("Q4", "Retrained", "retrained", claim("P106", ACTOR)),
        person("Q6", "Late", "late"),
        merges=[("Q2", "Q20")],
    )
    world.enrich(refresh_after="0")
    assert {handle: to for handle, to in matches(world.db).items() if "extra" not in handle} == {
        "before": "Q1",
        "merged": "Q20",
        "removed": "not_found",
        "retrained": "Q4",
        "late": "Q6",
    }
    known = celebrities(world.db)
    assert known["Q4"]["famous_for"] == "Acting"
    assert not known.keys() & {"Q2", "Q3"}


def test_an_account_known_by_id_takes_its_new_handle(world):
    for handle in ("before", "after"):
        world.holds(person("Q1", "Renamed", None, claim("P2002", handle, P6552="11")))
        world.enrich("id\n11\n", refresh_after="0")
        assert matches(world.db) == {handle: "Q1"}


def test_a_handle_only_account_is_followed_to_its_new_handle(world):
    for handle in ("before", "after"):
        world.holds(person("Q1", "Renamed", None, claim("P2002", handle, P6552="11")))
        world.enrich("handle,followers\nbefore,20000\n", refresh_after="0")
    assert matches(world.db) == {"before": "not_found", "after": "Q1"}
    assert celebrities(world.db)["Q1"]["followers"] == 20000


@pytest.mark.parametrize("lacking", ["P31", "P21"])
def test_an_endpoint_that_lacks_a_whole_property_changes_nothing(world, lacking):
    full = [person(f"Q{n}0", "Star", f"star{n}", claim("P21", "Q6581072")) for n in range(1, 9)]
    world.holds(*full)
    world.enrich(all_wikidata=True)
    before = snapshot(world.db)
    for each in full:
        del each["claims"][lacking]
    world.holds(*full)
    with pytest.raises(api.EnrichError, match="lacks 8 of 8"):
        world.enrich(refresh_after="0")
    assert snapshot(world.db) == before


def test_deleted_items_do_not_fail_later_runs(world):
    world.holds(*CROWD)
    world.enrich("wikidata\n" + "".join(f"{each['id']}\n" for each in CROWD))
    world.holds(*CROWD[4:])
    assert world.enrich(refresh_after="0").counts.failed == 4
    assert world.enrich().outcome == "done"


def test_a_new_mapping_alone_asks_no_service(dump):
    dump.holds(person("Q1", "Voice", "voice", claim("P106", SINGER)))
    dump.enrich("handle\nvoice\nnobody\n")
    Path("mine.csv").write_text(default_text().replace("Music", "Art"))
    assert api.enrich(db=dump.db, categories="mine.csv").counts.requests == 0
    assert celebrities(dump.db)["Q1"]["famous_for"] == "Art"


def test_a_refresh_that_would_unmatch_many_stops_and_changes_nothing(world):
    world.holds(*CROWD)
    world.enrich(all_wikidata=True)
    before = snapshot(world.db)
    world.holds(*CROWD[:90])
    with pytest.raises(api.EnrichError, match=r"lacks 10 of 100 .* `max_unmatch=100`"):
        world.enrich(refresh_after="0")
    assert snapshot(world.db) == before
    assert world.enrich(refresh_after="0", max_unmatch=100).counts.not_found == 10


def test_an_index_cached_while_the_endpoint_was_loading_is_replaced(world):
    world.holds(*CROWD)
    world.enrich(all_wikidata=True)
    age(world.db, handle_index.c.loaded_at, 8)
    world.holds(*CROWD[:10])
    world.enrich("handle\nnewcomer\n")
    world.holds(*CROWD)
    age(world.db, account.c.checked_at, 31)
    assert world.enrich().counts.matched == 100


def test_items_that_lost_all_their_facts_do_not_overwrite_the_stored_ones(world):
    world.holds(*CROWD)
    world.enrich(all_wikidata=True)
    before = snapshot(world.db)
    world.holds(entity("Q1000", None, claim("P2002", "extra1")), *CROWD[1:])
    assert world.enrich(refresh_after="0").counts.failed == 1
    assert snapshot(world.db) == before


def test_rechecks_are_spread_over_the_period_and_cover_everyone(world):
    world.holds(*CROWD)
    world.enrich("handle\n" + "".join(f"unlisted{n}\n" for n in range(600)))
    start, due = datetime.now(UTC), []
    with Store(world.db) as store:
        for day in range(31):
            queue.queue_due(store, world.proxy.url, timedelta(days=30), start + timedelta(days=day))
            due.append(queue.backlog(store).accounts)
    assert (due[0], due[30]) == (0, 600)
    assert all(15 <= due[day + 1] - due[day] <= 25 for day in range(30))


def test_new_accounts_come_before_rechecks_and_a_limit_bounds_the_run(world):
    world.holds(*CROWD)
    world.enrich("handle\nextra1\nextra2\nextra3\n")
    age(world.db, account.c.checked_at, 31)
    summary = world.enrich("handle\nextra8\nextra9\n", limit=2)
    assert (summary.outcome, summary.counts.checked, summary.queued) == ("stopped", 2, 3)
    assert "pending" not in matches(world.db).values()


def test_a_replaced_mapping_is_applied_with_no_download_and_kept(world):
    def category():
        return celebrities(world.db)["Q1"]["famous_for"]

    world.holds(entity(SINGER, "singer"), person("Q1", "Voice", "voice", claim("P106", SINGER)))
    world.enrich("handle\nvoice\n")
    Path("mine.csv").write_text(default_text().replace("Music", "Art"))
    counts = world.enrich(categories="mine.csv", contact=None).counts
    assert (counts.requests, counts.rederived, category()) == (0, 1, "Art")
    world.enrich(refresh_after="0")
    assert category() == "Art"
    world.enrich(categories="default")
    assert category() == "Music"


def test_an_upgraded_store_drops_a_gender_that_was_only_guessed(dump):
    shutil.copy(Path(__file__).parents[1] / "released/0.1.0/store.sqlite", dump.db)
    # As 0.1.0 stored somebody whose stated gender it could not map.
    with closing(sqlite3.connect(dump.db)) as released, released:
        released.execute("UPDATE account SET checked_at = datetime('now')")
        query = "SELECT item FROM account WHERE handle_key = 'adele'"
        (id_,) = released.execute(query).fetchone()
        released.execute("UPDATE item SET genders = '[]' WHERE id = ?", [id_])
        released.execute("UPDATE celebrity SET stated_gender = NULL WHERE item = ?", [id_])
    before = celebrities(dump.db)
    dump.holds(person(id_, "Adele", "adele", claim("P21", "Q1097630"), revision=10**12))
    assert dump.enrich(refresh_after="20000d").counts.rederived >= len(before)
    after = celebrities(dump.db)
    assert (before.pop(id_)["gender"], after.pop(id_)["gender"]) == ("female", None)
    assert after == before
