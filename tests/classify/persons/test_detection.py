import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from entourage.classify.persons.detection import (
    WEIGHTS,
    PersonModel,
    is_not_a_person,
    p_not_a_person,
    reason_left_out,
    shipped_model,
)
from tests.support.profiles import profile, profiles
from training.persons import fit

NOT_ONE_PERSON = {
    "name": [
        *(
            "Harbour Town Council",
            "Acme Software Ltd",
            "Universidad de Salamanca",
            "Polizei Bremen",
            "Université Laval",
            "Mary Baldwin University",
        ),
        *("Leeds Fire/Rescue/Alerts", "Aston Martin", "Laura & Daniel", "Marco e Giulia"),
        *("Sven och Karin Berg", "Mr. & Mrs. Okafor", "Familie Brandt", "Nina Vale Updates"),
        *("Nina Vale Fan Club", "Nina Vale stan", "Nina Vale [parodia]", "Ada Quote Bot"),
        *("Liberal Party", "Kelly's Hardware", "Московский университет", "山川新聞", "وزارة الصحة"),
    ],
    "screen_name": [
        "HaikuBot",
        "tide_bot@example.social",
        "PaulAndMaria",
        "nina_vale_fans",
        "IKEA",
    ],
    "bio": [
        "We are a family-run bakery. Visit our shop for offers!",
        "Cuenta oficial del Ayuntamiento. Noticias y servicios.",
        "Offizieller Account der Stadt. Impressum und Datenschutz",
        "Fan account for Nina Vale",
        "Compte parodique",
        "I'm a bot that posts tides",
    ],
}
PEOPLE = {
    "name": [
        *(
            "Sarah Talbot",
            "Charlotte Church",
            "Ada Obi | Harbour News",
            "State Senator Dana Whitlock",
        ),
        *(
            "Ioana Stan",
            "xiao fan",
            "emma hates college",
            "Council Member Dana Whitlock",
            "mary e james",
            "José Ortega y Gasset",
            "Salt & Pepper Sam",
        ),
        *("sleepy goblin 🌙", "xX_d4rk_Xx", "Ольга Иванова", "山田 花子", "ليلى حسن", "🙂", ""),
        *("Zara", "Thandeka Mhlongo", "佐藤花子@山川新聞", "Анна, журналист", "Deleted User"),
    ],
    "screen_name": [
        "sarahtalbot",
        "jo_davenport",
        "qzx8841",
        "lil_moth.bsky.social",
        "zara.bsky.social",
    ],
    "bio": [
        "Not a bot. I just like trains",
        "I build bots for a living",
        "Big fan of parody and puns",
        "Reporter at Harbour News. Views my own",
        "Enfermera, me gusta viajar",
        "猫が好きです",
    ],
}


def cases(by_column):
    return [{column: text} for column, texts in by_column.items() for text in texts]


@pytest.mark.parametrize("values", cases(NOT_ONE_PERSON), ids=str)
def test_finds_accounts_that_are_not_one_person(values):
    assert is_not_a_person(pl.DataFrame([values]))[0]


@pytest.mark.parametrize("values", cases(PEOPLE), ids=str)
def test_keeps_people(values):
    assert not is_not_a_person(pl.DataFrame([values]))[0]


def test_a_bio_tells_a_brand_from_its_namesake():
    bios = ["Official store. We ship our handmade shoes worldwide", "I teach, and love my dog"]
    assert is_not_a_person(profiles(name=["Clara Finch"] * 2, bio=bios)).tolist() == [True, False]


def test_an_official_account_is_an_organisation_unless_its_name_is_clearly_a_persons():
    users = profiles(name=["Севстрой", "Иван Петров"], bio=["Официальный аккаунт"] * 2)
    assert is_not_a_person(users).tolist() == [True, False]


def test_a_coined_name_with_no_bio_can_be_an_organisations():
    users = profiles(
        name=["Acme Robotics", "Xochitl Tepox"], screen_name=["acmerobotics", "xtepox"]
    )
    assert is_not_a_person(users).tolist() == [True, False]


def test_a_brands_handle_with_a_full_name_is_a_persons():
    users = profiles(name=["Zara", "Zara Khan"], screen_name=["zara"] * 2)
    assert is_not_a_person(users).tolist() == [True, False]


def test_own_pronouns_make_a_person_but_not_of_a_couple():
    users = profiles(name=["Harbour Town Council", "Laura & Daniel"], pronouns=["they/them"] * 2)
    assert is_not_a_person(users).tolist() == [False, True]


def test_a_flag_and_the_store_win_over_the_profile():
    users = profiles(
        name=["Ada Obi", "Ada Obi", "Harbour Town Council", "Harbour Town Council"],
        is_bot=[True, None, None, None],
        _stored_kind=[None, "organisation", "person", None],
    )
    assert reason_left_out(users).to_list() == ["bot", "not a person", None, "not a person"]


TEXTS = st.none() | st.text(max_size=12) | st.sampled_from(["Anna B", "City News", "We sell tea"])


@settings(max_examples=15)
@given(st.lists(st.tuples(TEXTS, TEXTS, TEXTS), max_size=3))
def test_an_answer_is_a_probability_that_ignores_the_other_users(rows):
    users = pl.DataFrame(
        rows, dict.fromkeys(["name", "screen_name", "bio"], pl.String), orient="row"
    )
    together = p_not_a_person(users)
    assert together.tolist() == [p_not_a_person(users[row])[0] for row in range(len(users))]
    assert ((together > 0) & (together < 1)).all()


def test_a_fitted_model_learns_and_survives_saving(tmp_path):
    labels = np.arange(80) % 2 == 0
    users = profiles(bio=np.where(labels, "plum plum", "quince")).with_columns(
        name=pl.lit("Kit"),
        screen_name=pl.lit("kit"),
        source=pl.lit("humanizr"),
        group=pl.row_index(),
    )
    fit(users, labels).save(tmp_path / "persons.npz")
    model = PersonModel.load(tmp_path / "persons.npz")
    assert [is_not_a_person(profile(bio=b), model)[0] for b in ("plum", "quince")] == [True, False]


def test_the_shipped_weights_are_small_and_hold_no_address():
    assert WEIGHTS.stat().st_size < 1_500_000
    words = pl.concat(t.terms for part, t in shipped_model().terms.items() if "words" in part)
    assert not words.str.contains(r"@\w|\w\.[a-z]|/\w").any()


def test_loses_next_to_nobody_from_a_list_of_names(reference_data):
    authors = pl.read_csv(reference_data / "names" / "authors.csv.gz")
    assert is_not_a_person(authors).mean() < 0.001
