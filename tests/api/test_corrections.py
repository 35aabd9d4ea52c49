from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from entourage import api
from entourage.db.write import erasure, queue
from tests.support.views import celebrities, matches, rows
from tests.support.wikidata import BAND, FEMALE, SINGER, claim, entity, person

STAR = person(
    "Q1",
    "Zelda Uniquename",
    None,
    claim("P2002", "zelda_x", P6552="987654321"),
    claim("P2003", "zelda_insta"),
    claim("P21", FEMALE),
    claim("P106", SINGER),
)
OTHERS = [
    person("Q2", "Twin", "twins", description="the elder"),
    person("Q3", "Other twin", "twins"),
    person("Q4", "Unlisted", None),
    entity("Q6", "Band", claim("P31", BAND), claim("P2002", "band"), claim("P2003", "band")),
]
ACCOUNTS = "handle,platform\nzelda_x,x\nzelda_insta,instagram\ntwins,x\nband,x\nband,instagram\n"


@pytest.fixture
def world(live_on_each_database):
    live_on_each_database.holds(STAR, *OTHERS)
    live_on_each_database.enrich(ACCOUNTS)
    return live_on_each_database


def test_an_ambiguous_account_shows_its_rivals_and_is_pinned_at_once(world):
    (account,) = api.show("twins", db=world.db)[0].accounts
    assert account.candidates[0].label == "Q2 Twin, the elder"
    api.correct("twins", wikidata="q2", db=world.db)
    assert celebrities(world.db)["Q2"]["name"] == "Twin"
    world.enrich("handle,wikidata\ntwins,Q3\n", refresh_after="0")
    assert matches(world.db)["twins"] == "Q2"


def test_a_pin_on_an_unknown_item_waits_for_the_next_run(world):
    assert "next `entourage enrich`" in api.correct("zelda_x", wikidata="Q4", db=world.db)
    assert matches(world.db)["zelda_x"] == "pending"
    world.enrich()
    assert matches(world.db)["zelda_x"] == "Q4"


def test_an_account_can_be_pinned_to_nobody_and_released(world):
    api.correct("zelda_x", wikidata="none", db=world.db)
    world.enrich(refresh_after="0")
    assert matches(world.db)["zelda_x"] == "not_found"
    api.correct("zelda_x", undo=True, db=world.db)
    world.enrich()
    assert matches(world.db)["zelda_x"] == "Q1"


def test_an_override_survives_a_refresh_and_a_merge_until_it_is_undone(world, entourage):
    def values(item):
        row = celebrities(world.db)[item]
        return row["gender"], row["birth_year"], row["famous_for"]

    options = ("--gender", "unknown", "--birth-year", "1990", "--famous-for", "art")
    assert entourage("correct", "@Zelda_X", *options, "--db", world.db).status == 0
    world.enrich(refresh_after="0")
    assert values("Q1") == (None, 1990, "Art")
    world.holds(STAR | {"id": "Q10"}, *OTHERS, merges=[("Q1", "Q10")])
    world.enrich(refresh_after="0")
    assert values("Q10") == (None, 1990, "Art")
    api.correct("Q10", undo=True, db=world.db)
    assert values("Q10") == ("female", None, "Music")


def test_an_item_that_is_no_candidate_is_pinned_by_force(world, entourage):
    assert (
        entourage("correct", "twins", "--wikidata", "Q1", "--force", "--db", world.db).status == 0
    )
    assert matches(world.db)["twins"] == "Q1"


def test_a_year_is_checked_against_the_stored_one(world):
    api.correct("Q1", death_year=1980, db=world.db)
    with pytest.raises(api.InputError, match="cannot have died"):
        api.correct("Q1", birth_year=1990, db=world.db)
    api.correct("Q1", birth_year=1990, death_year=None, db=world.db)
    assert celebrities(world.db)["Q1"]["birth_year"] == 1990


def test_what_is_no_person_has_no_gender(world):
    api.correct("Q1", kind="group", db=world.db)
    assert celebrities(world.db)["Q1"]["stated_gender"] is None


@pytest.mark.parametrize(
    ("target", "options", "cause"),
    [
        ("zelda_x", {}, "Give one of"),
        ("zelda_x", {"gender": "f"}, "female, male, non-binary"),
        ("zelda_x", {"birth_year": 3000}, "not a year"),
        ("zelda_x", {"wikidata": "Zelda"}, "not an item's id"),
        ("zelda_x", {"undo": True}, "no correction"),
        ("nobody", {"gender": "male"}, "has no 'nobody'"),
        ("twins", {"gender": "male"}, "Pin it"),
        ("twins", {"wikidata": "Q4"}, "Q2 Twin, the elder; Q3 Other twin.*`force=True`"),
        ("zelda_x", {"birth_year": 1990, "death_year": 1980}, "died in 1980 and been born in 1990"),
        ("band", {"wikidata": "Q1"}, "x:band, instagram:band"),
        ("x:band", {"gender": "male"}, "`kind='person'`"),
    ],
)
def test_a_correction_that_makes_no_sense_is_refused(dump, target, options, cause):
    dump.holds(STAR, *OTHERS)
    dump.enrich(ACCOUNTS)
    with pytest.raises(api.InputError, match=cause):
        api.correct(target, db=dump.db, **options)


