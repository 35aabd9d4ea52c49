"""The bundled model takes evidence from what it can read, and from nothing else."""

import polars as pl
import pytest

from entourage import api
from tests.support.profiles import profiles


def predicted(posts=None, **profile):
    tables = {"users": profiles(user=["a"], **{key: [value] for key, value in profile.items()})}
    if posts:
        tables["posts"] = pl.DataFrame({"user": ["a"], "text": [posts]})
    return api.predict(tables, "bundled").row(0, named=True)


@pytest.mark.parametrize(
    "posts",
    [
        "Domani vado a casa di mia sorella, se non piove la porto al lago",
        "Vamos a casa de um amigo no domingo, porque a gente não se vê",
        "On a vu le film de la semaine, tu me diras si ça te va. Je pars en train à midi",
        "La casa de la meva germana no té res a veure amb el que es diu",
        "We hebben in de winter een film over water gezien",
    ],
)
def test_a_neighbour_of_a_learned_language_counts_for_nothing(posts):
    assert predicted(posts)["basis"] == "no evidence"


@pytest.mark.parametrize(
    "posts",
    [
        "Regulators Approve Merger Despite Antitrust Concerns",
        "Volcano erupts near coastal village, thousands evacuated",
        "I’m sure it’s fine, don’t worry",
        "Mañana vamos a casa de mi hermana si no llueve",
    ],
)
def test_headlines_and_short_posts_in_a_learned_language_are_read(posts):
    assert predicted(posts)["evidence"] == "posts"


@pytest.mark.parametrize(("english_posts", "evidence"), [(3, "posts"), (1, None)])
def test_somebody_who_writes_two_languages_is_read_if_the_known_one_leads(english_posts, evidence):
    dutch = [f"Ik heb het niet gezien, maar dat is ook niet erg {n}" for n in range(2)]
    english = [f"I have not seen it yet, but that is not so bad {n}" for n in range(english_posts)]
    posts = pl.DataFrame({"text": dutch + english}).with_columns(user=pl.lit("a"))
    assert api.predict({"posts": posts}, "bundled")["evidence"].item() == evidence


@pytest.mark.parametrize(
    "profile",
    [
        {"screen_name": "user5501928"},
        {"screen_name": "user_12.bsky.social"},
        {"name": "Deleted User"},
        {"name": "Usuario eliminado"},
        {"name": "[unknown]", "screen_name": "id4455"},
    ],
    ids=str,
)
def test_a_placeholder_is_no_evidence(profile):
    assert predicted(**profile)["basis"] == "no evidence"


def test_a_name_beside_a_placeholder_counts_as_it_does_alone():
    alone = predicted(name="Sarah Jones")["p_female"]
    assert predicted(name="Sarah Jones", screen_name="user99812")["p_female"] == alone > 0.9


@pytest.mark.parametrize(
    ("bio", "gender"),
    [
        ("I adore my wife", "male"),
        ("Here because of my girlfriend", "male"),
        ("Married to a patient husband", "female"),
        ("Amo a mi marido", "female"),
    ],
)
def test_a_partner_tells(bio, gender):
    assert predicted(bio=bio)[f"p_{gender}"] > 0.7
