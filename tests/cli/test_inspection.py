import json
from pathlib import Path

from entourage import api
from entourage.db.store import Store
from tests.support.cast import fill_with_cast
from tests.support.files import write


def study():
    write("study/users.csv", "user;Sex;party\na;F;Green\nb;M;Red\nc;;\n")
    write(
        "study/posts.csv",
        "user,full_text,date\nb,hi @adam_reed,2024-01-31\nb,RT @x: y,2024-03-01\n",
    )
    write(
        "study/follows.csv",
        "user,handle,followers\na,zoemarsh,1.2M\na,robin,\na,pal,12\na,not one,\n",
    )
    return "study"


def test_it_shows_what_was_understood_and_makes_no_store(entourage):
    outcome = entourage("inspect", study())
    assert (outcome.status, outcome.err) == (0, "")
    for expected in (
        "study/posts.csv: CSV, 2 rows of posts",
        "text=full_text",
        "also kept: party",
        "2 (1 reposted), 2024-01-31 to 2024-03-01",
        "mentions and reposts stand in for 1 of 3 users",
        "Popular accounts  1 of 5",
        "no store yet",
        "female 1, male 1, unlabelled 1",
        "study/follows.csv, line 5: 'not one'",
    ):
        assert expected in outcome.out
    assert not Path("entourage.db").exists()


def test_matched_follows_come_from_the_store(entourage):
    with Store("entourage.db", create=True) as store:
        fill_with_cast(store)
    found = json.loads(entourage("inspect", study(), "--json").out)
    assert found["matched_follows"] == {"median": 1, "mean": 1, "users_with_none": 1}
    assert "median 1 a user" in entourage("inspect", "study").out


def test_a_list_of_profiles_is_shown_both_ways():
    found = api.inspect(write("list.csv", "handle,followers\nada,20000\nbo,5\n"))
    assert (found.users, found.accounts, found.popular_accounts) == (2, 2, 1)


def test_the_reading_options_arrive(entourage):
    write("a.csv", "Qui,Quoi,date,sexe\nzoë,salut,01/02/2024,0\n".encode("cp1252"))
    outcome = entourage(
        *("inspect", "a.csv", "--json", "--encoding", "cp1252", "--day-first", "--as", "posts"),
        *("--column", "user=Qui", "--column", "text=Quoi", "--column", "gender=sexe"),
        *("--gender-codes", "0=female,1=male", "--platform", "tiktok"),
    )
    found = json.loads(outcome.out)
    assert (found["labels"], found["platforms"]) == ({"female": 1}, ["tiktok"])
    assert found["last_post"].startswith("2024-02-01")


def test_bad_input_is_status_2(entourage):
    write("a.csv", "handle,followers\nada,lots\n")
    for arguments, cause in (([], "a.csv, line 2: 'lots'"), (["--column", "x"], "not a pair")):
        outcome = entourage("inspect", "a.csv", *arguments)
        assert (outcome.status, outcome.out) == (2, "")
        assert cause in outcome.err