def test_a_forgotten_account_stays_out_under_any_name(world):
    assert "forget Q1" in api.forget("zelda_x", db=world.db)
    world.enrich("handle,id\nzelda_x,\nrenamed,987654321\n", all_wikidata=True, refresh_after="0")
    assert set(matches(world.db)) == {"zelda_insta", "twins", "band"}


def test_a_forgotten_person_stays_out_with_accounts_old_and_new(world):
    api.correct("Q1", gender="male", note="said so herself", db=world.db)
    api.forget("Q1", db=world.db)
    assert rows(world.db, "SELECT * FROM correction") == []
    world.holds(person("Q1", "Zelda Uniquename", "zelda_new"), *OTHERS)
    world.enrich(ACCOUNTS + "zelda_new,x\n", all_wikidata=True, refresh_after="0")
    world.enrich("handle,wikidata\npinned,Q1\n")
    assert set(matches(world.db)) == {"twins", "band"}
    assert "Q1" not in celebrities(world.db)


def test_an_account_forgotten_in_advance_stays_out_by_its_id(live):
    live.holds(STAR, *OTHERS)
    live.enrich("handle\ntwins\n")
    for handle in ("zelda_x", "twins"):
        api.forget(handle, db=live.db)
    live.enrich("id\n987654321\n")
    assert (matches(live.db), rows(live.db, "SELECT id FROM item")) == ({}, [])


def test_forgetting_waits_for_a_workers_batch_without_blocking_it(live, postgres_url):
    live.db = postgres_url
    live.holds(STAR, *OTHERS)
    live.enrich("handle\nband\n")
    live.enrich("handle\ntwins\nzelda_x\n", limit=1)
    with ThreadPoolExecutor(1) as pool, api.Store(live.db) as store:
        with queue.claim(store, 10):
            erasing = pool.submit(api.forget, "Q1", db=live.db)
            while not rows(live.db, "SELECT pid FROM pg_locks WHERE NOT granted"):
                assert not erasing.done()
            assert rows(live.db, "SELECT pid FROM pg_locks WHERE locktype = 'advisory'") == []
        assert "all its accounts (1)" in erasing.result(60)


def test_no_trace_stays_in_the_file(live):
    live.holds(STAR, *OTHERS)
    live.enrich(ACCOUNTS)
    with api.Store(live.db):
        api.forget("Q1", db=live.db)
        content = b"".join(path.read_bytes() for path in Path().glob("store.db*"))
    assert b"Other twin" in content
    assert not any(trace in content.lower() for trace in (b"zelda", b"987654321"))


def test_an_account_can_be_kept_out_in_advance_and_let_in_again(world):
    assert "not stored" in api.forget("newcomer", db=world.db)
    api.forget("Q1", db=world.db)
    world.enrich("handle\nnewcomer\n")
    assert "newcomer" not in matches(world.db)
    for target in ("newcomer", "Q1"):
        api.forget(target, undo=True, db=world.db)
    world.enrich(ACCOUNTS + "newcomer,x\n")
    assert (matches(world.db)["newcomer"], matches(world.db)["zelda_x"]) == ("not_found", "Q1")


def test_a_correction_reads_a_choice_as_a_filter_does(dump):
    dump.holds(STAR)
    dump.enrich(ACCOUNTS)
    api.correct("wd:q1", famous_for="science", gender="Non Binary", db=dump.db)
    found = api.celebrities(famous_for="science", gender="Non Binary", db=dump.db)
    assert found.select("famous_for", "gender").rows() == [("Science & Technology", "non-binary")]


def test_python_names_keywords_and_the_command_line_flags(entourage):
    with pytest.raises(api.InputError, match="`birth_year='soon'` is not a year"):
        api.correct("zelda_x", birth_year="soon")
    assert "--birth-year soon is not" in entourage("correct", "zelda_x", "--birth-year", "soon").err


def test_forget_says_when_a_reader_keeps_the_bytes(dump, entourage, monkeypatch):
    def is_in_the_files():
        return any(b"Zelda" in path.read_bytes() for path in Path().glob("store.db*"))

    monkeypatch.setattr(erasure, "_READERS_WAIT_MS", 20)
    dump.holds(STAR, *OTHERS)
    dump.enrich(ACCOUNTS)
    with api.Store(dump.db) as store:
        with store.snapshot() as reader:
            reader.exec_driver_sql("SELECT count(*) FROM celebrities").all()
            told = entourage("forget", "Q1", "--db", dump.db)
            assert (told.status, told.out) == (1, "")
            assert "bytes are still in" in told.err
            assert "Q1" not in celebrities(dump.db)
        assert is_in_the_files()
        assert entourage("forget", "--finish", "--db", dump.db).status == 0
        assert not is_in_the_files()
