import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from entourage.classify.names.gender import first_names_in, name_log_odds, shipped_model
from tests.support.profiles import profile, profiles


def p_female(**values):
    return expit(name_log_odds(profile(**values))[0])


def guess(**values):
    p = p_female(**values)
    return "female" if p > 0.7 else "male" if p < 0.3 else None


DISPLAY_NAMES = {
    "female": [
        *("Sarah James", "Dr. Priya Nair", "Charlotte Church", "Ada Obi | Harbour News", "Olga"),
        *("Smith, Sarah", "THOMAS Claire", "Kovács Eszter", "Коваленко Ирина", "Kelly Warren"),
        *("Mrs John Taylor", "Mlle Vincent", "Gurpreet Kaur", "Trần Thị Minh", "Umm Khalid"),
        *("Nur binti Hassan", "Oliver's Mummy", "I'm Lucy", "LucyGrant", "Sasha Petrova"),
        *("✨ 𝓔𝓶𝓶𝓪 ✨", "ʟᴀᴜʀᴀ", "🅻🆄🅲🆈", "L A U R A", "l.a.u.r.a", "Andrea Miller"),
        *("Ελένη Νικολάου", "خديجة حسن", "पूजा वर्मा", "רחל כהן", "王秀英", "佐藤 花子"),
    ],
    "male": [
        *("J. Robert Smith", "Jean-Pierre Roux", "Will Smith", "Søren Holm", "Robert (she/her)"),
        *("Bob Doris", "Peter Kelly MS", "Lucy's Dad", "Mr Rose", "Nur Aina bin Yusof"),
        *("Jean Dupont", "Kari Virtanen", "Ji-Hoon Park", "Kim Sang-hoon", "Syed Ahmed"),
        *("Дмитрий Соколов", "Γιώργος Νικολάου", "أحمد حسن", "राहुल वर्मा", "Արամ Պետրոսյան"),
    ],
    None: ["Casey Smith", "London Calling", "the void", "coffee", "J. Smith", "東京", "qwrtp vbnm"],
}
HANDLES = {
    "female": [
        "xXjessicaXx",
        "hannahb1017",
        "sarahjames",
        "country_girl",
        "roberta",
        "RepAnnLewis",
    ],
    "male": ["marksmith", "MrPotato", "robert", "daniel88", "drpaulkelly", "its_bob_lindsay"],
    None: ["zzqx@anna.example", "darkstar99", "user12345", "jsmith"],
}


def cases(by_gender):
    return [(name, gender) for gender, names in by_gender.items() for name in names]


@pytest.mark.parametrize(("name", "gender"), cases(DISPLAY_NAMES))
def test_display_names(name, gender):
    assert guess(name=name) == gender


@pytest.mark.parametrize(("screen_name", "gender"), cases(HANDLES))
def test_handles(screen_name, gender):
    assert guess(screen_name=screen_name) == gender


@pytest.mark.parametrize(
    ("short", "gender"), [("Deb", "female"), ("Jess", "female"), ("dan", "male")]
)
def test_a_short_form_counts_as_the_names_that_it_stands_for(short, gender):
    assert guess(name=short) == gender


def test_a_name_with_no_handle_is_as_sure_as_it_should_be(reference_data):
    users = pl.read_csv(reference_data / "profiles" / "users.csv.gz").drop_nulls("name")
    odds = name_log_odds(users.with_columns(screen_name=pl.lit(None, pl.String)))
    best = LogisticRegression(fit_intercept=False, class_weight="balanced")
    assert best.fit(odds[:, None], users["gender"] == "female").coef_ == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("given_name", ["Andrea", "Simone", "Michele"])
def test_an_italian_surname_turns_a_first_name(given_name):
    assert p_female(name=f"{given_name} Martini") < 0.5 < p_female(name=f"{given_name} Johnson")


@pytest.mark.parametrize("column", ["name", "screen_name"])
@pytest.mark.parametrize("text", [None, "", " ", "8675309", "🌙", "she/her", "J."])
def test_nothing_to_read_gives_even_odds(column, text):
    assert name_log_odds(profile(**{column: text})).tolist() == [0]


@pytest.mark.parametrize("column", ["name", "screen_name"])
def test_accents_change_nothing(column):
    answers = name_log_odds(profiles(**{column: ["Anais", "Anaïs", "Anai\u0308s"]}))
    assert len(set(answers)) == 1
    assert answers[0] > 1


def test_a_first_name_after_an_office_may_be_a_surname():
    titled, bare = shipped_model().field_log_odds(
        pl.Series("screen_name", ["GovLindsay", "Lindsay"])
    )
    assert 0.3 < expit(titled) < 0.7 < expit(bare)


def test_a_clear_display_name_outweighs_the_handle_and_an_unclear_one_does_not():
    assert guess(name="Sarah Obi", screen_name="robert_fan") == "female"
    assert guess(name="Casey Obi", screen_name="robert_o") == "male"


def test_first_names_are_found_inside_handles():
    found = first_names_in(pl.Series(["zzqx", None, "xxjessicaxx"]))
    assert (2, "jessica") in found.rows()
    assert set(found["row"]) == {2}


WORDS = st.sampled_from(["robert", "Anna", "xxlauraxx", "bin", "Mrs", "LEE", "Li-", "Na,", "Jo's"])
NAMES = st.none() | st.text(max_size=80) | st.lists(WORDS, max_size=4).map(" ".join)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(NAMES, NAMES), max_size=4))
def test_an_answer_is_finite_and_ignores_the_other_users(pairs):
    users = profiles(name=[name for name, _ in pairs], screen_name=[handle for _, handle in pairs])
    together = name_log_odds(users)
    assert together.tolist() == [name_log_odds(users[row])[0] for row in range(len(users))]
    assert np.isfinite(together).all()


def test_a_small_run_with_no_store_loads_no_library_for_training_or_sql():
    script = """
import sys, polars
from entourage import api
users = polars.DataFrame({"user": ["1"], "name": ["Ada"], "screen_name": ["adaobi"]})
assert api.predict(users)["gender"].item() == "female"
assert not {"sklearn", "sqlalchemy", "pandas", "nomquamgender", "faker"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_real_authors(reference_data):
    authors = pl.read_csv(reference_data / "names" / "authors.csv.gz")
    female = name_log_odds(profiles(name=authors["name"])) > 0
    assert (female == (authors["gender"] == "female").to_numpy()).mean() > 0.94
